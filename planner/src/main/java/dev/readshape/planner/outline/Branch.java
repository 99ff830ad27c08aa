package dev.readshape.planner.outline;

import dev.readshape.model.Relation;
import dev.readshape.model.spec.SortSpec;
import dev.readshape.model.yaml.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One join under a row. Fields that read the same rows share a branch, as they would share a join in SQL.
 *
 * @param lookUp whether a row joins at most one
 * @param joinColumns the joined table's columns, guessed where there is neither a source nor a {@code join}
 * @param order the order of the rows that are shown, where the fields agree on one
 * @param shownRows the most rows that a field shows; zero for totals
 * @param needsAllRows whether no index could spare reading every row
 * @param cells how many values a shown row has
 * @param path the joins from the shape's table down to this one; empty without a source
 */
public record Branch(
        Text table,
        @Nullable Text through,
        boolean lookUp,
        List<String> joinColumns,
        List<SortSpec> order,
        int shownRows,
        boolean needsAllRows,
        int cells,
        List<Branch> branches,
        List<Relation> path) {

    /** Null without a source. */
    public @Nullable Relation relation() {
        return path.isEmpty() ? null : path.get(path.size() - 1);
    }

    /** Whether a row can join several, here or further down. */
    public boolean multiplies() {
        return !lookUp || branches.stream().anyMatch(Branch::multiplies);
    }
}
