package dev.readshape.engine.feed;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.MemoryReader;
import dev.readshape.engine.memory.Prefetcher;
import dev.readshape.engine.view.RowsView;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads documents for a {@link Mirror}, from memory where they are held, without making any of the others so. */
final class MirrorReader {
    private static final int BATCH_KEYS = 1000;
    private static final int PREFETCHED_KEYS = 64;
    private static final int BATCH_BYTES = 4 << 20;

    private final HeldShape shape;
    private final Layout layout;
    private final Fetcher fetcher;
    private final Consumer<ReadshapeException> onUnreadable;
    private final Prefetcher prefetcher = new Prefetcher();
    private final Buffer json = new Buffer();

    MirrorReader(HeldShape shape, Fetcher fetcher, Consumer<ReadshapeException> onUnreadable) {
        this.shape = shape;
        this.layout = shape.layout();
        this.fetcher = fetcher;
        this.onUnreadable = onUnreadable;
    }

    /** Hands over an update for each key, in batches. A document that cannot be computed counts as absent. */
    void read(Collection<Key> keys, Consumer<List<Mirror.Update>> batches) {
        List<Mirror.Update> batch = new ArrayList<>();
        List<Key> notHeld = new ArrayList<>();
        long bytes = 0;
        List<Key> ordered = List.copyOf(keys);
        for (int i = 0; i < ordered.size(); i++) {
            if (i % PREFETCHED_KEYS == 0) {
                prefetcher.touchGroups(shape, ordered.subList(i, Math.min(ordered.size(), i + PREFETCHED_KEYS)));
            }
            Key key = ordered.get(i);
            fromMemory(key).ifPresentOrElse(batch::add, () -> notHeld.add(key));
            bytes += json.length();
            if (batch.size() == BATCH_KEYS || bytes > BATCH_BYTES) {
                batches.accept(List.copyOf(batch));
                batch.clear();
                bytes = 0;
            }
        }
        if (!batch.isEmpty()) {
            batches.accept(batch);
        }
        for (List<Key> some : Fetcher.batches(notHeld)) {
            Fetcher.isolate(some, fewer -> batches.accept(fromSource(fewer)), (key, failure) -> {
                onUnreadable.accept(failure);
                batches.accept(List.of(new Mirror.Update(key, Optional.empty())));
            });
        }
    }

    private Optional<Mirror.Update> fromMemory(Key key) {
        json.clear();
        try {
            Layout.Outcome outcome = MemoryReader.read(shape, json, (cursor, groups) -> {
                Layout.Outcome written = layout.write(cursor, groups, key, null, json);
                return written == Layout.Outcome.FOUND && !layout.keepsLastWritten(cursor)
                        ? Layout.Outcome.ABSENT
                        : written;
            });
            return outcome == Layout.Outcome.NOT_HELD
                    ? Optional.empty()
                    : Optional.of(new Mirror.Update(
                            key, outcome == Layout.Outcome.FOUND ? Optional.of(json.toArray()) : Optional.empty()));
        } catch (TooLargeException e) {
            return Optional.empty();
        }
    }

    private List<Mirror.Update> fromSource(List<Key> keys) {
        Fetcher.Documents documents = fetcher.documentsOfAnyViews(layout, keys, null);
        fetcher.awaitStream();
        RowsView root = documents.layout().root();
        Map<Key, byte[]> roots = documents.groups().of(root);
        return keys.stream()
                .map(key -> new Mirror.Update(
                        key,
                        Optional.ofNullable(documents.json().get(key))
                                .filter(found -> root.keepsAll(requireNonNull(roots.get(key))))))
                .toList();
    }
}
