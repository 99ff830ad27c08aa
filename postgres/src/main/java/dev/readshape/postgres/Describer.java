package dev.readshape.postgres;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.postgres.semantics.Types;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has the server describe one query, in read-only transactions that leave nothing on the session. */
final class Describer {
    private static final String RELATIONS = """
            SELECT nspname, relname, CASE WHEN relkind = 'v' THEN pg_get_viewdef(c.oid) END,
                   CASE WHEN relkind = 'S' THEN 'the sequence ' ELSE 'the system catalog ' END || c.oid::regclass
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE c.oid = ANY (?::bigint[]::oid[]) AND relkind NOT IN ('i', 'I', 'c') ORDER BY relkind DESC, 1, 2""";

    /** One row of NULLs that have the columns' names and types. The query itself is never started. */
    private static final String NULL_ROW =
            "(SELECT) one LEFT JOIN (SELECT * FROM (%s) q%s WHERE false OFFSET 0) probe ON true";

    private static final String COLUMN_TYPES = """
            SELECT t.oid, CASE WHEN t.typcollation <> 0 THEN (CASE place %s END)::regcollation::oid END
            FROM %s CROSS JOIN LATERAL unnest(ARRAY[%s]) WITH ORDINALITY columns(type, place) JOIN pg_type t ON t.oid = columns.type
            ORDER BY place""";

    private final Connection connection;
    private final PostgresSource source;
    private final PostgresTypes types;
    private final List<Table> known;
    private final Statement statement;
    private final @Nullable String searchPath;

    private final List<Table> tables = new ArrayList<>();
    private final Map<TableName, Statement> views = new LinkedHashMap<>();
    private final List<String> unstable = new ArrayList<>();

    /** The search path is null for the session's own. */
    Describer(
            Connection connection,
            PostgresSource source,
            PostgresTypes types,
            List<Table> known,
            Statement statement,
            @Nullable String searchPath) {
        this.searchPath = searchPath;
        this.connection = connection;
        this.source = source;
        this.types = types;
        this.known = known;
        this.statement = statement;
    }

    Description describe() throws SQLException {
        connection.setAutoCommit(false);
        Preparation prepared = prepareRead();
        List<ColumnType> parameters = new ArrayList<>();
        for (long type : prepared.parameterTypes()) {
            parameters.add(Types.ofParameter(types.withDefaultCollation(connection, type)));
        }
        String query = withPlaceholders(parameters);
        List<String> names = columnNames(query, parameters.size());
        List<ColumnType> columns = columnTypes(names.size(), query, parameters.size());
        readRelations(prepared.relations());

        List<Token> tokens = new ArrayList<>(statement.tokens());
        views.values().forEach(view -> {
            tokens.add(new Token.Plain(Token.Kind.SYMBOL, ";"));
            tokens.addAll(view.tokens());
        });
        String text = tokens.stream().map(Token::text).collect(joining());
        String definitions = Definitions.behind(text, connection) + views;
        Set<String> ownFunctions = Definitions.ownFunctions(tokens, connection);
        PostgresVolatility volatility = PostgresVolatility.of(
                connection,
                tokens,
                tables.stream().flatMap(table -> table.columns().stream()).toList(),
                this::stateWith);
        return new Description(
                parameters,
                names,
                columns,
                List.copyOf(tables),
                views,
                unstable.isEmpty() ? volatility.unstable() : unstable.get(0),
                ownFunctions,
                volatility.clock(),
                selectable(query, columns),
                IntStream.range(0, parameters.size()).boxed().toList(),
                definitions);
    }

    private Preparation prepareRead() throws SQLException {
        List<Token.Plain> words = statement.words();
        // SELECT INTO shows in no lock, and PostgreSQL 14 does not prepare it at all.
        OptionalInt into = find(
                words,
                i -> words.get(i).is("into")
                        && !words.get(i - 1).is("as")
                        && !words.get(i - 1).is("."));
        if (into.isPresent()) {
            throw writesAt(into.getAsInt());
        }
        Preparation prepared = Preparation.of(connection, statement, searchPath);
        if (prepared.writes()) {
            OptionalInt verb = find(
                    words,
                    i -> (words.get(i - 1).is("(") || words.get(i - 1).is(")"))
                            && Stream.of("update", "delete").anyMatch(words.get(i)::is));
            throw writesAt(verb.orElse(0));
        }
        if (prepared.locksRows()) {
            OptionalInt clause = find(
                    words,
                    i -> words.get(i - 1).is("for")
                            && Stream.of("update", "share", "no", "key").anyMatch(words.get(i)::is));
            throw new Statement.Refusal(
                    "it locks rows, and a query may only read", statement.lineOfWord(clause.orElse(0)));
        }
        return prepared;
    }

