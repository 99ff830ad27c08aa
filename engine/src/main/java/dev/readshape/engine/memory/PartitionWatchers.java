package dev.readshape.engine.memory;

import dev.readshape.engine.view.Delta;
import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes to a list's own rows. They get no slot in the {@link ViewStamps}, since a query wants the changes themselves.
 */
public final class PartitionWatchers {
    /** Hears of the changes to one partition or to all, on the writer's thread and under its locks. */
    public interface Watcher {
        /**
         * Takes one partition's deltas.
         *
         * @param received as the stream brought them
         * @param applied their effect on the held group, which differs where deltas go by identity
         */
        void changed(long stamp, List<Delta> received, List<Delta> applied);
    }

    private final Map<Key, List<Watcher>> watchers = new ConcurrentHashMap<>();
    private final List<Watcher> ofAll = new CopyOnWriteArrayList<>();

    /** The partition is null for all of them. Any thread may call this and {@link #unwatch}. */
    public void watch(@Nullable Key partition, Watcher watcher) {
        if (partition == null) {
            ofAll.add(watcher);
            return;
        }
        watchers.merge(
                partition,
                List.of(watcher),
                (known, added) -> Stream.concat(known.stream(), added.stream()).toList());
    }

    public void unwatch(@Nullable Key partition, Watcher watcher) {
        if (partition == null) {
            ofAll.remove(watcher);
            return;
        }
        watchers.computeIfPresent(partition, (same, known) -> {
            List<Watcher> others =
                    known.stream().filter(each -> !each.equals(watcher)).toList();
            return others.isEmpty() ? null : others;
        });
    }

    void tell(long stamp, Key partition, List<Delta> received, List<Delta> applied) {
        for (Watcher watcher : watchers.getOrDefault(partition, List.of())) {
            watcher.changed(stamp, received, applied);
        }
        for (Watcher watcher : ofAll) {
            watcher.changed(stamp, received, applied);
        }
    }
}
