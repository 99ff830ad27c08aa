package dev.readshape.engine.feed;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.follow.SnapshotReads;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.Outbox;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.ThreadMonitor;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells a listener, from a thread of its own, which of a shape's documents may have changed. */
public final class ChangeSubscription implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofSeconds(1);

    /** Changes that come while it is busy collapse, so a slow listener holds up nobody. */
    public interface Listener {
        /** A read that starts now sees the change. */
        void changed(Set<Key> keys);

        /** Any document may have changed. While capture is down, this is said every second. */
        void changedAll();

        /** Past this many, {@link #changedAll} serves the listener better than waiting for the keys to be found. */
        default int mostKeys() {
            return ChangedDocuments.MOST_DOCUMENTS;
        }
    }

    private final Supplier<ShapeState> shapeState;
    private final Memory memory;
    private final SnapshotReads snapshotReads;
    private final Listener listener;
    private final Worker worker;
    private @Nullable HeldShape shape;
    private @Nullable Outbox outbox;
    private boolean closed;

    /** The listener hears of every change that is applied after this returns. */
    public ChangeSubscription(
            Supplier<ShapeState> shapeState,
            Memory memory,
            SnapshotReads snapshotReads,
            ThreadMonitor threads,
            Listener listener) {
        this.shapeState = shapeState;
        this.memory = memory;
        this.snapshotReads = snapshotReads;
        this.listener = listener;
        worker = new Worker(threads, "subscription", PERIOD, this::step);
        memory.runLocked(this::attach);
        worker.start();
    }

    @Override
    public void close() {
        worker.stop();
        memory.runLocked(() -> {
            closed = true;
            if (shape != null && outbox != null) {
                shape.outboxes().close(outbox);
            }
        });
    }

    /** Returns whether changes may have been missed. */
    private boolean attach() {
        HeldShape current = shapeState.get() instanceof ShapeState.Held held && !closed ? held.shape() : null;
        HeldShape earlier = shape;
        shape = current;
        if (earlier != null && current != null && current.outboxes().equals(earlier.outboxes())) {
            return false;
        }
        if (earlier != null) {
            earlier.outboxes().close(requireNonNull(outbox));
        }
        outbox = current == null ? null : current.outboxes().open();
        if (outbox != null) {
            outbox.listen(worker::wake);
        }
        return true;
    }

    private boolean step() {
        if (memory.locked(this::attach)) {
            listener.changedAll();
            return false;
        }
        Outbox current = requireNonNull(outbox);
        Outbox.Changes changes = memory.locked(() -> {
            current.giveBack();
            return memory.isHiding() ? new Outbox.Changes() : current.take();
        });
        if (!changes.isEmpty()) {
            (requireNonNull(shape).viewSet() instanceof Layout layout
                            ? ChangedDocuments.documents(layout, snapshotReads, changes, listener.mostKeys())
                            : Optional.<Set<Key>>empty())
                    .ifPresentOrElse(listener::changed, listener::changedAll);
            memory.runLocked(current::settle);
        } else if (requireNonNull(shape).viewSet() instanceof QueryLayout query && query.changesByItself()) {
            listener.changedAll();
        }
        return false;
    }
}
