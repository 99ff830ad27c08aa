package dev.readshape.sqlite;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.ForeignKey;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.ColumnType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/** Reads every table of a database from its pragmas, and from its SQL where they are silent. */
final class SqliteTables {
    /** Why a view's changes cannot be captured. */
    static final String IS_VIEW = "it is a view";

    private static final String TABLES = """
            SELECT l.name, l.type, l.wr, l.strict, coalesce(s.sql, '') FROM pragma_table_list l
            JOIN sqlite_schema s ON s.name = l.name AND s.type IN ('table', 'view')
            WHERE l.schema = 'main' AND l.type <> 'shadow' AND l.name NOT GLOB 'sqlite_*'
            ORDER BY l.name""";

    private final Connection connection;
    private final Collation binary;

    private SqliteTables(Connection connection) throws SQLException {
        this.connection = connection;
        binary = binaryCollation(connection);
    }

    /** UTF-16 databases sort text by other bytes than those that Readshape holds. */
    static Collation binaryCollation(Connection connection) throws SQLException {
        return Jdbc.strings(connection, "PRAGMA encoding").contains("UTF-8") ? Collation.BINARY : Collation.LINGUISTIC;
    }

    static List<Table> read(Connection connection) throws SQLException {
        SqliteTables reader = new SqliteTables(connection);
        List<Table> tables = Jdbc.list(connection, TABLES, reader::table);
        List<Table> linked = new ArrayList<>();
        for (Table table : tables) {
            linked.add(new Table(
                    table.name(),
                    true,
                    table.columns(),
                    table.primaryKey(),
                    table.uniqueKeys(),
                    table.indexes(),
                    reader.foreignKeys(table, tables),
                    table.rowId(),
                    table.unsupported()));
        }
        return linked;
    }

    private Table table(ResultSet row) throws SQLException {
        String name = row.getString(1);
        if (!row.getString(2).equals("table")) {
            boolean isView = row.getString(2).equals("view");
            return new Table(
                    new TableName("", name),
                    true,
                    isView ? viewColumns(name) : List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    null,
                    isView ? IS_VIEW : "it is a virtual table");
        }
        boolean hasRowId = !row.getBoolean(3);
        boolean strict = row.getBoolean(4);
        List<List<Token.Plain>> definitions = SqliteIndex.definitions(SqlLexer.SQLITE.tokens(row.getString(5)));
        // A primary key with no index of its own is the row id under another name.
        boolean keyIsRowId = hasRowId
                && Jdbc.strings(connection, "SELECT name FROM pragma_index_list(?) WHERE origin = 'pk'", name)
                        .isEmpty();
        Map<Integer, Column> primaryKey = new TreeMap<>();
        List<Column> columns = Jdbc.list(
                connection,
                "SELECT cid, name, type, \"notnull\", pk, hidden FROM pragma_table_xinfo(?)",
                info -> {
                    ColumnType type = collated(
                            SqliteTypes.declared(info.getString(3), strict),
                            binary,
                            collationOf(definitions.get(info.getInt(1))));
                    Column column = new Column(
                            info.getString(2),
                            type,
                            !info.getBoolean(4) && !(keyIsRowId && info.getInt(5) > 0),
                            info.getInt(6) > 1);
                    if (info.getInt(5) > 0) {
                        primaryKey.put(info.getInt(5), column);
                    }
                    return column;
                },
                name);
        List<Column> key = List.copyOf(primaryKey.values());
        List<List<Column>> uniqueKeys = new ArrayList<>(keyIsRowId && !key.isEmpty() ? List.of(key) : List.of());
        List<List<Column>> indexes = new ArrayList<>(uniqueKeys);
        for (SqliteIndex index : SqliteIndex.read(connection, name)) {
            if (index.condition().isEmpty()) {
                addIndex(index, columns, uniqueKeys, indexes);
            }
        }
        TableName own = new TableName("", name);
        // Nothing replaces the rows of Readshape's own tables by their ids.
        Column rowId = hasRowId && !own.isOwn() ? rowId(columns) : null;
        return new Table(own, true, columns, key, uniqueKeys, indexes, List.of(), rowId, null);
    }

