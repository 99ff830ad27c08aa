package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands and queries against states, over one ledger. A command is applied first and journalled after, so the
 * journal holds only commands that succeeded.
 */
final class Executor<S> implements Closeable {
    private final Definition<S> definition;
    private final Ledger ledger;
    private final Checkpointer checkpointer;
    private final ThreadLocal<AtomicBoolean> inside = ThreadLocal.withInitial(AtomicBoolean::new);

    /** Lends a state for the length of one step. */
    interface Access<S> {
        <T> T visit(Step<S, T> step) throws IOException;
    }

    interface Step<S, T> {
        T run(LockedState<S> locked) throws IOException;
    }

    /** Call {@link #start} once whatever {@code checkpoint} uses is ready. */
    Executor(Definition<S> definition, Ledger ledger, Checkpointer.Task checkpoint) {
        this.definition = definition;
        this.ledger = ledger;
        this.checkpointer = new Checkpointer(ledger.checkpoints, checkpoint);
    }

    void start() {
        checkpointer.start();
    }

    /** The record is the layout, the partition if there is one, the time, the command's tag and its fields. */
    <R extends @Nullable Object> CompletableFuture<R> execute(
            Access<S> access, @Nullable String partition, Command<S, R> command) {
        CompletableFuture<R> result = run(() -> {
            Execution<R> execution = new Execution<>(partition, command);
            ledger.journal.admit();
            return access.visit(locked -> locked.change(execution));
        });
        checkpointer.appended();
        return result;
    }

    <R extends @Nullable Object> CompletableFuture<R> query(Access<S> access, Function<? super S, R> query) {
        return run(() -> access.visit(locked -> locked.read(query)));
    }

    <R extends @Nullable Object> R queryUnsynced(Access<S> access, Function<? super S, R> query) {
        return join(run(() -> access.visit(locked -> locked.<R>read(query).regardlessOfSync())));
    }

    /** Refuses before the work is done, if the caller could not then wait for it. */
    <R extends @Nullable Object> R await(Supplier<CompletableFuture<R>> work) {
        ledger.journal.requireMayBlock();
        return join(work.get());
    }

    void checkpoint() throws IOException {
        requireFreeToWait();
        checkpointer.checkpoint();
    }

    @Override
    public void close() throws IOException {
        requireFreeToWait();
        Cleanup.closeAll(checkpointer, ledger);
    }

    void requireFreeToWait() {
        requireOutside();
        ledger.journal.requireMayBlock();
    }

    private <R extends @Nullable Object> R join(CompletableFuture<R> future) {
        return ledger.journal.join(future);
    }

    private <R extends @Nullable Object> CompletableFuture<R> run(Cleanup.Action<Outcome<R>> action) {
        AtomicBoolean flag = requireOutside();
        flag.setPlain(true);
        try {
            ledger.journal.requireOpen();
            return action.run().whenSynced(ledger.journal);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(new UncheckedIOException(e.getMessage(), e));
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        } finally {
            flag.setPlain(false);
        }
    }

    private AtomicBoolean requireOutside() {
        AtomicBoolean flag = inside.get();
        if (flag.getPlain()) {
            throw new IllegalStateException("A command or query cannot start another. Use the state it was given.");
        }
        return flag;
    }

    private final class Execution<R extends @Nullable Object> implements LockedState.Change<S, R> {
        private final Output record = new Output();
        private final int timeAt;
        private final Command<S, R> command;
        private Instant now = Instant.EPOCH;

        /** What runs is the command as read back, so a faulty codec or a reused object cannot make replay differ. */
        @SuppressWarnings("unchecked") // The codec of a class reads that class.
        Execution(@Nullable String partition, Command<S, R> original) throws IOException {
            if (partition == null) {
                FileLayout.PREVALENCE.write(record);
            } else {
                FileLayout.PARTITIONS.write(record);
                record.writeString(partition);
            }
            timeAt = record.position;
            record.writeLong(0);
            definition.writeCommand(original, record);
            Ledger.requireRecordSize(record.position);
            Input written = new Input(record.buffer);
            written.position = timeAt + Long.BYTES;
            written.limit = record.position;
            command = (Command<S, R>) definition.readCommand(written);
        }

        @Override
        public void validate(S state) {
            long millis = definition.nowMillis();
            Bytes.putLong(record.buffer, timeAt, millis);
            now = Instant.ofEpochMilli(millis);
            command.validate(state, now);
        }

        @Override
        public Outcome.Returned<R> apply(S state) {
            R result = command.apply(state, now);
            return new Outcome.Returned<>(ledger.journal.add(record.buffer, 0, record.position), result);
        }
    }
}
