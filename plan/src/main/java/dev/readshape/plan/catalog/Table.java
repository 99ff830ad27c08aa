package dev.readshape.plan.catalog;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table of the source.
 *
 * @param onSearchPath whether its name alone finds it
 * @param uniqueKeys the primary key and every other set of columns that is unique over the whole table
 * @param indexes the leading columns of each index that covers every row and keeps them in order
 * @param rowId what tells rows apart where there is no primary key, if the database has such a thing
 * @param unsupported why its changes cannot be captured, as for a view; null where they can
 * @param lineage null unless it is such a relation, and a shape is {@code from} it
 */
public record Table(
        TableName name,
        boolean onSearchPath,
        List<Column> columns,
        List<Column> primaryKey,
        List<List<Column>> uniqueKeys,
        List<List<Column>> indexes,
        List<ForeignKey> foreignKeys,
        @Nullable Column rowId,
        @Nullable String unsupported,
        @Nullable Lineage lineage) {
    /** A table as the catalog has it. */
    public Table(
            TableName name,
            boolean onSearchPath,
            List<Column> columns,
            List<Column> primaryKey,
            List<List<Column>> uniqueKeys,
            List<List<Column>> indexes,
            List<ForeignKey> foreignKeys,
            @Nullable Column rowId,
            @Nullable String unsupported) {
        this(name, onSearchPath, columns, primaryKey, uniqueKeys, indexes, foreignKeys, rowId, unsupported, null);
    }

    /** The same with a lineage, and with a key that the user vouches for, if any is given. */
    public Table with(Lineage traced, List<Column> typed, List<Column> key) {
        return new Table(
                name,
                onSearchPath,
                typed,
                key.isEmpty() ? primaryKey : key,
                key.isEmpty() ? uniqueKeys : List.of(key),
                indexes,
                foreignKeys,
                rowId,
                unsupported,
                traced);
    }

    /** The same under another search path. */
    public Table foundByName(boolean found) {
        return new Table(
                name, found, columns, primaryKey, uniqueKeys, indexes, foreignKeys, rowId, unsupported, lineage);
    }

    public String sql() {
        return name.sql();
    }

    /** The column that a user means by this name. */
    public Optional<Column> findColumn(String written) {
        return Names.match(written, columns, Column::name);
    }

    /** Whether at most one row can have given values in these columns. */
    public boolean isUnique(Collection<Column> key) {
        return uniqueKeys.stream().anyMatch(key::containsAll);
    }

    /** Whether an index starts with this column. */
    public boolean isIndexed(Column column) {
        return indexes.stream().anyMatch(index -> index.get(0).equals(column));
    }

    /** The columns that break ties in an order; empty where rows cannot be told apart. */
    public List<Column> identity() {
        return primaryKey.isEmpty() && rowId != null ? List.of(rowId) : primaryKey;
    }

    /** The shortest name that finds the table. */
    @Override
    public String toString() {
        return onSearchPath ? name.name() : name.toString();
    }
}
