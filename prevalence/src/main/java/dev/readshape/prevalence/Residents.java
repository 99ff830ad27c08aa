package dev.readshape.prevalence;

import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The partitions in memory. Those idle longest go to the shelf to make room; one in use never does. */
final class Residents<S> {
    private final Definition<S> definition;
    private final Shelf shelf;
    private final int capacity;
    private final Function<String, Cell.Loader<S>> loaders;

    /** Least recently used first. Its monitor also guards {@link Resident#users}, and is never held for a turn. */
    private final Map<String, Resident> byKey = new LinkedHashMap<>(16, 0.75f, true);

    private final class Resident {
        final String key;
        final Cell<S> cell;
        int users;
        volatile long shelvedSequence;

        Resident(String key) {
            this.key = key;
            this.cell = new Cell<>(loaders.apply(key));
            this.shelvedSequence = shelf.sequence(key);
        }

        boolean changed() {
            return cell.sequence() > shelvedSequence;
        }
    }

    Residents(Definition<S> definition, Shelf shelf, int capacity, Function<String, Cell.Loader<S>> loaders) {
        this.definition = definition;
        this.shelf = shelf;
        this.capacity = capacity;
        this.loaders = loaders;
    }

    <T> T visit(String key, Executor.Step<S, T> step) throws IOException {
        Resident resident = enter(key);
        try {
            return step.run(resident.cell);
        } finally {
            synchronized (byKey) {
                resident.users--;
            }
        }
    }

    /** Brings the shelf up to every command journalled before this call. */
    void shelveAll() throws IOException {
        for (String key : residentKeys()) {
            Resident resident;
            synchronized (byKey) {
                // Taken in order of use, so this look-up leaves that order as it was.
                resident = byKey.get(key);
            }
            if (resident != null) {
                shelve(resident);
            }
        }
    }

    /** Every partition that a command has changed. */
    Set<String> keys() {
        Set<String> keys = new HashSet<>();
        synchronized (byKey) {
            byKey.values().stream().filter(Resident::changed).forEach(resident -> keys.add(resident.key));
        }
        keys.addAll(shelf.keys());
        return keys;
    }

    private List<String> residentKeys() {
        synchronized (byKey) {
            return List.copyOf(byKey.keySet());
        }
    }

    private Resident enter(String key) throws IOException {
        while (true) {
            Resident idle;
            synchronized (byKey) {
                idle = byKey.size() < capacity || byKey.containsKey(key) ? null : longestIdle();
                if (idle == null) {
                    Resident resident = byKey.computeIfAbsent(key, Resident::new);
                    resident.users++;
                    return resident;
                }
                idle.users++;
            }
            putAway(idle);
        }
    }

    private @Nullable Resident longestIdle() {
        for (Resident resident : byKey.values()) {
            if (resident.users == 0) {
                return resident;
            }
        }
        return null;
    }

    private void putAway(Resident resident) throws IOException {
        try {
            shelve(resident);
        } finally {
            synchronized (byKey) {
                if (--resident.users == 0 && !resident.changed()) {
                    byKey.remove(resident.key);
                } else {
                    // To the back of the queue, so that a state which cannot be shelved does not block the others.
                    byKey.put(resident.key, resident);
                }
            }
        }
    }

    private void shelve(Resident resident) throws IOException {
        try (Cell<S>.Turn turn = resident.cell.takeTurn()) {
            if (resident.changed()) {
                Output out = new Output();
                definition.writeState(turn.state(), out);
                shelf.put(resident.key, resident.cell.sequence(), out.buffer, out.position);
                resident.shelvedSequence = resident.cell.sequence();
            }
        }
    }
}
