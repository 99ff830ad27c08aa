package dev.readshape.engine;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.view.MissingIndexes;
import dev.readshape.engine.view.View;
import dev.readshape.model.ModelBinder;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Source;
import dev.readshape.sql.PlanText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a query would be answered. Its JSON form is a contract with users.
 *
 * @param strategy {@code maintained}, {@code cached} or {@code passed}
 * @param reason the construct that rules out a better strategy, in words that fit after "it uses"; null for the best
 * @param plan its steps, one to a line and indented; for a cached query, what the answer depends on
 * @param indexes a statement for each index that filling the views needs and the source lacks
 */
public record Explanation(
        String strategy, @Nullable String reason, List<String> plan, List<String> views, List<String> indexes) {
    /** Checks the query against the source, and throws a {@link ModelException} with what is wrong. It reads no row. */
    public static Explanation of(QuerySpec spec, Source source) {
        Catalog catalog = source.catalog();
        NamedQuery query = new ModelBinder(catalog).query(spec);
        List<View> views = QueryLayout.of(query, source.dialect()).views();
        return new Explanation(
                query.strategy().id(),
                query.reason(),
                PlanText.of(query.compiled(), query.statement().parameters()),
                views.stream().map(View::toString).distinct().toList(),
                MissingIndexes.of(views, catalog));
    }
}
