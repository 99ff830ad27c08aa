package dev.readshape.engine.memory;

import dev.readshape.engine.store.PackedMap;
import dev.readshape.plan.value.Key;
import java.util.Arrays;
import java.util.List;

/**
 * Touches the memory that some groups lie in, before they are read. A look-up waits first for its slot and then for
 * its record, one view after another; loads that do not depend on each other wait together instead. One thread at a time.
 */
public final class Prefetcher {
    /** About as many loads as a core can have under way. */
    private static final int MOST_AT_ONCE = 32;

    /** So few records are touched whole at once, without waiting to learn their lengths. */
    private static final int FEW = 3;

    /** Past this, the processor sees by itself what comes next. */
    private static final int RECORD_BYTES = 640;

    private final PackedMap[] maps = new PackedMap[MOST_AT_ONCE];
    private final int[] hashes = new int[MOST_AT_ONCE];
    private final long[] addresses = new long[MOST_AT_ONCE];
    private final int[] lengths = new int[MOST_AT_ONCE];
    private int count;
    private boolean allFound;
    /** Keeps the compiler from dropping the loads. */
    long sink;

    /** Touches the groups that lie under these documents' own keys. */
    public void touchGroups(HeldShape shape, List<Key> keys) {
        keys.forEach(key -> addGroups(shape, key));
        run();
    }

    /** Touches the keys' records, and returns whether each seems to have one. */
    boolean touchEach(PackedMap map, List<Key> keys) {
        allFound = true;
        for (Key key : keys) {
            add(map, key);
        }
        run();
        return allFound;
    }

    void addGroups(HeldShape shape, Key key) {
        for (HeldView view : shape.viewsByRootKey) {
            add(view.records(), key);
        }
    }

    void add(PackedMap map, Key key) {
        if (count == MOST_AT_ONCE) {
            run();
        }
        maps[count] = map;
        hashes[count++] = map.hash(key);
    }

    void run() {
        long touched = 0;
        for (int i = 0; i < count; i++) {
            touched += maps[i].touchSlot(hashes[i]);
        }
        for (int i = 0; i < count; i++) {
            addresses[i] = maps[i].guessAddress(hashes[i]);
            allFound &= addresses[i] != PackedMap.ABSENT;
        }
        // A record's first line also waits for the page tables, and gives its length.
        for (int i = 0; i < count; i++) {
            lengths[i] = count > FEW ? Math.min(maps[i].touchStart(addresses[i]), RECORD_BYTES) : RECORD_BYTES;
        }
        for (int i = 0; i < count; i++) {
            touched += maps[i].touch(addresses[i], lengths[i]);
        }
        Arrays.fill(maps, 0, count, null);
        count = 0;
        sink = touched;
    }
}
