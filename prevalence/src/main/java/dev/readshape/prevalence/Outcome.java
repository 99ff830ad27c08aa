package dev.readshape.prevalence;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a command or query came to. It may be told once the journal has synced {@code sequence}, the last it saw. */
sealed interface Outcome<R extends @Nullable Object> {
    CompletableFuture<R> whenSynced(Journal journal);

    /** The same outcome, to be told at once. */
    Outcome<R> regardlessOfSync();

    record Returned<R extends @Nullable Object>(long sequence, R result) implements Outcome<R> {
        @Override
        public CompletableFuture<R> whenSynced(Journal journal) {
            return journal.whenSynced(sequence, result);
        }

        @Override
        public Outcome<R> regardlessOfSync() {
            return new Returned<>(0, result);
        }
    }

    /** A refusal waits too: "that name is taken" tells of state that a crash could take back. */
    record Threw<R extends @Nullable Object>(long sequence, Throwable failure) implements Outcome<R> {
        @Override
        public CompletableFuture<R> whenSynced(Journal journal) {
            return journal.whenSynced(sequence, failure).thenCompose(CompletableFuture::failedFuture);
        }

        @Override
        public Outcome<R> regardlessOfSync() {
            return new Threw<>(0, failure);
        }
    }
}
