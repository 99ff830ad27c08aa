package dev.readshape.engine.follow;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.Outboxes;
import dev.readshape.engine.memory.SignedLayout;
import dev.readshape.model.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** Finds what is held for a layout, and makes whichever of its views, or the shape itself, is not. */
final class ShapePool {
    private final Memory memory;
    private final List<HeldShape> shapes = new ArrayList<>();
    private final Map<String, HeldView> views = new HashMap<>();

    ShapePool(Memory memory) {
        this.memory = memory;
        memory.shapes().stream().filter(shape -> !shape.isRetired()).forEach(shapes::add);
        memory.runLocked(() -> memory.views().stream()
                .filter(view -> !view.isFreed())
                .forEach(view -> views.put(view.signature(), view)));
    }

    /** A shape that only moves to other views keeps its outboxes, so that its listeners carry on. */
    HeldShape find(SignedLayout layout) {
        Outboxes outboxes = new Outboxes();
        for (HeldShape shape : shapes) {
            if (shape.signature().equals(layout.signature())) {
                // What is searched, and who may read, are no part of a signature, since they change no answer.
                if (shape.views().stream().map(HeldView::signature).toList().equals(layout.viewSignatures())
                        && searched(shape.viewSet()).equals(searched(layout.layout()))
                        && Objects.equals(
                                shape.viewSet().shape().access(),
                                layout.layout().shape().access())) {
                    return shape;
                }
                outboxes = shape.outboxes();
            }
        }
        HeldShape made = new HeldShape(ThreadLocalRandom.current().nextLong(), layout, views, outboxes, memory);
        shapes.add(made);
        return made;
    }

    private static List<List<String>> searched(ViewSet views) {
        return views.shape() instanceof Shape shape ? shape.search() : List.of();
    }
}
