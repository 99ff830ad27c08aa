package dev.readshape.postgres;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.readshape.plan.Semantics;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.postgres.semantics.Environment;
import dev.readshape.postgres.semantics.PostgresSemantics;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's tables, and its judgement of a model's SQL. */
final class PostgresCatalog implements Catalog {
    /** A partition holds its parent's rows, though the parent's policies do not reach it. */
    private static final String ROW_SECURITY = """
            WITH RECURSIVE secured(oid) AS (
              SELECT oid FROM pg_class WHERE relrowsecurity
              UNION
              SELECT inhrelid FROM secured JOIN pg_inherits ON inhparent = secured.oid JOIN pg_class c ON c.oid = inhrelid AND relispartition)
            SELECT nspname, relname FROM secured JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace""";

    private static final String PARTITIONED =
            "SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'p'";

    /** A partition is captured with its parent. */
    private static final String LEFT_OUT = """
            SELECT * FROM (
              SELECT nspname, relname, CASE
                WHEN relispartition OR starts_with(nspname, 'readshape_') THEN ''
                WHEN relrowsecurity THEN 'it has row security'
                WHEN NOT pg_has_role(relowner, 'USAGE') THEN 'this role does not own it'
                WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped AND attgenerated = 'v')
                  THEN 'it has a virtual generated column' END AS why
              FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p') AND c.oid >= 16384) each
            WHERE why IS NOT NULL""";

    private final PostgresSource source;
    private final PostgresTypes types;
    private final List<Table> tables;
    private final List<TableName> secured;
    private final List<TableName> partitioned;
    private final IndexedColumns indexed;
    private final Environment environment;
    private final Semantics semantics;
    private @Nullable Map<TableName, String> leftOut;

    /** Null for that of Readshape's own sessions. */
    private final @Nullable String searchPath;

    PostgresCatalog(PostgresSource source, Connection connection) throws SQLException {
        this.source = source;
        connection.setAutoCommit(false);
        Jdbc.execute(connection, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
        types = new PostgresTypes(connection);
        tables = PostgresTables.read(connection, types);
        secured = Jdbc.list(connection, ROW_SECURITY, row -> new TableName(row.getString(1), row.getString(2)));
        partitioned = Jdbc.list(connection, PARTITIONED, row -> new TableName(row.getString(1), row.getString(2)));
        indexed = new IndexedColumns(connection);
        environment = new PostgresEnvironment(source, connection, types);
        semantics = new PostgresSemantics(environment);
        searchPath = null;
    }

    /** The same catalog for statements that look for their tables in these schemas. */
    PostgresCatalog(PostgresCatalog usual, List<String> schemas) {
        source = usual.source;
        types = usual.types;
        secured = usual.secured;
        partitioned = usual.partitioned;
        indexed = usual.indexed;
        environment = usual.environment;
        semantics = usual.semantics;

        searchPath = schemas.stream().map(Names::quote).collect(joining(", "));
        Set<TableName> all = usual.tables.stream().map(Table::name).collect(toSet());
        tables = usual.tables.stream()
                .map(table -> table.foundByName(schemas.stream()
                        .map(schema -> new TableName(schema, table.name().name()))
                        .filter(all::contains)
                        .findFirst()
                        .equals(Optional.of(table.name()))))
                .toList();
    }

    Environment environment() {
        return environment;
    }

    @Override
    public Optional<Recording> recording() {
        return Optional.of(new RecordedCatalog(this));
    }

    @Override
    public Optional<String> whyLeftOut(Table table) {
        return Catalog.super
                .whyLeftOut(table)
                .or(() -> Optional.ofNullable(leftOut().get(table.name())));
    }

    /** Only {@code setup} asks. */
    private synchronized Map<TableName, String> leftOut() {
        if (leftOut == null) {
            leftOut = source
                    .withConnection(connection -> Jdbc.list(
                            connection,
                            LEFT_OUT,
                            row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3))))
                    .stream()
                    .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        }
        return leftOut;
    }

    @Override
    public Semantics semantics() {
        return semantics;
    }

    @Override
    public boolean hasRowSecurity(Table table) {
        return secured.contains(table.name());
    }

    @Override
    public boolean hasIndexOn(Table table, List<Column> columns) {
        return indexed.hasAny(table, columns);
    }

    @Override
    public boolean canIndexConcurrently(Table table) {
        return !partitioned.contains(table.name());
    }

    @Override
    public List<Table> tables() {
        return tables;
    }

    @Override
    public SqlLexer lexer() {
        return SqlLexer.POSTGRES;
    }

    @Override
    public String nullOf(ColumnType type) {
        return PostgresTypes.nullOf(type);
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
                if (!PostgresSource.isMistake(e)) {
                    throw e;
                }
                throw new IllegalArgumentException(PostgresSource.message(e), e);
            }
        });
    }

    @Override
    public Optional<String> findUnstable(Expression expression, Table row, @Nullable Table parent) {
        List<Column> columns = Stream.concat(expression.ownColumns().stream(), expression.parentColumns().stream())
                .toList();
        PostgresVolatility volatility = source.withConnection(connection ->
                PostgresVolatility.of(connection, expression.tokens(), columns, replacement -> {
                    try {
                        typeOf(
                                probe(expression.tokens().stream()
                                        .map(replacement)
                                        .toList()),
                                row,
                                parent);
                        return null;
                    } catch (IllegalArgumentException e) {
                        return PostgresSource.stateBehind(e);
                    }
                }));
        return Optional.ofNullable(volatility.unstable()).or(() -> Optional.ofNullable(volatility.clockReader()));
    }

    @Override
    public Description describe(Statement statement) {
        return PostgresSource.outlastingLocks(() -> source.withConnection(
                connection -> new Describer(connection, source, types, tables, statement, searchPath).describe()));
    }

    @Override
    public Set<String> ownFunctions(List<Token> tokens) {
        return source.withConnection(connection -> Definitions.ownFunctions(tokens, connection));
    }

    @Override
    public String definitionsBehind(String sql) {
        return source.withConnection(connection -> Definitions.behind(sql, connection));
    }

    /** The table's columns without the table, so that checking takes no lock and needs no right. */
    private String noRows(Table table, String alias) {
        return table.columns().stream()
                .map(column -> nullOf(column.type()) + " AS " + column.sql())
                .collect(joining(", ", "(SELECT ", " LIMIT 0) " + alias));
    }
}
