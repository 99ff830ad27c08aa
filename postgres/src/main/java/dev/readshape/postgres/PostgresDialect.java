package dev.readshape.postgres;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.LikePattern;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** PostgreSQL's SQL. */
final class PostgresDialect implements Dialect {
    /** A function takes at most 100 arguments. */
    private static final int MOST_BUILT_MEMBERS = 50;

    @Override
    public boolean streamsRows() {
        return true;
    }

    @Override
    public boolean hasRoundTrips() {
        return true;
    }

    @Override
    public boolean mayMeanPresent(Value argument) {
        return !argument.isNull()
                && PostgresVolatility.RELATIVE_TIME.matcher(argument.plain()).find();
    }

    @Override
    public boolean hasLateralJoins() {
        return true;
    }

    /**
     * The keys travel as one JSON parameter, which PostgreSQL can turn into any type. Some
     * travel as their text: {@code jsonb}, whose {@code null} would become SQL's, and those that JSON does not give back.
     */
    @Override
    public Sql keyTable(List<ColumnType> types, List<Key> keys) {
        Buffer json = new Buffer().put('[');
        for (int n = 0; n < keys.size(); n++) {
            json.put(n == 0 ? "{\"n\":" : ",{\"n\":").putDecimal(n);
            List<Value> values = keys.get(n).values();
            for (int i = 0; i < values.size(); i++) {
                Value value = values.get(i);
                boolean asText = types.get(i).kind() == ValueKind.JSON && !value.isNull();
                (asText ? Value.of(value.plain()) : value)
                        .writeJson(json.put(",\"k").putDecimal(i).put("\":"));
            }
            json.put('}');
        }
        StringBuilder selected = new StringBuilder("n");
        StringBuilder declared = new StringBuilder("n integer");
        for (int i = 0; i < types.size(); i++) {
            ColumnType type = types.get(i);
            boolean asText = type.kind() == ValueKind.JSON || !type.kind().survivesJson();
            selected.append(
                    asText ? ", CAST(k%s AS %s)%s AS k%1$s".formatted(i, type.sql(), type.collate()) : ", k" + i);
            declared.append(", k%s %s".formatted(i, asText ? "text" : type.sql() + type.collate()));
        }
        // The planner takes any record set for 100 rows, and so would scan a whole table for one key. A limit corrects
        // that, and powers of two keep the prepared statements few.
        long limit = Long.highestOneBit(Math.max(1, 2L * keys.size() - 1));
        return Sql.of(
                "(SELECT %s FROM jsonb_to_recordset(CAST(? AS jsonb)) AS keys(%s)%s)"
                        .formatted(selected, declared, limit < 100 ? " LIMIT " + limit : ""),
                Value.of(json.put(']').toString()));
    }

    @Override
    public Optional<String> clock() {
        return Optional.of("SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS bigint)");
    }

    @Override
    public String parameter(ColumnType type) {
        return "CAST(? AS " + type.sql() + ")";
    }

    @Override
    public String selectable(String expression, ColumnType type) {
        return switch (type.kind()) {
            case OPAQUE -> "to_jsonb(" + expression + ")";
            case BYTES -> "CAST(" + expression + " AS text)"; // Or the driver would decode it.
            default -> expression;
        };
    }

    @Override
    public String escape(String fragment) {
        if (fragment.indexOf('?') < 0) {
            return fragment;
        }
        return SqlLexer.POSTGRES.tokens(fragment).stream()
                .map(token -> escapeToken(token.text()))
                .collect(joining());
    }

    static String escapeToken(String token) {
        return token.equals("?") ? "??" : token;
    }

    @Override
    public Sql like(LikePattern pattern) {
        return Sql.of((pattern.ignoresCase() ? "ILIKE" : "LIKE") + " CAST(? AS text)", pattern.forLike());
    }

    @Override
    public ColumnType declared(ValueKind kind) {
        return ColumnType.of(kind.name().toLowerCase(Locale.ROOT), kind);
    }

    @Override
    public boolean hasSchemas() {
        return true;
    }

    @Override
    public Sql notBefore(String time, ColumnType type, Instant instant) {
        return Sql.of(time + " >= to_timestamp(CAST(? AS bigint) / 1000.0)", Value.of(instant.toEpochMilli()));
    }

    @Override
    public String hash(List<String> expressions) {
        return "hash_record_extended(ROW(" + String.join(", ", expressions) + "), 0)";
    }

    @Override
    public String jsonValue(String expression, ColumnType type) {
        // A bare literal has no type yet, and to_jsonb needs one.
        boolean literal = expression.startsWith("('") || expression.equalsIgnoreCase("(null)");
        return "to_jsonb(" + expression + (literal ? "::" + type.sql() : "") + ")";
    }

    @Override
    public String jsonMember(String expression, ColumnType type) {
        ValueKind kind = type.kind();
        boolean isAlike = kind.isExactNumber() || kind.isTime() || kind == ValueKind.TEXT || kind == ValueKind.BOOLEAN;
        return isAlike ? expression : jsonValue(expression, type);
    }

    @Override
    public String jsonObject(Map<String, String> members) {
        boolean built = members.size() <= MOST_BUILT_MEMBERS;
        String list = members.entrySet().stream()
                .map(member -> built
                        ? Names.literal(member.getKey()) + ", " + member.getValue()
                        : member.getValue() + " AS " + Names.quote(member.getKey()))
                .collect(joining(",\n  ", "\n  ", ""));
        return built
                ? "json_build_object(" + list + ")"
                : "(SELECT to_json(members.*) FROM (SELECT" + list + ") members)";
    }

    @Override
    public String jsonArray(String query) {
        return "to_json(ARRAY(" + query + "))";
    }

    @Override
    public String jsonFirst(String query) {
        return "(" + query + ")";
    }
}
