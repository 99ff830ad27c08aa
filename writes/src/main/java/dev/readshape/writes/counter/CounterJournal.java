package dev.readshape.writes.counter;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.prevalence.FolderLockedException;
import dev.readshape.prevalence.JournalFailedException;
import dev.readshape.prevalence.Prevalence;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@link UnflushedIncrements} in their part of a data folder. Any thread may call it. */
final class CounterJournal implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(CounterJournal.class.getName());
    /** A flush holds locks in the source while it waits. */
    private static final Duration SYNC_PATIENCE = Duration.ofSeconds(2);

    private final Prevalence<UnflushedIncrements> prevalence;
    private volatile @Nullable Throwable failure;

    private CounterJournal(Prevalence<UnflushedIncrements> prevalence) {
        this.prevalence = prevalence;
    }

    static Path folder(Path dataFolder) {
        return dataFolder.resolve("counters");
    }

    /** Unlike the shapes, the journal cannot be loaded again, so damage is an error. */
    static CounterJournal open(Path dataFolder, Clock clock) {
        Path folder = folder(dataFolder);
        try {
            return new CounterJournal(
                    Prevalence.open(folder, JournalRecord.definition().withClock(clock)));
        } catch (FolderLockedException e) {
            throw new ReadshapeException(
                    ErrorCode.STORAGE_FAILED, "a server is using " + folder, "stop it, which flushes its counters", e);
        } catch (IOException e) {
            throw new ReadshapeException(
                    ErrorCode.STORAGE_FAILED,
                    "cannot read the counters' journal: " + e.getMessage(),
                    "repair or restore %s; deleting it gives up the increments that were not flushed".formatted(folder),
                    e);
        }
    }

    /** The failure of one of this class's futures, as the user should see it. */
    static ReadshapeException translate(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? requireNonNull(failure.getCause()) : failure;
        if (cause instanceof JournalFailedException journal) {
            return new ReadshapeException(
                    ErrorCode.STORAGE_FAILED,
                    String.valueOf(journal.getMessage()),
                    journal.inDoubt()
                            ? "an increment may still count; only a batch with an idempotency key is safe to send again"
                            : "nothing was changed; try again",
                    journal);
        }
        return cause instanceof TimeoutException
                ? new ReadshapeException(
                        ErrorCode.STORAGE_FAILED, "the counters' journal is slow to sync", "check the disk", cause)
                : ReadshapeException.of(cause);
    }

    /** The query may see what a crash would take back. */
    <T> T look(Function<UnflushedIncrements, T> query) {
        return prevalence.queryUnsynced(query);
    }

    /** Applies the entry at once. The future completes when it would survive a crash. */
    CompletableFuture<Boolean> record(JournalRecord entry) {
        CompletableFuture<Boolean> recorded = prevalence.executeAsync(entry);
        var unused = recorded.whenComplete((done, cause) -> failure = cause);
        return recorded;
    }

    /** Why the last entry was not recorded, if it was not. */
    Optional<ReadshapeException> failure() {
        return Optional.ofNullable(failure).map(CounterJournal::translate);
    }

    /** Completes when all that has been applied would survive a crash. */
    CompletableFuture<Boolean> synced() {
        return prevalence.queryAsync(journal -> true);
    }

    /** Returns once the entry would survive a crash. After a failure it may or may not have been applied. */
    void recordAndSync(JournalRecord entry) {
        try {
            record(entry)
                    .copy()
                    .orTimeout(SYNC_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            throw translate(e);
        }
    }

    @Override
    public void close() {
        try {
            prevalence.close();
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot close the counters' journal: " + e.getMessage());
        }
    }
}
