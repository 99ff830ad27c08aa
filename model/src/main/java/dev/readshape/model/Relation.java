package dev.readshape.model;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.sql.Expression;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table that belong to an enclosing row. Without {@code through}, they are those whose {@code theirs}
 * equal its {@code ours}, pair by pair.
 */
public record Relation(
        Table table,
        List<Column> theirs,
        List<Column> ours,
        @Nullable Through through,
        @Nullable Expression where) {

    /** The table in between: its {@code near} columns equal {@code ours}, and its {@code far} ones {@code theirs}. */
    public record Through(Table table, List<Column> near, List<Column> far) {}

    /** Its table, and the one in between. */
    public Stream<Table> tables() {
        return through == null ? Stream.of(table) : Stream.of(through.table(), table);
    }

    /** The columns that are compared with {@code ours}. */
    public List<Column> matched() {
        return through == null ? theirs : through.near();
    }

    /** The enclosing row's columns that decide which rows belong to it: {@code ours}, then the parameters. */
    public List<Column> keyColumns() {
        return Stream.concat(ours.stream(), parameters().stream()).toList();
    }

    /** The enclosing row's columns that {@code where} reads. */
    public List<Column> parameters() {
        return where == null ? List.of() : where.parentColumns();
    }
}
