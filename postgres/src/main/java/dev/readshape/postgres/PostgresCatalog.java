package dev.readshape.postgres;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's tables, and its judgement of a model's SQL. */
final class PostgresCatalog implements Catalog {
    private static final Set<String> SESSION_WORDS = Set.of(
            "current_date",
            "current_time",
            "current_timestamp",
            "localtime",
            "localtimestamp",
            "current_user",
            "current_role",
            "session_user",
            "system_user",
            "user",
            "current_schema",
            "current_catalog");

    /** Built-in functions that are not immutable only because of settings that every connection fixes. */
    private static final List<String> STEADY_FUNCTIONS = List.of(
            "to_char",
            "to_date",
            "to_number",
            "to_timestamp",
            "concat",
            "concat_ws",
            "format",
            "array_to_string",
            "array_to_json",
            "to_json",
            "to_jsonb",
            "json_build_object",
            "jsonb_build_object",
            "json_build_array",
            "jsonb_build_array",
            "make_timestamptz",
            "convert_from",
            "convert_to",
            "quote_literal",
            "quote_nullable");

    private static final Pattern RELATIVE_TIME = Pattern.compile("(?i)\\b(now|today|tomorrow|yesterday)\\b");

    private static final List<String> TIME_TYPES = List.of("date", "time", "timetz", "timestamp", "timestamptz");

    /** A built-in name with an immutable form has its other forms depend only on the time zone, or on the like. */
    private static final String UNSTABLE_FUNCTIONS = """
            SELECT proname FROM pg_proc WHERE proname = ANY (?) GROUP BY proname, pronamespace
            HAVING CASE WHEN pronamespace = 'pg_catalog'::regnamespace
                        THEN bool_or(provolatile = 'v') OR NOT (bool_or(provolatile = 'i') OR proname = ANY (?))
                        ELSE bool_or(provolatile <> 'i') END""";

    /** A partition holds its parent's rows, though the parent's policies do not reach it. */
    private static final String ROW_SECURITY = """
            WITH RECURSIVE secured(oid) AS (
              SELECT oid FROM pg_class WHERE relrowsecurity
              UNION
              SELECT inhrelid FROM secured JOIN pg_inherits ON inhparent = secured.oid JOIN pg_class c ON c.oid = inhrelid AND relispartition)
            SELECT nspname, relname FROM secured JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace""";

    private final PostgresSource source;
    private final PostgresTypes types;
    private final List<Table> tables;
    private final List<TableName> secured;

    PostgresCatalog(PostgresSource source, Connection connection) throws SQLException {
        this.source = source;
        connection.setAutoCommit(false);
        Jdbc.execute(connection, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
        types = new PostgresTypes(connection);
        tables = PostgresTables.read(connection, types);
        secured = Jdbc.list(connection, ROW_SECURITY, row -> new TableName(row.getString(1), row.getString(2)));
    }

    @Override
    public boolean hasRowSecurity(Table table) {
        return secured.contains(table.name());
    }

    @Override
    public List<Table> tables() {
        return tables;
    }

    @Override
    public boolean bracketsQuoteNames() {
        return false;
    }

    @Override
    public String nullOf(ColumnType type) {
        return "(CAST(NULL AS " + type.sql() + ")" + type.collate() + ")";
    }

    @Override
    public ColumnType typeOf(String expression, @Nullable Table row, @Nullable Table parent) {
        String from = (row == null ? "(SELECT LIMIT 0) " + ROW : noRows(row, ROW))
                + (parent == null ? "" : ", " + noRows(parent, PARENT));
        String sql = source.dialect().escape("""
                SELECT t.oid, CASE WHEN t.typcollation <> 0 THEN pg_collation_for(x::text)::regcollation::oid END
                FROM (SELECT) one LEFT JOIN (SELECT %s AS x FROM %s OFFSET 0) probe ON true
                JOIN pg_type t ON t.oid = pg_typeof(x)""".formatted(expression, from));
        return source.withConnection(connection -> {
            try {
                connection.setAutoCommit(false);
                Jdbc.execute(connection, "SET TRANSACTION READ ONLY");
                return Jdbc.one(connection, sql, type -> types.of(connection, type.getLong(1), type.getLong(2)));
            } catch (SQLException e) {
                if (source.translate(e).code() == ErrorCode.SOURCE_UNAVAILABLE && !"25006".equals(e.getSQLState())) {
                    throw e;
                }
                throw new IllegalArgumentException(PostgresSource.message(e), e);
            }
        });
    }

    @Override
    public Optional<String> findUnstable(Expression expression, Table row, @Nullable Table parent) {
        for (Token token : expression.words()) {
            if (token.is(Token.Kind.WORD) && SESSION_WORDS.contains(token.text().toLowerCase(Locale.ROOT))) {
                return Optional.of(token.text());
            }
            if (isRelativeTime(token, expression, row, parent)) {
                return Optional.of(token.text());
            }
        }
        if (expression.calls().stream()
                .anyMatch(call -> call.name().equals("age") && call.arguments().size() == 1)) {
            return Optional.of("age() with one argument");
        }
        String[] called = expression.calls().stream().map(Expression.Call::name).toArray(String[]::new);
        return source
                .withConnection(connection ->
                        Jdbc.strings(connection, UNSTABLE_FUNCTIONS, called, STEADY_FUNCTIONS.toArray(String[]::new)))
                .stream()
                .findFirst()
                .map(name -> name + "()");
    }

    @Override
    public String definitionsBehind(String sql) {
        return source.withConnection(connection -> Definitions.behind(sql, connection, source.version()));
    }

    /** The word {@code now} is harmless as text. It is a time if the database refuses a misspelling in its place. */
    private boolean isRelativeTime(Token token, Expression expression, Table row, @Nullable Table parent) {
        if (!(token.is(Token.Kind.STRING) || token.is(Token.Kind.OTHER_LITERAL))
                || !RELATIVE_TIME.matcher(token.text()).find()) {
            return false;
        }
        List<Token> words = expression.words();
        // By way of another type, as in 'now'::text::date, it is read only when there is a row.
        boolean isCast = IntStream.range(1, words.size())
                .anyMatch(i -> words.get(i - 1).equals(token)
                        && (words.get(i).is("::") || words.get(i).is("as")));
        if (isCast && words.stream().anyMatch(word -> TIME_TYPES.stream().anyMatch(word::is))) {
            return true;
        }
        Token misspelt = new Token.Plain(
                Token.Kind.STRING, RELATIVE_TIME.matcher(token.text()).replaceAll("x$1x"));
        List<Token> tokens = expression.tokens().stream()
                .map(each -> each.equals(token) ? misspelt : each)
                .toList();
        try {
            typeOf(probe(tokens), row, parent);
            return false;
        } catch (IllegalArgumentException e) {
            return e.getCause() instanceof SQLException cause && "22007".equals(cause.getSQLState());
        }
    }

    /** The table's columns without the table, so that checking takes no lock and needs no right. */
    private String noRows(Table table, String alias) {
        return table.columns().stream()
                .map(column -> nullOf(column.type()) + " AS " + column.sql())
                .collect(joining(", ", "(SELECT ", " LIMIT 0) " + alias));
    }
}
