package dev.readshape.server.api;

import dev.readshape.engine.QueryShape;
import dev.readshape.plan.value.Key;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Fetches for event streams, which read again whenever anything may have changed. The streams of one call share each
 * fetch, and a pause follows it, so neither writes nor watchers multiply the load on the source. Any thread.
 */
final class ThrottledFetches {
    /** Long enough for the streams that one change wakes to join the same fetch. */
    private static final Executor AFTER_GATHERING =
            CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS, Runnable::run);

    private static final Executor AFTER_PAUSE =
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS, Runnable::run);

    private record Call(QueryShape shape, Key key) {}

    private final Map<Call, Fetch> latest = new ConcurrentHashMap<>();

    private final class Fetch {
        final CompletableFuture<Optional<byte[]>> json;
        final CompletableFuture<?> pause;
        volatile boolean started;

        Fetch(Call call, CompletableFuture<?> turn) {
            json = turn.thenComposeAsync(now -> start(call), AFTER_GATHERING);
            pause = json.handleAsync((found, failure) -> latest.remove(call, this), AFTER_PAUSE);
        }

        private CompletableFuture<Optional<byte[]>> start(Call call) {
            started = true;
            return call.shape().fetch(call.key()).thenApply(QueryShape.Fetched::json);
        }
    }

    /** The answer is from a fetch that starts after this call, so it has every change that the caller has heard of. */
    CompletableFuture<Optional<byte[]>> fetch(QueryShape shape, Key key) {
        return latest.compute(new Call(shape, key), (call, last) -> {
                    if (last == null) {
                        return new Fetch(call, CompletableFuture.completedFuture(true));
                    }
                    return last.started ? new Fetch(call, last.pause) : last;
                })
                .json;
    }
}
