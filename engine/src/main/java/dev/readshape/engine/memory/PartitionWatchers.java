package dev.readshape.engine.memory;

import dev.readshape.engine.view.Delta;
import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Changes to a list's own rows. They get no slot in the {@link ViewStamps}, since a query wants the changes themselves.
 */
public final class PartitionWatchers {
    /** Hears of the changes to one partition, on the writer's thread and under its locks. */
    public interface Watcher {
        void changed(long stamp, List<Delta> deltas);
    }

    private final Map<Key, List<Watcher>> watchers = new ConcurrentHashMap<>();

    /** Any thread may call this and {@link #unwatch}. */
    public void watch(Key partition, Watcher watcher) {
        watchers.merge(
                partition,
                List.of(watcher),
                (known, added) -> Stream.concat(known.stream(), added.stream()).toList());
    }

    public void unwatch(Key partition, Watcher watcher) {
        watchers.computeIfPresent(partition, (same, known) -> {
            List<Watcher> others =
                    known.stream().filter(each -> !each.equals(watcher)).toList();
            return others.isEmpty() ? null : others;
        });
    }

    void tell(long stamp, ViewChanges changes) {
        changes.groups.forEach((partition, deltas) -> {
            for (Watcher watcher : watchers.getOrDefault(partition, List.of())) {
                watcher.changed(stamp, deltas);
            }
        });
    }
}
