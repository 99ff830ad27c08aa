package dev.readshape.proxy.adopt;

import dev.readshape.plan.value.ArrayLiterals;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** All of a session's state that can shape an answer. Sessions that agree on it share one of these, for one state of the catalog. */
public final class SessionContext {
    /** Memory answers only where these are as in Readshape's own sessions. */
    private static final List<String> FIXED = List.of(
            "standard_conforming_strings",
            "transform_null_equals",
            "array_nulls",
            "timezone_abbreviations",
            "lc_monetary",
            "lc_numeric",
            "lc_time",
            "default_text_search_config",
            "xmlbinary",
            "xmloption",
            "gin_fuzzy_search_limit",
            "quote_all_identifiers");

    /** The same for these and their patterns. */
    private static final Map<String, String> REQUIRED = new TreeMap<>(Map.of(
            "server_encoding", "UTF8",
            "client_encoding", "UTF8|SQL_ASCII",
            "default_transaction_isolation", "read committed",
            "readshape.pass", "(?i)|off|false|f|no|n|0"));

    /** A setting that changes how some kinds of value are read or printed, unless it fits the pattern. */
    private record Style(String setting, String usual, Set<ValueKind> kinds) {}

    private static final List<Style> STYLES = List.of(
            new Style("TimeZone", "(Etc/)?UTC", Set.of(ValueKind.TIMESTAMP_TZ)),
            new Style("DateStyle", "ISO, MDY", Set.of(ValueKind.DATE, ValueKind.TIMESTAMP, ValueKind.TIMESTAMP_TZ)),
            new Style("IntervalStyle", "postgres", Set.of(ValueKind.PRINTED)),
            new Style("extra_float_digits", "[123]", Set.of(ValueKind.FLOAT)),
            new Style("bytea_output", "hex", Set.of(ValueKind.BYTES)));

    private static final List<String> TIMEOUTS = List.of("idle_session_timeout", "idle_in_transaction_session_timeout");

    private static final List<String> SETTINGS = Stream.of(
                    FIXED,
                    REQUIRED.keySet(),
                    TIMEOUTS,
                    STYLES.stream().map(Style::setting).toList())
            .flatMap(Collection::stream)
            .toList();

    /** Every name is qualified, so that a session cannot pass for another role's. The server's start tells it from any other. */
    private static final String QUERY = """
            SELECT current_user, pg_catalog.current_schemas(true),
              ARRAY(SELECT pg_catalog.current_setting(name, true) FROM pg_catalog.unnest('{%s}'::pg_catalog.text[]) name),
              pg_catalog.current_database(), pg_catalog.encode(pg_catalog.timestamptz_send(pg_catalog.pg_postmaster_start_time()), 'hex'), %s""";

    private static final String ANY_TEMPORARY_OBJECT = """
            EXISTS (SELECT FROM pg_catalog.pg_depend WHERE refclassid OPERATOR(pg_catalog.=) 'pg_catalog.pg_namespace'::pg_catalog.regclass
                    AND refobjid OPERATOR(pg_catalog.=) pg_catalog.pg_my_temp_schema())""";

    /** Its row makes a context. */
    public static final String PROBE = QUERY.formatted(String.join(",", SETTINGS), "NULL");

    /** The same for a session that has a temporary schema, which outlasts its tables. It takes longer. */
    public static final String THOROUGH_PROBE = QUERY.formatted(String.join(",", SETTINGS), ANY_TEMPORARY_OBJECT);

    private static final int ROLE = 0;
    private static final int SCHEMAS = 1;
    private static final int VALUES = 2;
    private static final int DATABASE = 3;
    private static final int HAS_TEMPORARY = 5;

    final CatalogState state;
    final int id;
    final String role;
    final List<String> schemas;

    /** The kinds of value that it reads or prints otherwise than memory does. */
    final Set<ValueKind> unusualKinds = EnumSet.noneOf(ValueKind.class);

    private final boolean needsThoroughProbe;
    private final boolean isUsable;
    private final List<Duration> timeouts;

    /** Takes the probe's row for the session, and for one of Readshape's own. */
    SessionContext(CatalogState state, int id, List<String> row, List<String> own) {
        this.state = state;
        this.id = id;
        role = row.get(ROLE);
        List<String> path = items(row.get(SCHEMAS));
        schemas = path.stream().filter(schema -> !schema.startsWith("pg_temp_")).toList();
        needsThoroughProbe = !path.equals(schemas) && row.get(HAS_TEMPORARY).isEmpty();
        List<String> values = items(row.get(VALUES));
        UnaryOperator<String> setting = name -> values.get(SETTINGS.indexOf(name));
        STYLES.stream()
                .filter(style -> !setting.apply(style.setting()).matches(style.usual()))
                .forEach(style -> unusualKinds.addAll(style.kinds()));
        timeouts = TIMEOUTS.stream().map(setting).map(SessionContext::duration).toList();
        isUsable = !needsThoroughProbe
                && !row.get(HAS_TEMPORARY).equals("t")
                && row.subList(DATABASE, HAS_TEMPORARY).equals(own.subList(DATABASE, HAS_TEMPORARY))
                && values.subList(0, FIXED.size()).equals(items(own.get(VALUES)).subList(0, FIXED.size()))
                && REQUIRED.entrySet().stream()
                        .allMatch(rule -> setting.apply(rule.getKey()).matches(rule.getValue()));
    }

    public CatalogState state() {
        return state;
    }

    /** Whether memory may answer such a session at all. */
    public boolean isUsable() {
        return isUsable;
    }

    public boolean needsThoroughProbe() {
        return needsThoroughProbe;
    }

    /** After how long a silence the source ends the session; zero for never. */
    public Duration timeout(boolean isInTransaction) {
        return timeouts.get(isInTransaction ? 1 : 0);
    }

    private static Duration duration(String shown) {
        String unit = shown.replaceFirst("\\d+", "");
        return Duration.of(
                Long.parseLong("0" + shown.substring(0, shown.length() - unit.length())),
                switch (unit) {
                    case "d" -> ChronoUnit.DAYS;
                    case "h" -> ChronoUnit.HOURS;
                    case "min" -> ChronoUnit.MINUTES;
                    case "s" -> ChronoUnit.SECONDS;
                    default -> ChronoUnit.MILLIS;
                });
    }

    /** A NULL is empty. */
    private static List<String> items(String array) {
        return JsonValues.members(ArrayLiterals.parse(array, item -> Optional.of(Value.of(item)))
                        .orElseThrow()
                        .asBytes())
                .stream()
                .map(item -> item.value().isNull() ? "" : item.value().asText())
                .toList();
    }
}
