package dev.readshape.plan.source;

import dev.readshape.plan.Semantics;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A database's tables at one moment, and its judgement of SQL fragments. */
public interface Catalog {
    /** The alias of the row that a fragment is about, in the SQL given to {@link #typeOf}. */
    String ROW = "t";

    /** The alias of the enclosing row. */
    String PARENT = "p";

    /** A catalog that notes its answers. */
    interface Recording extends Catalog {
        /** The text for {@link Source#recall}. Of the tables, it has only these. */
        String save(Set<TableName> tables, Inspection inspection);
    }

    List<Table> tables();

    /** Empty where the source is never out of reach. */
    default Optional<Recording> recording() {
        return Optional.empty();
    }

    /** Whether the database shows different rows of a table to different readers. */
    default boolean hasRowSecurity(Table table) {
        return false;
    }

    /** Whether some index starts with one of these columns, or with an expression over one. It may cover only some rows. */
    default boolean hasIndexOn(Table table, List<Column> columns) {
        // The caller's table may come from an earlier catalog.
        return tables().stream()
                .filter(present -> present.name().equals(table.name()))
                .anyMatch(present -> columns.stream().anyMatch(present::isIndexed));
    }

    /** Whether {@code CREATE INDEX CONCURRENTLY} works on a table. */
    default boolean canIndexConcurrently(Table table) {
        return false;
    }

    /** Why {@code setup} leaves out a table that the model does not name, if it does. It is blank where nobody need be told. */
    default Optional<String> whyLeftOut(Table table) {
        return Optional.ofNullable(table.unsupported()).map(why -> "");
    }

    SqlLexer lexer();

    /**
     * Has the database check an expression, without reading any row.
     *
     * @throws IllegalArgumentException with the database's own message
     */
    ColumnType typeOf(String expression, @Nullable Table row, @Nullable Table parent);

    /** What in a valid expression can change while the rows do not, if anything. */
    Optional<String> findUnstable(Expression expression, Table row, @Nullable Table parent);

    /** Text that changes with whatever a query's results depend on beyond its tables, such as a function's body. */
    default String definitionsBehind(String sql) {
        return "";
    }

    /** Has the database check a query. It throws a {@link Statement.Refusal} with the database's own message. */
    Description describe(Statement statement);

    /** The names that some SQL calls for which the user has a function that could hide a built-in one. */
    default Set<String> ownFunctions(List<Token> tokens) {
        return Set.of();
    }

    Semantics semantics();

    /** SQL for a NULL of the given type. */
    String nullOf(ColumnType type);

    /** A fragment as {@link #typeOf} takes it. */
    default String probe(List<Token> tokens) {
        return Expression.sql(tokens, reference -> {
            if (reference instanceof Token.Parent outer) {
                return PARENT + "." + outer.column().sql();
            }
            return reference instanceof Token.Own ? ROW + "." + reference.text() : nullOf(reference.type());
        });
    }
}
