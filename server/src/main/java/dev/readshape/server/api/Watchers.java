package dev.readshape.server.api;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.feed.ChangeSubscription;
import dev.readshape.plan.value.Key;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Who is watching which documents. A shape is subscribed to only while somebody watches it. */
final class Watchers {
    /** Subscribing waits for the engine's writer, so it is kept off the event loops. One thread keeps the order. */
    private final Executor registrar = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("readshape-watchers", true));

    private final Map<DocumentShape, Audience> audiences = new HashMap<>();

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
        }

        /** Reading a watched document again costs about as much as finding a few keys in the source. */
        @Override
        public int mostKeys() {
            return 1_000 + 4 * byKey.size();
        }
    }

    /** Once this completes, the watcher is run after each change to the document. It must not block. */
    CompletableFuture<Void> add(DocumentShape documents, Key key, Runnable watcher) {
        return CompletableFuture.runAsync(
                () -> {
                    Audience audience = audiences.computeIfAbsent(documents, absent -> new Audience());
                    audience.byKey
                            .computeIfAbsent(key, absent -> ConcurrentHashMap.newKeySet())
                            .add(watcher);
                    if (audience.subscription == null) {
                        audience.subscription = documents.subscribe(audience);
                    }
                },
                registrar);
    }

    void remove(DocumentShape documents, Key key, Runnable watcher) {
        registrar.execute(() -> {
            Audience audience = requireNonNull(audiences.get(documents));
            audience.byKey.computeIfPresent(
                    key, (same, watchers) -> watchers.remove(watcher) && watchers.isEmpty() ? null : watchers);
            if (audience.byKey.isEmpty() && audience.subscription != null) {
                audience.subscription.close();
                audiences.remove(documents);
            }
        });
    }
}
