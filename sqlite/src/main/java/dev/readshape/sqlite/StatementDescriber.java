package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Has SQLite check one query, and finds what it reads. Its plan would not do for that, since it leaves out joins that cannot matter. */
final class StatementDescriber {
    private static final Set<String> FUNCTIONS_OF_ARGUMENTS =
            Set.of("json_each", "json_tree", "jsonb_each", "jsonb_tree");
    private static final List<String> COMPOUND_WORDS = List.of("union", "intersect", "except");

    private final Connection connection;
    private final SqliteCatalog catalog;
    private final Statement statement;
    private final Set<Table> relations = new LinkedHashSet<>();
    private final Map<TableName, Statement> views = new LinkedHashMap<>();
    private final List<String> unfollowed = new ArrayList<>();

    StatementDescriber(Connection connection, SqliteCatalog catalog, Statement statement) {
        this.connection = connection;
        this.catalog = catalog;
        this.statement = statement;
    }

    Description describe() throws SQLException {
        refuseWrites();
        List<String> names = new ArrayList<>();
        List<ColumnType> origins = new ArrayList<>();
        try (PreparedStatement prepared = connection.prepareStatement(statement.toString())) {
            ResultSetMetaData columns = prepared.getMetaData();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                names.add(columns.getColumnLabel(i));
                origins.add(origin(columns, i));
            }
        } catch (SQLException e) {
            String message = catalog.complaint(e);
            throw new Statement.Refusal(message, new MistakeFinder(connection, statement).line(message));
        }
        follow(statement);
        List<Token.Plain> words = Stream.concat(Stream.of(statement), views.values().stream())
                .flatMap(each ->
                        Stream.concat(each.words().stream(), Stream.of(new Token.Plain(Token.Kind.SYMBOL, ";"))))
                .toList();
        // Of a compound query's column, SQLite names the origin in one arm.
        boolean isCompound =
                words.stream().anyMatch(word -> COMPOUND_WORDS.stream().anyMatch(word::is));
        SqliteVolatility volatility = SqliteVolatility.of(connection, List.copyOf(words));
        List<Integer> uses = new ArrayList<>();
        String query = statement.sql(parameter -> {
            uses.add(parameter);
            return "?";
        });
        return new Description(
                new ParameterTypes(statement, List.copyOf(relations)).infer(),
                names,
                origins.stream()
                        .map(type -> isCompound ? SqliteTypes.ANY : type)
                        .toList(),
                relations.stream()
                        .filter(table -> !views.containsKey(table.name()))
                        .toList(),
                views,
                unfollowed.isEmpty() ? volatility.unstable() : unfollowed.get(0),
                Set.of(),
                volatility.clock(),
                query,
                uses,
                views.values().stream().map(Statement::toString).collect(joining(";\n")));
    }

    /** Three of these words are reserved, so in a statement that starts with {@code WITH} they can only be its verb. */
    private void refuseWrites() {
        List<Token.Plain> words = statement.words();
        for (int i = 0; i < words.size(); i++) {
            if (Stream.of("insert", "update", "delete", "into").anyMatch(words.get(i)::is)) {
                throw new Statement.Refusal("it writes", statement.lineOfWord(i));
            }
        }
    }

    /** The driver says {@code NUMERIC} wherever SQLite names no type. */
    private static ColumnType origin(ResultSetMetaData columns, int column) throws SQLException {
        String declared = columns.getColumnTypeName(column);
        return columns.getTableName(column).isEmpty() || declared.equals("NUMERIC") || declared.equals("ANY")
                ? SqliteTypes.ANY
                : SqliteTypes.declared(declared, false);
    }

    private void follow(Statement query) throws SQLException {
        for (TableReference reference : TableReference.in(query.words())) {
            String name = reference.name();
            List<Table> found =
                    catalog.tables().stream().filter(reference::names).toList();
            for (Table table : found) {
                if (relations.add(table) && SqliteTables.IS_VIEW.equals(table.unsupported())) {
                    followView(table);
                }
            }
            if (found.isEmpty() && !FUNCTIONS_OF_ARGUMENTS.contains(name.toLowerCase(Locale.ROOT)) && exists(name)) {
                unfollowed.add(name + ", whose changes cannot be followed");
            }
        }
    }

    private void followView(Table view) throws SQLException {
        String create = Jdbc.strings(
                        connection,
                        "SELECT sql FROM sqlite_schema WHERE type = 'view' AND name = ?",
                        view.name().name())
                .stream()
                .findFirst()
                .orElse("");
        try {
            Statement definition = definition(view, SqlLexer.SQLITE.tokens(create));
            views.put(view.name(), definition);
            follow(definition);
        } catch (IllegalArgumentException e) {
            unfollowed.add("the view %s, whose definition cannot be read".formatted(view));
        }
    }

    /** A list of columns before the {@code AS} goes to a common table. */
    private static Statement definition(Table view, List<Token.Plain> create) {
        int as = SqliteIndex.indexOf(create, "as");
        int open = SqliteIndex.indexOf(create, "(");
        Statement body = Statement.parse(text(create.subList(as + 1, create.size())), SqlLexer.SQLITE);
        return open < 0 || open > as
                ? body
                : Statement.parse(
                        "WITH %1$s%2$s AS (%3$s) SELECT * FROM %1$s"
                                .formatted(view.sql(), text(create.subList(open, as)), body),
                        SqlLexer.SQLITE);
    }

    private static String text(List<Token.Plain> tokens) {
        return tokens.stream().map(Token::text).collect(joining());
    }

    /** A name that the catalog lacks is a common table's, unless it means something by itself. */
    private boolean exists(String name) throws SQLException {
        try {
            connection.prepareStatement("SELECT 1 FROM " + Names.quote(name)).close();
            return true;
        } catch (SQLException e) {
            return !catalog.complaint(e).startsWith("no such table");
        }
    }
}
