package dev.readshape.engine.follow;

import dev.readshape.model.BoundShape;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.source.Catalog;
import java.util.Map;
import java.util.function.Function;

/** One model's shapes, before they are bound. Each reading of a model makes another, which equals no other. */
public final class ShapeSet {
    final Map<String, Function<Catalog, BoundShape>> byName;
    final Map<String, ShapeKind> kinds;

    /**
     * Takes the shapes by name.
     *
     * @param byName how to bind each; one that does not fit the catalog throws a {@link ModelException}
     * @param kinds those of the model's own, as against the ones that features add
     */
    public ShapeSet(Map<String, Function<Catalog, BoundShape>> byName, Map<String, ShapeKind> kinds) {
        this.byName = byName;
        this.kinds = kinds;
    }
}
