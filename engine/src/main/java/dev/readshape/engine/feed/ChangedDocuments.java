package dev.readshape.engine.feed;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.follow.SnapshotReads;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.Node;
import dev.readshape.engine.memory.Outbox;
import dev.readshape.engine.view.TableView;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.value.Key;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows changed groups up their shape to the documents that show them. */
final class ChangedDocuments implements AutoCloseable {
    static final int MOST_DOCUMENTS = 500_000;

    private final Layout layout;
    private final SnapshotReads snapshotReads;
    private final int mostKeys;
    private @Nullable SnapshotRead snapshot;

    private ChangedDocuments(Layout layout, SnapshotReads snapshotReads, int mostKeys) {
        this.layout = layout;
        this.snapshotReads = snapshotReads;
        this.mostKeys = mostKeys;
    }

    /**
     * The keys of the documents that may have changed; empty where that could be more than {@code mostKeys}. The source is asked as it
     * is now, which is enough: a row that has moved since brings a change of its own.
     */
    static Optional<Set<Key>> documents(
            Layout layout, SnapshotReads snapshotReads, Outbox.Changes changes, int mostKeys) {
        if (changes.isEverything()) {
            return Optional.empty();
        }
        try (ChangedDocuments changed = new ChangedDocuments(layout, snapshotReads, mostKeys)) {
            return changed.climb(changes.keys());
        }
    }

    @Override
    public void close() {
        if (snapshot != null) {
            snapshot.close();
        }
    }

    private Optional<Set<Key>> climb(Map<Integer, Set<Key>> changed) {
        List<Node> nodes = layout.nodes();
        // For each node, the keys that the nodes below lead to. Where its view has links, they are its far rows'.
        Map<Node, Set<Key>> reached = new HashMap<>();
        for (int i = nodes.size() - 1; ; i--) {
            Node node = nodes.get(i);
            TableView view = node.view();
            Set<Key> below = reached.getOrDefault(node, Set.of());
            Set<Key> keys = union(changed.get(layout.indexOf(view)), view.needsLinks() ? Set.of() : below);
            if (view.needsLinks()) {
                keys = new LinkedHashSet<>(keys);
                for (List<Key> batch :
                        Fetcher.batches(List.copyOf(union(changed.get(layout.indexOf(view.links())), below)))) {
                    if (!view.collectLinkedKeys(snapshot(), batch, mostKeys, keys)) {
                        return Optional.empty();
                    }
                }
            }
            if (node.parent() == null) {
                return view.guardCells() >= 0 && !keys.isEmpty() ? Optional.empty() : Optional.of(keys);
            }
            if (!keys.isEmpty()
                    && !climb(node, keys, reached.computeIfAbsent(node.parent(), absent -> new LinkedHashSet<>()))) {
                return Optional.empty();
            }
        }
    }

    private boolean climb(Node node, Set<Key> keys, Set<Key> above) {
        return node.parentPath()
                .filter(parentPath -> Fetcher.batches(List.copyOf(keys)).stream()
                        .allMatch(batch ->
                                parentPath.climb(this::snapshot, batch, mostKeys, above) && above.size() <= mostKeys))
                .isPresent();
    }

    private static Set<Key> union(@Nullable Set<Key> first, Set<Key> second) {
        if (first == null || second.isEmpty()) {
            return requireNonNullElse(first, second);
        }
        Set<Key> both = new LinkedHashSet<>(first);
        both.addAll(second);
        return both;
    }

    private SnapshotRead snapshot() {
        if (snapshot == null) {
            snapshot = snapshotReads.open(layout);
        }
        return snapshot;
    }
}
