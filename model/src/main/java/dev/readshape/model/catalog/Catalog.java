package dev.readshape.model.catalog;

import dev.readshape.model.error.Suggestions;
import dev.readshape.model.sql.Expression;
import dev.readshape.model.yaml.Text;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A database's tables at one moment, and its judgement of SQL fragments. */
public interface Catalog {
    /** The alias of the row that a fragment is about, in the SQL given to {@link #typeOf}. */
    String ROW = "t";

    /** The alias of the enclosing row. */
    String PARENT = "p";

    List<Table> tables();

    /** Whether the database shows different rows of a table to different readers. */
    default boolean hasRowSecurity(Table table) {
        return false;
    }

    /** Whether NULL comes first in an ascending order. */
    boolean sortsNullsFirst();

    /** Whether {@code [name]} and {@code `name`} are quoted names. */
    boolean bracketsQuoteNames();

    /**
     * Has the database check an expression, without reading any row.
     *
     * @throws IllegalArgumentException with the database's own message
     */
    ColumnType typeOf(String expression, Table row, @Nullable Table parent);

    /** What in a valid expression can change while the rows do not, if anything. */
    Optional<String> findUnstable(Expression expression, Table row, @Nullable Table parent);

    /** Text that changes with whatever a query's results depend on beyond its tables, such as a function's body. */
    default String definitionsBehind(String sql) {
        return "";
    }

    /** SQL for a NULL of the given type. */
    String nullOf(ColumnType type);

    /** The table that a model names. */
    default Table table(Text written) {
        Table table = Names.match(written.value(), tables(), Table::toString)
                .or(() ->
                        Names.match(written.value(), tables(), one -> one.name().toString()))
                .orElseThrow(() -> written.problem(
                        "the source has no table " + written,
                        Suggestions.hint(
                                written.value(),
                                tables().stream().map(Table::toString).toList())));
        if (table.unsupported() != null) {
            throw written.problem(
                    "changes to %s cannot be followed: %s".formatted(table, table.unsupported()),
                    "use ordinary tables, and join them in the model");
        }
        return table;
    }
}
