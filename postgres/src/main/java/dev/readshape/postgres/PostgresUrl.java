package dev.readshape.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.PGProperty;

/** A connection URL, taken apart so that the password travels as a property and appears in no message. */
public final class PostgresUrl {
    private static final Pattern SCHEME = Pattern.compile("(?:jdbc:)?postgres(?:ql)?://.*", Pattern.DOTALL);
    private static final Pattern QUERY_START = Pattern.compile("\\?(?=\\w+=)");
    /**
     * All before the query. The user part runs to the last {@code @}, so that a password may hold almost anything. An
     * {@code =} in the database's name is a misplaced parameter, which could be the password.
     */
    private static final Pattern ADDRESS = Pattern.compile("[a-z:]+//(?:(.*)@)?([^/@]*)(?:/([^?=@]*))?\\??");

    private static final Pattern HOST = Pattern.compile("(?:[\\w.-]*|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
    private static final int LAST_PORT = 65_535;

    /** The driver reads these only from its own URL, or lets that override them. */
    private static final Set<String> PASSED_OVER = Set.of("service", "PGHOST", "PGPORT", "PGDBNAME");

    /** The driver's parameters, by a spelling that also fits libpq's names for them, such as {@code channel_binding}. */
    private static final Map<String, String> PARAMETERS = Stream.concat(
                    Stream.of(PGProperty.values()).map(PGProperty::getName), TlsParameters.NAMES.stream())
            .filter(name -> !PASSED_OVER.contains(name))
            .collect(Collectors.toMap(PostgresUrl::loosely, name -> name, (first, second) -> first));

    /** The driver reads none of libpq's variables. Each is {@code PG} and then a parameter's name. */
    private static final List<String> VARIABLES = List.of(
            "PGUSER",
            "PGPASSWORD",
            "PGSSLMODE",
            "PGSSLROOTCERT",
            "PGSSLCRL",
            "PGSSLCRLDIR",
            "PGSSLCERT",
            "PGSSLKEY",
            "PGSSLCERTMODE",
            "PGSSLSNI",
            "PGSSLNEGOTIATION",
            "PGSSLMINPROTOCOLVERSION",
            "PGSSLMAXPROTOCOLVERSION",
            "PGCHANNELBINDING",
            "PGREQUIREAUTH",
            "PGGSSENCMODE");

    private final String hosts;
    private final String database;
    private final Properties properties = new Properties();
    private final int prepareThreshold;

    private PostgresUrl(Matcher url, String query, Map<String, String> environment) {
        properties.setProperty("ApplicationName", "readshape");
        properties.setProperty("connectTimeout", "5");
        properties.setProperty("tcpKeepAlive", "true");
        if (url.group(2).contains(",")) {
            properties.setProperty("targetServerType", "preferPrimary");
        }
        if (!environment.getOrDefault("PGSERVICE", "").isEmpty()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_MODEL,
                    "PGSERVICE is set, and Readshape does not read service files",
                    "unset PGSERVICE, and put the service's parameters in the PostgreSQL URL");
        }
        for (String variable : VARIABLES) {
            String value = environment.getOrDefault(variable, "");
            if (!value.isEmpty()) {
                set(variable.substring(2), value);
            }
        }
        if (url.group(1) != null) {
            String[] userAndPassword = url.group(1).split(":", 2);
            properties.setProperty("user", decode(userAndPassword[0]));
            if (userAndPassword.length == 2) {
                properties.setProperty("password", decode(userAndPassword[1]));
            }
        }
        for (String parameter : query.split("&", -1)) {
            String[] nameAndValue = parameter.split("=", 2);
            if (nameAndValue.length == 2) {
                set(nameAndValue[0], decode(nameAndValue[1]));
            } else if (!parameter.isEmpty()) {
                throw new IllegalArgumentException("a parameter has no value");
            }
        }
        TlsParameters.resolve(properties, environment);
        prepareThreshold = Integer.parseInt(properties.getProperty("prepareThreshold", "5"));
        // With these the driver sets nothing in a session, and names no statement until it is known to be our own.
        properties.setProperty("assumeMinServerVersion", "14");
        properties.setProperty("readOnlyMode", "transaction");
        properties.setProperty("prepareThreshold", "0");
        hosts = url.group(2).isEmpty() || url.group(2).startsWith(":") ? "localhost" + url.group(2) : url.group(2);
        database = decode(requireNonNullElse(url.group(3), ""));
    }

    static boolean looksLikeOne(String url) {
        return SCHEME.matcher(url).matches();
    }

    public static PostgresUrl parse(String url) {
        return parse(url, System.getenv());
    }

    static PostgresUrl parse(String url, Map<String, String> environment) {
        String[] addressAndQuery = QUERY_START.split(url, 2);
        Matcher parts = ADDRESS.matcher(addressAndQuery[0]);
        try {
            if (looksLikeOne(url)
                    && parts.matches()
                    && Stream.of(parts.group(2).split(",", -1)).allMatch(PostgresUrl::isHost)) {
                return new PostgresUrl(parts, addressAndQuery.length == 2 ? addressAndQuery[1] : "", environment);
            }
        } catch (IllegalArgumentException e) {
            // Its message would quote the password.
        }
        throw new ReadshapeException(
                ErrorCode.INVALID_MODEL,
                "the PostgreSQL URL is malformed",
                "write postgresql://user:password@host:5432/db, with any % in the password as %25");
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(database, UTF_8);
    }

    /** A copy, for the caller to add to. */
    public Properties properties() {
        Properties copy = new Properties();
        copy.putAll(properties);
        return copy;
    }

    /** How often a statement runs before the driver names it, where it may. */
    int prepareThreshold() {
        return prepareThreshold;
    }

    @Override
    public String toString() {
        return "postgresql://" + hosts + "/" + database;
    }

    /** As in libpq, an empty value is as good as none, except that an empty mode is refused. */
    private void set(String written, String value) {
        String name = driverName(written);
        if (value.isEmpty() && !name.equals("ssl") && !name.equals(TlsParameters.MODE)) {
            properties.remove(name);
        } else {
            properties.setProperty(name, value);
        }
    }

    /** The driver would pass over a misspelt {@code sslmode}. The name is not quoted, as it may be part of a password. */
    private static String driverName(String written) {
        String name = PARAMETERS.get(loosely(written));
        if (name == null) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_MODEL,
                    "the PostgreSQL URL has a parameter that the JDBC driver does not know",
                    "remove or correct it; " + Suggestions.hint(written, new TreeSet<>(PARAMETERS.values())));
        }
        return name;
    }

    private static String loosely(String parameter) {
        return parameter.replace("_", "").toLowerCase(Locale.ROOT);
    }

    private static boolean isHost(String text) {
        Matcher host = HOST.matcher(text);
        return host.matches() && (host.group(1) == null || Integer.parseInt(host.group(1)) <= LAST_PORT);
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }
}
