package dev.readshape.model.query;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import java.util.List;

/**
 * What a search asks of the documents that have its words. Each value is an {@link Expr.Input} for one of the fields.
 *
 * @param filter has any negation pushed down to the tests of single columns
 * @param outputs empty for the whole document
 * @param order empty for the best first; it has no terms for ties
 */
public record HitQuery(Expr.Junction filter, List<Plan.Output> outputs, List<Plan.Order> order) {
    static final HitQuery PLAIN = new HitQuery(new Expr.Junction(true, List.of()), List.of(), List.of());

    public boolean isFiltered() {
        return !filter.children().isEmpty();
    }
}
