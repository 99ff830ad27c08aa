package dev.readshape.prevalence;

import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The partitions in memory. Those idle longest go to the scratch file to make room; one in use never does. */
final class LoadedPartitions<S> {
    private final Definition<S> definition;
    private final ScratchFile scratch;
    private final int capacity;
    private final Function<String, LockedState.Loader<S>> loaders;

    /** Least recently used first. Its monitor also guards {@link Partition#users}, and is never held for a turn. */
    private final Map<String, Partition> byKey = new LinkedHashMap<>(16, 0.75f, true);

    private final class Partition {
        final String key;
        final LockedState<S> locked;
        int users;
        volatile long savedSequence;

        Partition(String key) {
            this.key = key;
            this.locked = new LockedState<>(loaders.apply(key));
            this.savedSequence = scratch.sequence(key);
        }

        boolean changed() {
            return locked.sequence() > savedSequence;
        }
    }

    LoadedPartitions(
            Definition<S> definition,
            ScratchFile scratch,
            int capacity,
            Function<String, LockedState.Loader<S>> loaders) {
        this.definition = definition;
        this.scratch = scratch;
        this.capacity = capacity;
        this.loaders = loaders;
    }

    <T> T visit(String key, Executor.Step<S, T> step) throws IOException {
        Partition partition = enter(key);
        try {
            return step.run(partition.locked);
        } finally {
            synchronized (byKey) {
                partition.users--;
            }
        }
    }

    /** Brings the scratch file up to every command journalled before this call. */
    void saveAll() throws IOException {
        for (String key : loadedKeys()) {
            Partition partition;
            synchronized (byKey) {
                // Taken in order of use, so this look-up leaves that order as it was.
                partition = byKey.get(key);
            }
            if (partition != null) {
                save(partition);
            }
        }
    }

    /** Every partition that a command has changed. */
    Set<String> keys() {
        Set<String> keys = new HashSet<>();
        synchronized (byKey) {
            byKey.values().stream().filter(Partition::changed).forEach(partition -> keys.add(partition.key));
        }
        keys.addAll(scratch.keys());
        return keys;
    }

    private List<String> loadedKeys() {
        synchronized (byKey) {
            return List.copyOf(byKey.keySet());
        }
    }

    private Partition enter(String key) throws IOException {
        while (true) {
            Partition idle;
            synchronized (byKey) {
                idle = byKey.size() < capacity || byKey.containsKey(key) ? null : longestIdle();
                if (idle == null) {
                    Partition partition = byKey.computeIfAbsent(key, Partition::new);
                    partition.users++;
                    return partition;
                }
                idle.users++;
            }
            evict(idle);
        }
    }

    private @Nullable Partition longestIdle() {
        for (Partition partition : byKey.values()) {
            if (partition.users == 0) {
                return partition;
            }
        }
        return null;
    }

    private void evict(Partition partition) throws IOException {
        try {
            save(partition);
        } finally {
            synchronized (byKey) {
                if (--partition.users == 0 && !partition.changed()) {
                    byKey.remove(partition.key);
                } else {
                    // To the back of the queue, so that a state which cannot be saved does not block the others.
                    byKey.put(partition.key, partition);
                }
            }
        }
    }

    private void save(Partition partition) throws IOException {
        try (LockedState<S>.Turn turn = partition.locked.takeTurn()) {
            if (partition.changed()) {
                Output out = new Output();
                definition.writeState(turn.state(), out);
                scratch.put(partition.key, partition.locked.sequence(), out.buffer, out.position);
                partition.savedSequence = partition.locked.sequence();
            }
        }
    }
}
