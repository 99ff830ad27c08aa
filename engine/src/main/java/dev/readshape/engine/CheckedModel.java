package dev.readshape.engine;

import dev.readshape.engine.follow.Binding;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.MissingIndexes;
import dev.readshape.model.BoundShape;
import dev.readshape.model.Model;
import dev.readshape.model.error.Location;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.ProxySpec;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Watch;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

/**
 * A model that fits its source.
 *
 * @param watches all that capture must watch for its shapes
 * @param missingIndexes the statement for each index that their fills lack
 * @param proxied the tables that the proxy may hold
 */
public record CheckedModel(Model model, List<Watch> watches, List<String> missingIndexes, List<Table> proxied) {
    /** Throws a {@link ModelException} with all that is wrong, starting with the problems found in parsing. */
    public static CheckedModel of(ModelSpec spec, Problems problems, Source source, Catalog catalog) {
        ProxySpec proxy = spec.proxy();
        if (proxy != null && !source.dialect().hasRoundTrips()) {
            problems.add(
                    new Location(spec.file().toString(), 1),
                    "only PostgreSQL can have a proxy",
                    "remove the `proxy` section");
        }
        List<Table> proxied = proxy == null
                ? List.of()
                : problems.attempt(() -> proxy.among(catalog.tables())).orElse(List.of());
        Model model = Model.bind(spec, catalog, problems);
        List<BoundShape> shapes = new ArrayList<>(model.shapes());
        shapes.addAll(model.queries());
        // Every instance watches the same columns.
        Features.addedShapes(spec, Capture.DEFAULT_INSTANCE, source.dialect())
                .values()
                .forEach(shape -> shapes.add(shape.apply(catalog)));
        List<ViewSet> layouts =
                Problems.mapAll(shapes, shape -> Binding.compile(shape, source.dialect(), Clock.systemUTC()));
        return new CheckedModel(
                model,
                Binding.watchesOf(layouts),
                MissingIndexes.of(
                        layouts.stream()
                                .flatMap(layout -> layout.views().stream())
                                .toList(),
                        catalog),
                proxied);
    }
}
