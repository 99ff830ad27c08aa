package dev.readshape.engine.memory;

import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A fetch whose groups are to be installed. It records a shape's changes from before the fetch's snapshot is taken,
 * so that those which the snapshot did not see can be applied afterwards.
 *
 * <p>The result is exact if the snapshot sees every transaction applied before the pending fill was opened, and the stream
 * has since passed every one that it sees.
 */
public final class PendingFill implements AutoCloseable {
    private static final long MOST_WEIGHT_BYTES = 2L * Transaction.MOST_WEIGHT_BYTES;

    private final HeldShape shape;
    private final List<ViewChanges> log = new ArrayList<>();
    private long weightBytes;

    PendingFill(HeldShape shape) {
        this.shape = shape;
    }

    void record(ViewChanges changes) {
        weightBytes += changes.weightBytes + Transaction.CHANGE_OVERHEAD_BYTES;
        if (weightBytes > MOST_WEIGHT_BYTES) {
            log.clear();
        } else {
            log.add(changes);
        }
    }

    /** Brings fetched groups up to the present, and drops those for which it cannot. Needs the writers' lock. */
    public void catchUp(FetchedGroups fetched) {
        if (weightBytes > MOST_WEIGHT_BYTES || shape.isRetired() || shape.memory.isHiding()) {
            shape.viewSet().views().forEach(view -> fetched.of(view).clear());
        }
        for (ViewChanges changes : log) {
            View view = changes.view();
            Map<Key, byte[]> groups = fetched.of(view);
            if (changes.reset) {
                groups.clear();
            } else if (view.guardCells() >= 0) {
                groups.keySet()
                        .removeIf(key -> !unseen(changes, key.prefix(view.guardCells()), fetched)
                                .isEmpty());
            } else {
                for (Key key : changes.groups.keySet()) {
                    groups.computeIfPresent(key, (same, group) -> advance(view, group, unseen(changes, key, fetched)));
                }
            }
        }
        log.clear();
    }

    @Override
    public void close() {
        shape.closePendingFill(this);
    }

    private static byte[] advance(View view, byte[] group, List<Delta> deltas) {
        if (deltas.isEmpty()) {
            return group;
        }
        return Group.hasRows(group[0]) ? view.apply(group, deltas) : Group.of(Group.STALE);
    }

    private static List<Delta> unseen(ViewChanges changes, Key key, FetchedGroups fetched) {
        return changes.groups.getOrDefault(key, List.of()).stream()
                .filter(delta -> !delta.isSeenBy(fetched.snapshot()))
                .toList();
    }
}
