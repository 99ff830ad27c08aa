package dev.readshape.engine.follow;

import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.Memory;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ShapeKind;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How each shape is answered: those that are served, and those of a model that is being loaded beside them. Any thread may
 * look. It changes under the writers' lock.
 */
public final class ShapeStates {
    private static final System.Logger LOG = System.getLogger(ShapeStates.class.getName());

    private record OfSet(ShapeSet shapes, Map<String, ShapeState> byName) {
        ShapeState find(@Nullable ShapeKind kind, String name) {
            ShapeState state = byName.get(name);
            if (state != null && shapes.kinds.get(name) == kind) {
                return state;
            }
            String shape = kind == null ? name : "the %s %s".formatted(kind.id(), name);
            return new ShapeState.Broken(new ReadshapeException(
                    ErrorCode.NOT_FOUND, "the model no longer has " + shape, "put it back, and reload the model"));
        }
    }

    private final Memory memory;
    private volatile OfSet served;
    private volatile @Nullable OfSet beside;

    ShapeStates(ShapeSet first, Memory memory) {
        this.memory = memory;
        served = new OfSet(first, Map.of());
    }

    public Map<String, ShapeState> served() {
        return served.byName();
    }

    /** Those of a set for as long as it is held beside the served one, and otherwise the served ones. */
    public Map<String, ShapeState> of(ShapeSet shapes) {
        return find(shapes).byName();
    }

    /**
     * Follows one shape through migrations and reloads. While the model has none of this name and kind, it counts as broken.
     *
     * @param kind null for one that a feature adds
     * @param shapes the set to look in for as long as that is held beside the served one
     */
    public Supplier<ShapeState> follow(@Nullable ShapeKind kind, String name, @Nullable ShapeSet shapes) {
        return new Supplier<>() {
            /** Every read comes by here, so the name is looked up only when the states have been replaced. */
            private record Found(OfSet among, ShapeState state) {}

            private volatile @Nullable Found last;

            @Override
            @SuppressWarnings("ReferenceEquality")
            public ShapeState get() {
                OfSet states = find(shapes);
                Found found = last;
                if (found == null || found.among() != states) {
                    found = new Found(states, states.find(kind, name));
                    last = found;
                }
                return found.state();
            }
        };
    }

    /** Whether memory has all that it will hold of these shapes. */
    public boolean haveLoaded(Map<String, ShapeState> states) {
        return memory.locked(() -> held(states).stream().noneMatch(shape -> shape.isRetired() || shape.isLoading()));
    }

    ShapeSet servedSet() {
        return served.shapes();
    }

    void serve(ShapeSet shapes, Map<String, ShapeState> states) {
        Map<String, ShapeState> before = served.byName();
        served = new OfSet(shapes, states);
        memory.setServed(held(states));
        states.forEach((name, state) -> announce(name, before.get(name), state));
        before.forEach((name, state) -> {
            if (state instanceof ShapeState.Held held && !state.equals(states.get(name))) {
                held.shape().outboxes().wakeListeners();
            }
        });
    }

    void holdBeside(ShapeSet shapes, Map<String, ShapeState> states) {
        beside = new OfSet(shapes, states);
    }

    void dropBeside() {
        beside = null;
    }

    private OfSet find(@Nullable ShapeSet shapes) {
        OfSet next = beside;
        return next != null && next.shapes().equals(shapes) ? next : served;
    }

    private static List<HeldShape> held(Map<String, ShapeState> states) {
        return states.values().stream()
                .flatMap(state -> state instanceof ShapeState.Held held ? Stream.of(held.shape()) : Stream.empty())
                .toList();
    }

    private static void announce(String name, @Nullable ShapeState was, ShapeState now) {
        if (now instanceof ShapeState.ReadThrough through && !(was instanceof ShapeState.ReadThrough)) {
            LOG.log(
                    Level.WARNING,
                    "%s is answered from the source: %s; %s"
                            .formatted(
                                    name,
                                    through.fault().reason(),
                                    through.fault().hint()));
        } else if (now instanceof ShapeState.Broken broken && !(was instanceof ShapeState.Broken)) {
            LOG.log(
                    Level.WARNING,
                    broken.reason().getMessage() + "; " + broken.reason().hint());
        }
    }
}
