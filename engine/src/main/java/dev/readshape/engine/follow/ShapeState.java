package dev.readshape.engine.follow;

import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.model.BoundShape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Inspection;
import java.util.Optional;

/** How a shape is being answered just now. */
public sealed interface ShapeState {
    /** From memory, and from the source for whatever that lacks. */
    record Held(HeldShape shape) implements ShapeState {}

    /** From the source alone, because capture cannot be trusted. */
    record ReadThrough(ViewSet layout, Inspection.Fault fault) implements ShapeState {}

    /** From the source alone, because it reads something whose changes are in no stream. */
    record Passed(ViewSet layout) implements ShapeState {}

    /** Not at all, because it no longer fits the schema. */
    record Broken(ReadshapeException reason) implements ShapeState {}

    /** Why a shape that is not held cannot be followed. */
    default ReadshapeException unavailable() {
        if (this instanceof Passed passed) {
            BoundShape shape = passed.layout().shape();
            return new ReadshapeException(
                    ErrorCode.SOURCE_NOT_READY,
                    "%s uses %s".formatted(shape.name(), shape.reason()),
                    "read ordinary tables");
        }
        return this instanceof ReadThrough through
                ? new ReadshapeException(
                        ErrorCode.SOURCE_NOT_READY,
                        through.fault().reason(),
                        through.fault().hint())
                : ((Broken) this).reason();
    }

    /** The same shape over other views, if this is where it has moved to. */
    default Optional<HeldShape> successorOf(HeldShape earlier) {
        return this instanceof Held held
                        && !held.shape().equals(earlier)
                        && held.shape().outboxes().equals(earlier.outboxes())
                ? Optional.of(held.shape())
                : Optional.empty();
    }

    /** As {@link #viewSetOrThrow}, for a document or a list. */
    default Layout layoutOrThrow() {
        return (Layout) viewSetOrThrow();
    }

    /** The views to answer with. A broken shape throws its reason. */
    default ViewSet viewSetOrThrow() {
        if (this instanceof Broken broken) {
            throw broken.reason();
        }
        if (this instanceof Passed passed) {
            return passed.layout();
        }
        return this instanceof Held held ? held.shape().viewSet() : ((ReadThrough) this).layout();
    }
}
