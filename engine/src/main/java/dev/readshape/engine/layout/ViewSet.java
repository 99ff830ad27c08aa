package dev.readshape.engine.layout;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.SharedViews;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.engine.view.ViewPool;
import dev.readshape.model.BoundShape;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Watch;
import dev.readshape.sql.Strategy;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The views that one shape reads. The shape is compiled once over views of its own, and again over those that it shares. */
public abstract class ViewSet {
    /** Gives the view to read at a path: the empty one that it is offered, or one that has all that is needed. */
    @FunctionalInterface
    public interface Choice {
        View at(String path, View empty);
    }

    private Map<String, View> viewsByPath = Map.of();
    private View[] views = {};
    private List<Watch> watches = List.of();

    /** The same shapes, in the same order, over views that they share with each other and, where those fit, with the shapes in use. */
    public static List<ViewSet> share(List<ViewSet> shapes, List<ViewSet> inUse) {
        SharedViews shared = new SharedViews(chosenViews(shapes), chosenViews(inUse));
        return shapes.stream()
                .map(own -> own.over((path, empty) -> shared.of(own.viewAt(path))))
                .toList();
    }

    /** The same shape over views of a pool. */
    public final ViewSet within(ViewPool pool) {
        return over((path, empty) -> pool.find(viewAt(path)));
    }

    public abstract BoundShape shape();

    /** The shape over views that hold nothing for any other, so that no other's cell can fail them or make them too large. */
    public abstract ViewSet unshared();

    /** Text that changes with whatever the shape's answers do, other than its views. */
    public abstract String definition();

    /** Whether the view's rows appear in answers, rather than only helping to maintain those that do. */
    public abstract boolean isShown(View view);

    /** Whether some deltas of a view that is shown can change what this shape shows of it. */
    public abstract boolean isConcernedBy(View view, List<Delta> deltas);

    protected abstract ViewSet over(Choice choice);

    /** Called once, when the shape has been compiled. */
    protected final void setViews(Map<String, View> byPath) {
        viewsByPath = byPath;
        views = byPath.values().stream()
                .distinct()
                .flatMap(view -> view instanceof TableView table && table.needsLinks()
                        ? Stream.of(view, table.links())
                        : Stream.of(view))
                .toArray(View[]::new);
        watches = shape().strategy() == Strategy.PASSED
                ? List.of()
                : Watch.merge(views().stream()
                        .flatMap(view -> view.watches().stream())
                        .toList());
    }

    /** Each view once, in an order that does not depend on the other shapes. */
    public final List<View> views() {
        return Collections.unmodifiableList(Arrays.asList(views));
    }

    /** A view's place among the {@link #views}. They are few, so nothing is quicker than looking through them. */
    @SuppressWarnings("ReferenceEquality") // A view has no other.
    public final int indexOf(View view) {
        int index = 0;
        while (views[index] != view) {
            index++;
        }
        return index;
    }

    public final List<Watch> watches() {
        return watches;
    }

    /** The tables whose migrations concern it, among them any whose changes are not followed. */
    public abstract List<Table> tables();

    /** Whether one of its views holds more than it needs. */
    public final boolean isWidened() {
        return viewsByPath.keySet().stream()
                .anyMatch(path -> viewAt(path).holdsMoreThan(unshared().viewAt(path)));
    }

    final View viewAt(String path) {
        return requireNonNull(viewsByPath.get(path));
    }

    private static List<View> chosenViews(List<ViewSet> shapes) {
        return shapes.stream()
                .flatMap(shape -> shape.viewsByPath.values().stream())
                .toList();
    }
}
