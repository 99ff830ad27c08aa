package dev.readshape.search;

import dev.readshape.engine.Engine;
import dev.readshape.engine.feed.Mirroring;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Decides when an index is current enough to search. A sync does not wait for the index. It only asks it to catch up, and later
 * searches wait for that, so a fresh read of a document never pays for indexing.
 */
final class IndexFreshness {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final CompletableFuture<Boolean> NOW = CompletableFuture.completedFuture(true);

    private final Engine engine;
    private final Mirroring mirroring;
    private final Index index;
    private volatile CompletableFuture<Boolean> lastCatchUp = NOW;

    IndexFreshness(Engine engine, Mirroring mirroring, Index index) {
        this.engine = engine;
        this.mirroring = mirroring;
        this.index = index;
    }

    /** Searches that start after this see every change applied before it. */
    synchronized CompletableFuture<Boolean> catchUp() {
        lastCatchUp = mirroring.caughtUp().thenApply(written -> {
            index.showWrites();
            return written;
        });
        return lastCatchUp;
    }

    /** Completes when a search may go ahead. It fails where the answer would be stale and not marked with its age. */
    CompletableFuture<Boolean> await() {
        CompletableFuture<Boolean> ready = lastCatchUp;
        boolean failing =
                ready.isCompletedExceptionally() || mirroring.problem().isPresent();
        if (!mirroring.isInStep()) {
            // After a restart the index may be behind what it once answered, until the stream has caught up.
            ready = engine.awaitStream().exceptionally(sourceDown -> false).thenCompose(passed -> catchUp());
        } else if (failing) {
            ready = engine.ageMillis().isPresent() ? NOW : catchUp();
        }
        return ready.isDone()
                ? ready
                : ready.copy()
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
