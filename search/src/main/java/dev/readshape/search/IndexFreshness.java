package dev.readshape.search;

import dev.readshape.engine.Engine;
import dev.readshape.engine.feed.Mirroring;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Decides when an index is current enough to search. A sync does not wait for the index. It leaves a debt, which later
 * searches wait for, so that a fresh read of a document never pays for indexing.
 */
final class IndexFreshness {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final CompletableFuture<Boolean> NOW = CompletableFuture.completedFuture(true);

    private final Engine engine;
    private final Mirroring mirroring;
    private final Index index;
    private volatile CompletableFuture<Boolean> debt = NOW;

    IndexFreshness(Engine engine, Mirroring mirroring, Index index) {
        this.engine = engine;
        this.mirroring = mirroring;
        this.index = index;
    }

    /** Searches that start after this see every change applied before it. */
    synchronized CompletableFuture<Boolean> owe() {
        debt = mirroring.caughtUp().thenApply(written -> {
            index.showWrites();
            return written;
        });
        return debt;
    }

    /** Completes when a search may go ahead. It fails where the answer would be stale and not marked with its age. */
    CompletableFuture<Boolean> await() {
        CompletableFuture<Boolean> owed = debt;
        boolean failing = owed.isCompletedExceptionally() || mirroring.problem().isPresent();
        if (!mirroring.isInStep()) {
            // After a restart the index may be behind what it once answered, until the stream has caught up.
            owed = engine.awaitStream().exceptionally(sourceDown -> false).thenCompose(passed -> owe());
        } else if (failing) {
            owed = engine.ageMillis().isPresent() ? NOW : owe();
        }
        return owed.isDone()
                ? owed
                : owed.copy()
                        .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                        .thenApply(IndexFreshness::require);
    }

    private static boolean require(boolean caughtUp) {
        if (!caughtUp) {
            throw new ReadshapeException(
                    ErrorCode.OVERLOADED, "the search index is still being filled", "try again shortly");
        }
        return true;
    }
}
