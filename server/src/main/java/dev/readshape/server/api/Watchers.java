package dev.readshape.server.api;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.feed.ChangeSubscription;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Who is watching which keys of shapes of one kind. A shape is subscribed to only while somebody watches it. */
final class Watchers<S> {
    /** Once it has {@code started}, its watcher is run after each change. */
    record Watch(CompletableFuture<Void> started, Runnable end) {}

    /** A query says "anything" for each batch of changes, and every one of its watchers then reads. */
    private static final Duration PAUSE_AFTER_ALL = Duration.ofMillis(50);

    /** Subscribing waits for the engine's writer, so it is kept off the event loops. One thread keeps the order. */
    private final Executor registrar = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("readshape-watchers", true));

    private final Map<S, Audience> audiences = new HashMap<>();
    private final BiFunction<S, ChangeSubscription.Listener, ChangeSubscription> subscriber;

    private static final class Audience implements ChangeSubscription.Listener {
        final Map<Key, Set<Runnable>> byKey = new ConcurrentHashMap<>();

        @Nullable
        ChangeSubscription subscription;

        @Override
        public void changed(Set<Key> keys) {
            keys.forEach(key -> byKey.getOrDefault(key, Set.of()).forEach(Runnable::run));
        }

        @Override
        public void changedAll() {
            changed(byKey.keySet());
            Waits.sleep(PAUSE_AFTER_ALL);
        }

        /** Reading a watched document again costs about as much as finding a few keys in the source. */
        @Override
        public int mostKeys() {
            return 1_000 + 4 * byKey.size();
        }
    }

    Watchers(BiFunction<S, ChangeSubscription.Listener, ChangeSubscription> subscriber) {
        this.subscriber = subscriber;
    }

    /** The watcher must not block. */
    Watch watch(S shape, Key key, Runnable watcher) {
        return new Watch(add(shape, key, watcher), () -> remove(shape, key, watcher));
    }

    private CompletableFuture<Void> add(S shape, Key key, Runnable watcher) {
        return CompletableFuture.runAsync(
                () -> {
                    Audience audience = audiences.computeIfAbsent(shape, absent -> new Audience());
                    audience.byKey
                            .computeIfAbsent(key, absent -> ConcurrentHashMap.newKeySet())
                            .add(watcher);
                    if (audience.subscription == null) {
                        audience.subscription = subscriber.apply(shape, audience);
                    }
                },
                registrar);
    }

    private void remove(S shape, Key key, Runnable watcher) {
        registrar.execute(() -> {
            Audience audience = requireNonNull(audiences.get(shape));
            audience.byKey.computeIfPresent(
                    key, (same, watchers) -> watchers.remove(watcher) && watchers.isEmpty() ? null : watchers);
            if (audience.byKey.isEmpty() && audience.subscription != null) {
                audience.subscription.close();
                audiences.remove(shape);
            }
        });
    }
}
