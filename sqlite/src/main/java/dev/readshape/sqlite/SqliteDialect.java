package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.LikePattern;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** SQLite's SQL. */
final class SqliteDialect implements Dialect {
    /** Some builds let a function take no more than 100 arguments. */
    private static final int MOST_BUILT_MEMBERS = 50;

    private static final String WITHOUT_BRACES = "substr(substr(%s, 2), -1, -1000000000)";
    private static final Pattern COLUMN = Pattern.compile("\\w+\\.\"(?:[^\"]|\"\")*\"");

    /** SQLite's own JSON functions refuse blobs, and older ones round reals. */
    private static final String JSON_OF = "CASE typeof(%1$s) WHEN 'blob' THEN '\"\\\\x' || lower(hex(%1$s)) || '\"'"
            + " WHEN 'real' THEN CASE %1$s WHEN 9e999 THEN '\"Infinity\"' WHEN -9e999 THEN '\"-Infinity\"' ELSE quote(%1$s) END"
            + " WHEN 'text' THEN json_quote(%1$s || '') ELSE json_quote(%1$s) END";

    @Override
    public boolean streamsRows() {
        return false;
    }

    @Override
    public boolean hasRoundTrips() {
        return false;
    }

    @Override
    public boolean hasLateralJoins() {
        return false;
    }

    @Override
    public Sql keyTable(List<ColumnType> types, List<Key> keys) {
        return keyTable(types, keys, types.size());
    }

    @Override
    public Sql keyTable(List<ColumnType> types, List<Key> keys, int firstOperand) {
        StringBuilder columns = new StringBuilder();
        for (int i = 0; i < types.size(); i++) {
            String value = "column" + (i + 2);
            columns.append(", %s%s AS k%s"
                    .formatted(
                            i < firstOperand ? value : withAffinity(value, types.get(i)),
                            types.get(i).collate(),
                            i));
        }
        String placeholders = ",?".repeat(types.size());
        String rows = IntStream.range(0, keys.size())
                .mapToObj(n -> "(" + n + placeholders + ")")
                .collect(joining(","));
        return new Sql(
                "(SELECT column1 AS n" + columns + " FROM (VALUES " + rows + "))",
                keys.stream().flatMap(key -> key.values().stream()).toList());
    }

    /** Every column has a collation, and a scalar subquery has none. */
    @Override
    public String operand(String column, ColumnType type) {
        return type.rules() instanceof SqliteTypes rules && !rules.derivation().collates()
                ? "(SELECT %s)".formatted(column)
                : column;
    }

    /** A cast would convert the value too. A compound subquery has the value of its first arm and the affinity of its last. */
    private static String withAffinity(String column, ColumnType type) {
        Affinity affinity = type.rules() instanceof SqliteTypes rules
                ? Collections.min(rules.derivation().affinities())
                : Affinity.NONE;
        return affinity == Affinity.NONE
                ? column
                : "(SELECT %s UNION ALL SELECT CAST(NULL AS %s))".formatted(column, affinity);
    }

    @Override
    public String parameter(ColumnType type) {
        return "?";
    }

    @Override
    public String selectable(String expression, ColumnType type) {
        return expression;
    }

    @Override
    public String escape(String fragment) {
        return fragment;
    }

    /** As with a foreign key, the side that is searched decides how values convert and compare. */
    @Override
    public String sought(String ours, ColumnType ourType, ColumnType theirType) {
        String value = theirType.kind() == ourType.kind() ? ours : "+" + ours;
        return theirType.collate().equals(ourType.collate())
                ? value
                : value + (theirType.collate().isEmpty() ? " COLLATE BINARY" : theirType.collate());
    }

    @Override
    public String joinUntyped(String column, String key) {
        return "%1$s IN (%2$s, +CAST(%2$s AS TEXT))".formatted(column, key);
    }

    @Override
    public String collated(String expression, ColumnType type) {
        return expression + type.collate();
    }

    /** SQLite's own {@code LIKE} ignores case, so one that respects it is a {@code GLOB}. */
    @Override
    public Sql like(LikePattern pattern) {
        return pattern.ignoresCase()
                ? Sql.of("LIKE ? ESCAPE '\\'", pattern.forLike())
                : Sql.of(
                        "GLOB ?",
                        pattern.spelled("*", "?", plain -> "*?[".contains(plain) ? "[" + plain + "]" : plain));
    }

    @Override
    public ColumnType declared(ValueKind kind) {
        return SqliteTypes.declared(kind.name(), false);
    }

    @Override
    public boolean hasSchemas() {
        return false;
    }

    @Override
    public Sql notBefore(String time, ColumnType type, Instant instant) {
        String seconds =
                "CASE WHEN typeof(%1$s) = 'text' OR %1$s < %2$s THEN unixepoch(%1$s) WHEN %1$s < %3$s THEN %1$s ELSE %1$s / 1000 END"
                        .formatted(time, SqliteTypes.LEAST_UNIX_SECONDS, SqliteTypes.LEAST_UNIX_MILLIS);
        return Sql.of("coalesce(" + seconds + " >= ?, 1)", Value.of(instant.getEpochSecond()));
    }

    /** Users run this SQL too, and before 3.44 an aggregate takes no {@code ORDER BY}. */
    @Override
    public String aggregate(Aggregation function, String argument, ColumnType type, String rows) {
        return function.isOrdered(type)
                ? "(SELECT %s(term) FROM (SELECT %s AS term%s ORDER BY 1))".formatted(function.id(), argument, rows)
                : Dialect.super.aggregate(function, argument, type, rows);
    }

    @Override
    public String jsonValue(String expression, ColumnType type) {
        return COLUMN.matcher(expression).matches()
                ? "json(" + JSON_OF.formatted(expression) + ")"
                : "json((SELECT " + JSON_OF.formatted("v") + " FROM (SELECT " + expression + " AS v)))";
    }

    @Override
    public String jsonObject(Map<String, String> members) {
        List<String> pairs = members.entrySet().stream()
                .map(member -> Names.literal(member.getKey()) + ", " + member.getValue())
                .toList();
        List<String> objects = new ArrayList<>();
        for (int from = 0; from < pairs.size(); from += MOST_BUILT_MEMBERS) {
            objects.add(pairs.subList(from, Math.min(pairs.size(), from + MOST_BUILT_MEMBERS)).stream()
                    .collect(joining(",\n  ", "json_object(\n  ", ")")));
        }
        return objects.size() == 1
                ? objects.get(0)
                : objects.stream()
                        .map(WITHOUT_BRACES::formatted)
                        .collect(joining(" || ',' || ", "json('{' || ", " || '}')"));
    }

    /** A subquery's result is plain text again, so each is marked as JSON once more. */
    @Override
    public String jsonArray(String query) {
        return "json((SELECT json_group_array(json(item)) FROM (" + query + ")))";
    }

    @Override
    public String jsonFirst(String query) {
        return "json((" + query + "))";
    }
}
