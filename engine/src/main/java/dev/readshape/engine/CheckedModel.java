package dev.readshape.engine;

import dev.readshape.engine.follow.Binding;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.MissingIndexes;
import dev.readshape.model.BoundShape;
import dev.readshape.model.Model;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Watch;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

/** A model that fits its source, with everything that capture must watch for it, and the statement for each index that its fills lack. */
public record CheckedModel(Model model, List<Watch> watches, List<String> missingIndexes) {
    /** Throws a {@link ModelException} with all that is wrong, starting with the problems found in parsing. */
    public static CheckedModel of(ModelSpec spec, Problems problems, Source source, Catalog catalog) {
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
                        catalog));
    }
}
