package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The encoded states of partitions, in a scratch file. It is never synced and has no name, since checkpoint and journal
 * can fill it again; so evicting a partition costs one buffered write.
 */
final class ScratchFile implements Closeable {
    /** A name that is the ledger's, so no user's, and that no checkpoint has. */
    private static final String NAME = FileKind.CHECKPOINT.draftName(0);

    private static final int SMALLEST_SLOT_BYTES = 64;

    private final Disk disk;
    private final Map<String, Slot> slots = new HashMap<>();
    private final Map<Integer, Deque<Long>> freeBySize = new HashMap<>();
    private Disk.@Nullable File file;
    private long end;
    private boolean closed;

    private record Slot(long position, int length, int checksum, long sequence) {}

    ScratchFile(Disk disk) {
        this.disk = disk;
    }

    synchronized List<String> keys() {
        return List.copyOf(slots.keySet());
    }

    /** The last record that the saved state reflects, or zero. */
    synchronized long sequence(String key) {
        Slot slot = slots.get(key);
        return slot == null ? 0 : slot.sequence;
    }

    synchronized LockedState.@Nullable Version<byte[]> get(String key) throws IOException {
        Slot slot = slots.get(key);
        if (slot == null) {
            return null;
        }
        byte[] bytes = new byte[slot.length];
        file().read(slot.position, bytes, 0, bytes.length);
        if (Bytes.checksum(bytes, 0, bytes.length) != slot.checksum) {
            throw new IOException(
                    "The disk lost scratch data in " + disk.path("") + ". Reopen the folder to rebuild it.");
        }
        return new LockedState.Version<>(bytes, slot.sequence);
    }

    /** If this throws, the earlier state is still there. */
    synchronized void put(String key, long sequence, byte[] bytes, int length) throws IOException {
        Deque<Long> free = freeSlots(length);
        if (free.isEmpty()) {
            free.push(end);
            end += slotBytes(length);
        }
        file().write(free.element(), bytes, 0, length);
        Slot old = slots.put(key, new Slot(free.pop(), length, Bytes.checksum(bytes, 0, length), sequence));
        if (old != null) {
            freeSlots(old.length).push(old.position);
        }
    }

    private Deque<Long> freeSlots(int length) {
        return freeBySize.computeIfAbsent(slotBytes(length), size -> new ArrayDeque<>());
    }

    private static int slotBytes(int length) {
        return Integer.highestOneBit(Math.max(length, SMALLEST_SLOT_BYTES) - 1) << 1;
    }

    private Disk.File file() throws IOException {
        if (closed) {
            throw new IllegalStateException(disk.path("") + " is closed");
        }
        if (file == null) {
            file = disk.create(NAME);
            disk.delete(NAME);
        }
        return file;
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        if (file != null) {
            file.close();
        }
    }
}
