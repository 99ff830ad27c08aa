package dev.readshape.server;

import dev.readshape.engine.Engine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * One event loop's reads that need the source. Handing a read to another thread and back takes as long as a short query. So once
 * every client that was ready has been read, the loop itself waits briefly for a read that is alone, and for the one look at the
 * source that all of its {@code fresh} reads share.
 */
final class SourceWaits {
    private record Fetch<T>(
            Supplier<Optional<T>> briefly, Supplier<CompletableFuture<T>> patiently, CompletableFuture<T> answer) {
        boolean tryBriefly() {
            Optional<T> found = briefly.get();
            found.ifPresent(answer::complete);
            return found.isPresent();
        }
    }

    private final List<Fetch<?>> fetches = new ArrayList<>();
    private final Map<Engine, CompletableFuture<Boolean>> syncs = new HashMap<>();
    private final AtomicInteger handedOver = new AtomicInteger();

    /** The first way gives nothing where a brief wait is too little. */
    <T> CompletableFuture<T> fetch(
            Executor loop, Supplier<Optional<T>> briefly, Supplier<CompletableFuture<T>> patiently) {
        if (fetches.isEmpty()) {
            loop.execute(this::startFetches);
        }
        Fetch<T> fetch = new Fetch<>(briefly, patiently, new CompletableFuture<>());
        fetches.add(fetch);
        return fetch.answer();
    }

    /** As {@link Engine#syncShapes()}. */
    CompletableFuture<Boolean> sync(Executor loop, Engine engine) {
        CompletableFuture<Boolean> known = syncs.get(engine);
        if (known != null) {
            return known;
        }
        CompletableFuture<Boolean> synced = CompletableFuture.completedFuture(engine)
                .thenComposeAsync(
                        same -> {
                            syncs.remove(engine);
                            return engine.syncShapesBriefly()
                                    ? CompletableFuture.completedFuture(true)
                                    : engine.syncShapes();
                        },
                        loop);
        syncs.put(engine, synced);
        return synced;
    }

    private void startFetches() {
        List<Fetch<?>> waiting = List.copyOf(fetches);
        fetches.clear();
        boolean isAlone = waiting.size() == 1 && handedOver.get() == 0;
        waiting.forEach(fetch -> start(fetch, isAlone));
    }

    private <T> void start(Fetch<T> fetch, boolean isAlone) {
        try {
            if (!isAlone || !fetch.tryBriefly()) {
                CompletableFuture<T> answer = fetch.patiently().get();
                handedOver.incrementAndGet();
                var unused = answer.whenComplete((found, failure) -> {
                    handedOver.decrementAndGet();
                    if (failure == null) {
                        fetch.answer().complete(found);
                    } else {
                        fetch.answer().completeExceptionally(failure);
                    }
                });
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            fetch.answer().completeExceptionally(e);
        }
    }
}
