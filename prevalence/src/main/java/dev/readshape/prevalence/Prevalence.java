package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One state in memory, changed only by {@linkplain Command commands}, which run one at a time on their callers' threads.
 * Nothing is told to a caller, be it a result, a refusal or an answer, until a crash could no longer take it back.
 *
 * <p>Every method may be called from any thread. Callbacks on the futures may run on the journal's thread: they may
 * start more work there, but not wait for it.
 */
public final class Prevalence<S> implements Closeable {
    private final Definition<S> definition;
    private final Ledger ledger;
    private final LockedState<S> locked;
    private final Executor<S> executor;

    private final Executor.Access<S> access = new Executor.Access<>() {
        @Override
        public <T> T visit(Executor.Step<S, T> step) throws IOException {
            return step.run(locked);
        }
    };

    private Prevalence(Disk disk, Definition<S> definition, LedgerOptions options) throws IOException {
        Rebuild<S> rebuild = new Rebuild<>(definition);
        this.definition = definition;
        this.ledger = Ledger.open(disk, options, rebuild);
        this.locked =
                new LockedState<>(this::reload, new LockedState.Version<>(rebuild.state, ledger.appendedSequence()));
        this.executor = new Executor<>(definition, ledger, this::writeCheckpoint);
    }

    /** Recovers the folder's state, or starts an empty one. Throws as {@link Ledger#open} does. */
    public static <S> Prevalence<S> open(Path folder, Definition<S> definition) throws IOException {
        return open(Disk.local(folder), definition, LedgerOptions.defaults());
    }

    public static <S> Prevalence<S> open(Disk disk, Definition<S> definition, LedgerOptions options)
            throws IOException {
        Prevalence<S> prevalence = new Prevalence<>(disk, definition, options);
        prevalence.executor.start();
        return prevalence;
    }

    /** Returns once the command would survive a crash. Throws what it threw, or {@link JournalFailedException}. */
    public <R extends @Nullable Object> R execute(Command<S, R> command) {
        return executor.await(() -> executeAsync(command));
    }

    /** Applies the command before it returns. The future completes once the command would survive a crash. */
    public <R extends @Nullable Object> CompletableFuture<R> executeAsync(Command<S, R> command) {
        return executor.execute(access, null, command);
    }

    /**
     * Runs beside other queries, and returns once all that it saw would survive a crash. It must not change the state,
     * nor return a mutable part of it.
     */
    public <R extends @Nullable Object> R query(Function<? super S, R> query) {
        return executor.await(() -> queryAsync(query));
    }

    public <R extends @Nullable Object> CompletableFuture<R> queryAsync(Function<? super S, R> query) {
        return executor.query(access, query);
    }

    /** Does not wait for the journal, and so may see commands that a crash would take back. */
    public <R extends @Nullable Object> R queryUnsynced(Function<? super S, R> query) {
        return executor.queryUnsynced(access, query);
    }

    /** Writes a checkpoint now, due or not. Commands wait while the state is written out; queries do not. */
    public void checkpoint() throws IOException {
        executor.checkpoint();
    }

    /** Syncs the journal and unlocks the folder. */
    @Override
    public void close() throws IOException {
        executor.close();
    }

    private void writeCheckpoint() throws IOException {
        try (LockedState<S>.Turn turn = locked.takeTurn()) {
            S state = turn.state();
            ledger.cut().write(out -> {
                FileLayout.PREVALENCE.write(out);
                definition.writeState(state, out);
                turn.end();
            });
        }
    }

    private LockedState.Version<S> reload(long sequence) throws IOException {
        Rebuild<S> rebuild = new Rebuild<>(definition);
        ledger.checkpoints.recover(rebuild);
        return new LockedState.Version<>(rebuild.state, sequence);
    }

    private static final class Rebuild<S> implements Ledger.Recovery {
        private final Definition<S> definition;
        private S state;

        Rebuild(Definition<S> definition) {
            this.definition = definition;
            state = definition.emptyState();
        }

        @Override
        public void restore(Input checkpoint) throws IOException {
            FileLayout.PREVALENCE.expect(checkpoint);
            state = definition.readState(checkpoint);
        }

        @Override
        public void replay(long sequence, Input record) throws IOException {
            FileLayout.PREVALENCE.expect(record);
            definition.replay(state, sequence, record);
        }
    }
}