    /** A view that names what no longer exists has none. */
    private List<Column> viewColumns(String view) throws SQLException {
        try {
            return Jdbc.list(
                    connection,
                    "SELECT name, type FROM pragma_table_info(?)",
                    info -> new Column(
                            info.getString(1),
                            collated(SqliteTypes.declared(info.getString(2), false), binary, "BINARY"),
                            true,
                            false),
                    view);
        } catch (SQLException e) {
            if (e.getErrorCode() != SQLiteErrorCode.SQLITE_ERROR.code) {
                throw e;
            }
            return List.of();
        }
    }

    /** Values that differ under any collation also differ byte for byte, but not the other way round. */
    private static void addIndex(
            SqliteIndex index, List<Column> columns, List<List<Column>> uniqueKeys, List<List<Column>> indexes) {
        List<Column> key = new ArrayList<>();
        boolean ordered = true;
        List<Column> leading = new ArrayList<>();
        for (SqliteIndex.Term term : index.terms()) {
            Optional<Column> column = Names.match(requireNonNullElse(term.column(), ""), columns, Column::name);
            String own = column.map(found -> found.type().collationSql()).orElse("");
            boolean same = term.collation().equalsIgnoreCase(own.isEmpty() ? "BINARY" : own);
            ordered &= column.isPresent() && same;
            if (ordered) {
                leading.add(column.orElseThrow());
            }
            column.filter(found -> same || own.isEmpty()).ifPresent(key::add);
        }
        if (!leading.isEmpty()) {
            indexes.add(leading);
        }
        if (index.unique() && key.size() == index.terms().size()) {
            uniqueKeys.add(key);
        }
    }

    private static @Nullable Column rowId(List<Column> columns) {
        return Stream.of("rowid", "_rowid_", "oid")
                .filter(name ->
                        columns.stream().noneMatch(column -> column.name().equalsIgnoreCase(name)))
                .findFirst()
                .map(name -> new Column(name, SqliteTypes.declared("INTEGER", false), false, false))
                .orElse(null);
    }

    /** Takes how the database's default collation orders text, and a collation's name in upper case. */
    static ColumnType collated(ColumnType type, Collation binary, String collationName) {
        Collation collation = switch (collationName) {
            case "BINARY" -> binary;
            case "NOCASE" -> Collation.ASCII_CASELESS;
            case "RTRIM" -> Collation.TRIMMED;
            default -> Collation.OPAQUE;
        };
        String collationSql = collation == Collation.OPAQUE ? Names.quote(collationName) : collationName;
        return type.with(collation, collationName.equals("BINARY") ? "" : collationSql);
    }

    /** The last {@code COLLATE} in a column's definition, outside any parentheses. */
    private static String collationOf(List<Token.Plain> definition) {
        List<Token.Plain> words = Token.withoutSpaces(definition);
        String collation = "BINARY";
        for (int i = 0, depth = 0; i + 1 < words.size(); i++) {
            depth += words.get(i).is("(") ? 1 : words.get(i).is(")") ? -1 : 0;
            if (depth == 0 && words.get(i).is("collate")) {
                collation = words.get(i + 1).content().toUpperCase(Locale.ROOT);
            }
        }
        return collation;
    }

    /** SQLite accepts keys that point at nothing. Those are left out. */
    private List<ForeignKey> foreignKeys(Table table, List<Table> tables) throws SQLException {
        record Pair(
                int key,
                String target,
                String from,
                @Nullable String to) {}
        List<Pair> pairs = Jdbc.list(
                connection,
                "SELECT id, \"table\", \"from\", \"to\" FROM pragma_foreign_key_list(?) ORDER BY id, seq",
                row -> new Pair(row.getInt(1), row.getString(2), row.getString(3), row.getString(4)),
                table.name().name());
        List<ForeignKey> keys = new ArrayList<>();
        for (List<Pair> key : pairs.stream()
                .collect(Collectors.groupingBy(Pair::key, TreeMap::new, Collectors.toList()))
                .values()) {
            Names.match(key.get(0).target(), tables, Table::toString).ifPresent(target -> {
                List<Column> to = key.get(0).to() == null
                        ? target.primaryKey()
                        : key.stream()
                                .flatMap(pair -> target.findColumn(requireNonNull(pair.to())).stream())
                                .toList();
                if (to.size() == key.size()) {
                    keys.add(new ForeignKey(
                            key.stream().map(Pair::from).toList(),
                            target.name(),
                            to.stream().map(Column::name).toList()));
                }
            });
        }
        return keys;
    }
}
