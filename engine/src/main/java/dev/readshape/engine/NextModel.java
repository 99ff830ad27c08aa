package dev.readshape.engine;

import dev.readshape.engine.follow.ShapeSet;
import dev.readshape.model.spec.ModelSpec;

/** A model that is about to be served. The shapes that it hands out have its form at once, and follow the engine afterwards. */
public final class NextModel {
    final ShapeSet shapes;

    private final ModelSpec spec;
    private final Engine engine;

    NextModel(ModelSpec spec, ShapeSet shapes, Engine engine) {
        this.spec = spec;
        this.shapes = shapes;
        this.engine = engine;
    }

    public ModelSpec spec() {
        return spec;
    }

    public DocumentShape documents(String name) {
        return engine.stageDocuments(name).in(shapes);
    }

    /** As {@link Engine#addedDocuments}. */
    public DocumentShape addedDocuments(String name) {
        return engine.addedDocuments(name).in(shapes);
    }
}
