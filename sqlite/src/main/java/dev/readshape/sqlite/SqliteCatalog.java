package dev.readshape.sqlite;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** SQLite's tables, and its judgement of a model's SQL. */
record SqliteCatalog(SqliteSource source, List<Table> tables, Semantics semantics) implements Catalog {

    @Override
    public SqlLexer lexer() {
        return SqlLexer.SQLITE;
    }

    @Override
    public boolean hasIndexOn(Table table, List<Column> columns) {
        return Catalog.super.hasIndexOn(table, columns)
                || source
                        .withConnection(connection ->
                                SqliteIndex.read(connection, table.name().name()))
                        .stream()
                        .anyMatch(index -> columns.stream().anyMatch(index::startsWith));
    }

    @Override
    public String nullOf(ColumnType type) {
        return "NULL";
    }

    @Override
    public ColumnType typeOf(String expression, @Nullable Table row, @Nullable Table parent) {
        String sql = "SELECT %s FROM %s %s%s"
                .formatted(
                        expression,
                        row == null ? "(SELECT 1)" : row.sql(),
                        ROW,
                        parent == null ? "" : ", " + parent.sql() + " " + PARENT);
        return source.withConnection(connection -> {
            try {
                connection.prepareStatement(sql).close();
                return FragmentTypes.of(Token.withoutSpaces(SqlLexer.SQLITE.tokens(expression)));
            } catch (SQLException e) {
                throw new IllegalArgumentException(complaint(e), e);
            }
        });
    }

    @Override
    public Optional<String> findUnstable(Expression expression, Table row, @Nullable Table parent) {
        List<Token> words = expression.words();
        for (int i = 0; i < words.size(); i++) {

            if (words.get(i).is("in") && !words.get(i + 1).is("(")) {
                return Optional.of("the table " + words.get(i + 1).text());
            }
        }
        SqliteVolatility volatility = source.withConnection(connection -> SqliteVolatility.of(connection, words));
        return Optional.ofNullable(volatility.unstable()).or(() -> Optional.ofNullable(volatility.clockReader()));
    }

    @Override
    public Description describe(Statement statement) {
        return source.withConnection(connection -> {
            connection.setAutoCommit(false);
            SqliteSource.schemaVersion(connection);
            return new StatementDescriber(connection, this, statement).describe();
        });
    }

    /** What SQLite has against some SQL. A failure for any other reason is thrown on. */
    String complaint(SQLException failure) throws SQLException {
        if (source.translate(failure).code() == ErrorCode.SOURCE_UNAVAILABLE) {
            throw failure;
        }
        return SqliteSource.message(failure);
    }
}
