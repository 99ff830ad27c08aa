package dev.readshape.engine;

import dev.readshape.engine.follow.OwnTable;
import dev.readshape.engine.follow.ShapeSet;
import dev.readshape.model.BoundShape;
import dev.readshape.model.ModelBinder;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Source;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Function;

/** The features that are on the class path. */
final class Features {
    static final List<Feature.Provider> PROVIDERS = ServiceLoader.load(Feature.Provider.class).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(Comparator.comparing(Feature.Provider::section))
            .toList();

    private Features() {}

    /** Throws if the model has sinks and nothing would serve them. Every way in brings the other features with it. */
    static void requireSinks(ModelSpec model) {
        if (!model.sinks().isEmpty()
                && PROVIDERS.stream().noneMatch(provider -> provider.section().equals("sinks"))) {
            ModelSpec.SinkSpec sink = model.sinks().get(0);
            throw sink.name()
                    .problem(
                            "the sink %s needs a %s client, and there is none on the class path"
                                    .formatted(sink.name(), sink.kind()),
                            "add the dependency dev.readshape:readshape-sinks");
        }
    }

    /** All the shapes that the engine must hold for a model: its own, and those that features need. */
    static ShapeSet shapes(ModelSpec model, String instance, Dialect dialect) {
        Map<String, Function<Catalog, BoundShape>> shapes = new LinkedHashMap<>();
        Map<String, ShapeKind> kinds = new HashMap<>();
        for (ShapeSpec spec : model.shapes()) {
            shapes.put(spec.name().value(), catalog -> new ModelBinder(catalog).shape(spec));
            kinds.put(spec.name().value(), spec.kind());
        }
        for (QuerySpec spec : model.queries()) {
            shapes.put(spec.name().value(), catalog -> new ModelBinder(catalog).query(spec));
            kinds.put(spec.name().value(), ShapeKind.QUERY);
        }
        addedShapes(model, instance, dialect).forEach((name, binder) -> shapes.put(name, binder::apply));
        return new ShapeSet(shapes, kinds);
    }

    static Map<String, Function<Catalog, Shape>> addedShapes(ModelSpec model, String instance, Dialect dialect) {
        Map<String, Function<Catalog, Shape>> shapes = new LinkedHashMap<>();
        PROVIDERS.forEach(provider -> shapes.putAll(provider.shapes(model, instance, dialect)));
        return shapes;
    }

    static List<OwnTable> tables(Source source, String instance) {
        return PROVIDERS.stream()
                .flatMap(provider -> provider.table(source, instance).stream())
                .toList();
    }
}