    private Statement.Refusal writesAt(int word) {
        return new Statement.Refusal("it writes, and a query may only read", statement.lineOfWord(word));
    }

    private static OptionalInt find(List<Token.Plain> words, IntPredicate wanted) {
        return IntStream.range(1, words.size()).filter(wanted).findFirst();
    }

    /**
     * The driver numbers each {@code ?}, and a later use repeats that number. With a placeholder of its own it would be
     * another expression, which {@code GROUP BY} and {@code DISTINCT} do not accept for the same.
     */
    private String withPlaceholders(List<ColumnType> parameters) {
        Set<Integer> seen = new HashSet<>();
        return statement.tokens().stream()
                .map(token -> {
                    int index = statement.parameter(token);
                    return index < 0
                            ? PostgresDialect.escapeToken(token.text())
                            : "(CAST(%s AS %s))"
                                    .formatted(
                                            seen.add(index) ? "?" : "$" + (index + 1),
                                            parameters.get(index).sql());
                })
                .collect(joining());
    }

    /** The driver's own way to describe a statement would leave it on the session. */
    private List<String> columnNames(String query, int parameters) throws SQLException {
        String sql = "SELECT probe.* FROM " + NULL_ROW.formatted(query, "");
        try {
            return Jdbc.one(
                    connection,
                    sql,
                    row -> {
                        List<String> names = new ArrayList<>();
                        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                            names.add(row.getMetaData().getColumnLabel(i));
                        }
                        return names;
                    },
                    new Object[parameters]);
        } catch (SQLException e) {
            throw Preparation.refusal(e, sql);
        }
    }

    private List<ColumnType> columnTypes(int count, String query, int parameters) throws SQLException {
        if (count == 0) {
            return List.of();
        }
        String sql = COLUMN_TYPES.formatted(
                each(count, "WHEN %1$d THEN pg_collation_for(c%1$d::text)", " "),
                NULL_ROW.formatted(query, "(" + each(count, "c%s", ", ") + ")"),
                each(count, "pg_typeof(c%s)::oid", ", "));
        return Jdbc.list(
                connection,
                sql,
                type -> types.of(connection, type.getLong(1), type.getLong(2)),
                new Object[parameters]);
    }

    private String selectable(String query, List<ColumnType> columns) {
        String plain = each(columns.size(), "c%s", ", ");
        String selected = IntStream.range(0, columns.size())
                .mapToObj(i -> source.dialect().selectable("c" + (i + 1), columns.get(i)))
                .collect(joining(", "));
        return selected.equals(plain) ? query : "SELECT %s FROM (%s) q(%s)".formatted(selected, query, plain);
    }

    private static String each(int count, String format, String between) {
        return IntStream.rangeClosed(1, count).mapToObj(format::formatted).collect(joining(between));
    }

    private void readRelations(List<Long> ids) throws SQLException {
        record Relation(TableName name, @Nullable String definition, String asUnknown) {}
        for (Relation relation : Jdbc.list(
                connection,
                RELATIONS,
                row -> new Relation(
                        new TableName(row.getString(1), row.getString(2)), row.getString(3), row.getString(4)),
                (Object) ids.toArray(Long[]::new))) {
            Optional<Table> table = known.stream()
                    .filter(each -> each.name().equals(relation.name()))
                    .findFirst();
            if (table.isEmpty()) {
                unstable.add(relation.asUnknown());
            } else if (relation.definition() == null) {
                tables.add(table.get());
            } else {
                readView(table.get(), relation.definition());
            }
        }
    }

    private void readView(Table view, String definition) {
        try {
            views.put(view.name(), Statement.parseDefinition(definition, SqlLexer.POSTGRES));
        } catch (Statement.Refusal e) {
            unstable.add("the view %s, which cannot be examined: %s".formatted(view, e.getMessage()));
        }
    }

    private @Nullable String stateWith(UnaryOperator<Token> replacement) throws SQLException {
        try {
            Preparation.of(
                    connection,
                    new Statement(
                            statement.tokens().stream()
                                    .map(token -> (Token.Plain) replacement.apply(token))
                                    .toList(),
                            statement.parameters(),
                            statement.types()),
                    searchPath);
            return null;
        } catch (Statement.Refusal e) {
            return PostgresSource.stateBehind(e);
        }
    }
}
