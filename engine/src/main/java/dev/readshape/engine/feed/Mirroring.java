package dev.readshape.engine.feed;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.fetch.KeyScan;
import dev.readshape.engine.fetch.TableRanges;
import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.Outbox;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Retention;
import dev.readshape.plan.work.SharedRun;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps one {@link Mirror} equal to a shape's documents. Nothing waits for it, however slow the mirror is. */
public final class Mirroring implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofMillis(500);
    private static final Duration FLUSH_PERIOD = Duration.ofSeconds(2);
    private static final int MOST_UNFLUSHED_KEYS = 50_000;
    private static final int COPY_STEP_KEYS = 5000;

    /** The engine's parts that it works with. */
    public record Parts(
            String shapeName, Supplier<ShapeState> shapeState, Memory memory, Fetcher fetcher, Archive archive) {}

    /** The mirroring was closed, or its shape replaced, in the middle of a full copy. */
    private static final class Superseded extends ReadshapeException {
        Superseded() {
            super(ErrorCode.SOURCE_UNAVAILABLE, "the copy was interrupted by a reload", "wait for it to start again");
        }
    }

    private final String name;
    private final Mirror mirror;
    private final Parts parts;
    private final Memory memory;
    private final Worker worker;
    private final SharedRun deliveries = new SharedRun();
    private final AtomicBoolean resyncWanted = new AtomicBoolean();
    private volatile @Nullable HeldShape shape;
    private volatile @Nullable Outbox outbox;
    private volatile boolean inStep;
    private volatile boolean closed;

    /** A step can outlast this, and must then leave the outbox to the next mirroring of this name. */
    private volatile boolean stopped;

    private volatile int writing;
    private volatile @Nullable String problem;
    private long nextFlush = System.nanoTime();

    public Mirroring(String name, Mirror mirror, Parts parts) {
        this.name = name;
        this.mirror = mirror;
        this.parts = parts;
        memory = parts.memory();
        worker = new Worker("copy-of-" + parts.shapeName(), PERIOD, this::step);
        if (parts.shapeState().get() instanceof ShapeState.Held held) {
            attach(held.shape());
        }
        worker.start();
    }

    /** Has everything copied again, as when the mirror has come back empty. */
    public void resync() {
        inStep = false;
        resyncWanted.set(true);
        worker.wake();
    }

    /** Completes once every change applied before this call has been written. It fails if that attempt does. */
    public CompletableFuture<Boolean> caughtUp() {
        CompletableFuture<Boolean> caughtUp = deliveries.join();
        worker.wake();
        return caughtUp;
    }

    /** Whether the mirror has been filled, and lacks only the latest changes. */
    public boolean isInStep() {
        HeldShape current = shape;
        return inStep
                && current != null
                && shapeState() instanceof ShapeState.Held held
                && !held.shape().isRetired()
                && held.shape().outboxes().equals(current.outboxes());
    }

    /** How its shape is being answered just now. */
    public ShapeState shapeState() {
        return parts.shapeState().get();
    }

    public Fetcher fetcher() {
        return parts.fetcher();
    }

    /** How many changed groups are waiting. */
    public long backlog() {
        Outbox current = outbox;
        return (long) writing + (current == null ? 0 : memory.locked(current::size));
    }

    /** What went wrong last, until an attempt succeeds. */
    public Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    /** Tries to write and flush what is waiting, without waiting long for that. */
    @Override
    public void close() {
        closed = true;
        caughtUp()
                .completeOnTimeout(false, FLUSH_PERIOD.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(failure -> false)
                .join();
        stop();
    }

    /** Stops at once, and forgets what the mirror has been sent. */
    public void discard() {
        closed = true;
        stop();
        HeldShape held = shape;
        Outbox current = outbox;
        if (held != null && current != null) {
            memory.runLocked(() -> held.outboxes().close(current));
        }
    }

    private void stop() {
        worker.close();
        stopped = true;
        deliveries.close(new Superseded());
        Optional.ofNullable(outbox).ifPresent(current -> memory.runLocked(() -> current.listen(null)));
    }

    private boolean step() {
        // Until its shape is loaded, a copy would have to come from the source a second time.
        if (!closed
                && parts.shapeState().get() instanceof ShapeState.Held held
                && (!memory.isCaughtUp() || memory.locked(held.shape()::isLoading))
                && !deliveries.isAwaited()) {
            return false;
        }
        deliveries.run(this::deliver).ifPresent(failure -> {
            problem = failure.getMessage();
            writing = 0;
            Optional.ofNullable(outbox).ifPresent(current -> memory.runLocked(current::giveBack));
            throw failure;
        });
        return false;
    }

    private void deliver() {
        ShapeState shapeState = parts.shapeState().get();
        if (!(shapeState instanceof ShapeState.Held held)) {
            throw shapeState.unavailable();
        }

        Outbox current = attach(held.shape());

        problem = null;
        MirrorReader reader =
                new MirrorReader(held.shape(), parts.fetcher(), failure -> problem = failure.getMessage());
        addExpired(held.shape(), current);
        boolean copied = !writeChanges(held.shape(), current, reader);
        boolean owesAnother = false;
        if (copied) {
            inStep = false;
            owesAnother = copyEverything(held.shape(), current, reader);
        }
        if (owesAnother) {
            // This copy began after the delivery did, so it covers all that the delivery was asked for.
            memory.runLocked(current::addEverything);
            worker.wake();
        }
        inStep = !resyncWanted.get();
        int unflushed = memory.locked(current::takenSize);
        if (unflushed > MOST_UNFLUSHED_KEYS || (unflushed > 0 && (copied || closed || Waits.hasPassed(nextFlush)))) {
            mirror.flush();
            memory.runLocked(() -> {
                requireRunning();
                current.settle();
            });
            nextFlush = Waits.deadline(FLUSH_PERIOD);
        }
        if (copied && !owesAnother) {
            parts.archive().requestCheckpoint();
        }
    }

    private Outbox attach(HeldShape held) {
        return memory.locked(() -> {
            requireRunning();
            Outbox current = held.outboxes().named(name);
            if (!current.equals(outbox)) {
                current.listen(worker::wake);
                current.giveBack(); // An earlier mirroring of this name may not have flushed all that it took.
                inStep = false;
                outbox = current;
            }
            shape = held;
            return current;
        });
    }

    /** A change that is taken while readers cannot see it would be written as it was before. */
    private Outbox.Changes take(Outbox current) {
        while (true) {
            Optional<Outbox.Changes> taken = memory.locked(() -> {
                requireRunning();
                if (resyncWanted.getAndSet(false)) {
                    current.addEverything();
                }
                return memory.isHiding() ? Optional.empty() : Optional.of(current.take());
            });
            if (taken.isPresent()) {
                return taken.get();
            }
            parts.fetcher().awaitStream();
        }
    }

    /** Returns false, having written nothing, where everything must be copied. */
    private boolean writeChanges(HeldShape held, Outbox current, MirrorReader reader) {
        Outbox.Changes changes = take(current);
        Optional<Set<Key>> keys = ChangedDocuments.documents(
                held.layout(), parts.fetcher().snapshotReads(), changes, ChangedDocuments.MOST_DOCUMENTS);
        keys.ifPresent(changed -> {
            writing = changed.size();
            reader.read(changed, mirror::write);
            writing = 0;
        });
        return keys.isPresent();
    }

    /** Changes are written along the way. Returns whether one of them calls for another full copy. */
    private boolean copyEverything(HeldShape held, Outbox current, MirrorReader reader) {
        Layout layout = held.layout();
        boolean again = false;
        KeyScan scan =
                KeyScan.start(parts.fetcher().snapshotReads(), layout, held, TableRanges.kept(layout, layout.root()));
        while (scan != null) {
            requireCurrent(held);
            KeyScan.Step step = scan.step(COPY_STEP_KEYS);
            reader.read(step.keys(), mirror::write);
            reader.read(step.doubtful(), mirror::write);
            again |= !writeChanges(held, current, reader);
            scan = step.next();
        }
        mirror.listKeys(listed -> {
            requireCurrent(held);
            reader.read(listed, updates -> {
                List<Mirror.Update> gone = updates.stream()
                        .filter(update -> update.json().isEmpty())
                        .toList();
                if (!gone.isEmpty()) {
                    mirror.write(gone);
                }
            });
        });
        return again;
    }

    /** Expiry is no change in the source, and the documents may not be in memory, so they are looked up by time. */
    private void addExpired(HeldShape held, Outbox current) {
        Layout layout = held.layout();
        Retention retention = layout.retention();
        Instant from = memory.locked(current::expiredUpTo);
        if (retention == null || retention.cutoff().isBefore(from.plus(retention.sweepPeriod()))) {
            return;
        }
        Instant to = retention.cutoff();
        if (!from.equals(Instant.EPOCH)) {
            KeyScan.start(parts.fetcher().snapshotReads(), layout, null, TableRanges.expired(layout, from, to))
                    .forEachStep(COPY_STEP_KEYS, step -> memory.runLocked(() -> current.addExpired(step.keys(), from)));
        }
        memory.runLocked(() -> current.addExpired(List.of(), to));
    }

    private void requireRunning() {
        if (stopped) {
            throw new Superseded();
        }
    }

    private void requireCurrent(HeldShape held) {
        // One that has only moved to other views is read from the source for the rest of the copy.
        if (closed || (held.isRetired() && shapeState().successorOf(held).isEmpty())) {
            throw new Superseded();
        }
    }
}
