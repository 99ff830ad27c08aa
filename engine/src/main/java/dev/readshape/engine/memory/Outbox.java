package dev.readshape.engine.memory;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The groups of a shape that have changed since one listener last caught up. Repeated changes collapse, and too many
 * become "everything". Checkpoints hold it and a replay refills it, so no change is forgotten before the listener has
 * made it durable. It needs the writers' lock.
 */
public final class Outbox {
    private static final int MOST_KEYS = 200_000;

    /**
     * Changed keys by their view's place in the layout, oldest first, which is about how their groups lie in memory. For a view of links, they are
     * keys of far rows that have yet to be traced.
     */
    public static final class Changes {
        private final Map<Integer, Set<Key>> keys = new HashMap<>();
        private int size;
        private boolean everything;

        public Map<Integer, Set<Key>> keys() {
            return keys;
        }

        public boolean isEverything() {
            return everything;
        }

        public boolean isEmpty() {
            return size == 0 && !everything;
        }

        private void add(int view, Collection<Key> changed) {
            if (!everything && !changed.isEmpty()) {
                Set<Key> ofView = keys.computeIfAbsent(view, absent -> new LinkedHashSet<>());
                changed.forEach(key -> size += ofView.add(key) ? 1 : 0);
            }
            if (size > MOST_KEYS) {
                addEverything();
            }
        }

        private void addAll(Changes other) {
            other.keys.forEach(this::add);
            if (other.everything) {
                addEverything();
            }
        }

        private void addEverything() {
            everything = true;
            keys.clear();
            size = 0;
        }
    }

    private Changes waiting = new Changes();
    private Changes taken = new Changes();
    private Instant expiredUpTo = Instant.EPOCH;
    private @Nullable Runnable listener;

    Outbox() {}

    /** The listener must not block. Null says that it has gone. */
    public void listen(@Nullable Runnable onChange) {
        listener = onChange;
    }

    public int size() {
        return waiting.size;
    }

    /** Hands over what is waiting, and remembers it until {@link #settle} or {@link #giveBack}. */
    public Changes take() {
        Changes changes = waiting;
        waiting = new Changes();
        taken.addAll(changes);
        return changes;
    }

    /** How much has been taken and not settled. */
    public int takenSize() {
        return taken.everything ? Integer.MAX_VALUE : taken.size;
    }

    /** Forgets what has been taken. */
    public void settle() {
        taken = new Changes();
    }

    public void giveBack() {
        waiting.addAll(taken);
        settle();
    }

    public void addEverything() {
        waiting.addEverything();
    }

    /** The cutoff of {@code keep} up to which expired documents have been added. */
    public Instant expiredUpTo() {
        return expiredUpTo;
    }

    public void addExpired(Collection<Key> documents, Instant upTo) {
        waiting.add(0, documents);
        expiredUpTo = upTo;
    }

    boolean isListenedTo() {
        return listener != null;
    }

    void record(ViewSet layout, ViewChanges changes) {
        View view = changes.view();
        if (!layout.isShown(view)) {
            return;
        }
        if (changes.reset) {
            waiting.addEverything();
        }
        waiting.add(
                layout.indexOf(view),
                changes.groups.entrySet().stream()
                        .filter(group -> layout.isConcernedBy(view, group.getValue()))
                        .map(Map.Entry::getKey)
                        .toList());
        if (!changes.untraced.isEmpty()) {
            waiting.add(layout.indexOf(((TableView) view).links()), changes.untraced);
        }
        wakeListener();
    }

    void wakeListener() {
        if (listener != null) {
            listener.run();
        }
    }

    void writeTo(Output out) {
        Changes all = new Changes();
        all.addAll(waiting);
        all.addAll(taken);
        out.writeLong(expiredUpTo.toEpochMilli());
        out.writeBoolean(all.everything);
        out.writeInt(all.keys.size());
        all.keys.forEach((view, keys) -> {
            out.writeInt(view);
            KeyCodec.writeAll(keys, out);
        });
    }

    void readFrom(Input in) throws IOException {
        expiredUpTo = Instant.ofEpochMilli(in.readLong());
        waiting.everything = in.readBoolean();
        for (int views = in.readInt(); views > 0; views--) {
            int view = in.readInt();
            List<Key> keys = new ArrayList<>();
            KeyCodec.readAll(in, keys);
            waiting.add(view, keys);
        }
    }
}
