package dev.readshape.engine.store;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A map from bytes to bytes, as a log of records under a {@link SlotIndex}. A write appends a record and marks the old
 * one dead. A sweep takes records off the head, dropping the dead and appending the live again; that one pass both
 * compacts and evicts.
 *
 * <pre>
 * | length * 2 + dead: int | key length: 1 byte, or 255 and an int | key | value | padding to 4 bytes |
 * </pre>
 *
 * <p>There is one writer. {@link #copy} may race with it, and then returns anything or throws; the caller finds that
 * out by other means and tries again.
 */
public final class PackedMap {
    public static final int ABSENT = -1;
    /** The cursor with which a {@linkplain #scan scan} ends. It starts from zero. */
    public static final int SCANNED = 1 << SlotIndex.HASH_BITS;

    private static final int HEADER_BYTES = Integer.BYTES;
    private static final int LONG_KEY = 255;

    /** A sweep starts once this share of the log is dead. */
    private static final int DEAD_SHARE = 8;
    /** Bytes swept for each byte that dies, which bounds a write's cost and still outruns the garbage. */
    private static final int SWEEP_RATE = 6;

    /** A scan meets records in no order of their own, so it waits for the memory of many at once. */
    private static final int SCAN_AHEAD = 32;

    private static final int SCAN_AHEAD_BYTES = 128;

    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final PagedLog log;
    private final SlotIndex index;
    private final long seed = ThreadLocalRandom.current().nextLong();
    private final Buffer scratch = new Buffer();
    private long deadBytes;
    private int largestRecord;
    /** Records that died since an image was taken. Null while there is no image. */
    private LongStream.@Nullable Builder dying;

    private boolean closed;

    /** Keeps the compiler from dropping the loads. */
    long touched;

    public PackedMap(PagePool pool) {
        log = new PagedLog(pool);
        index = new SlotIndex(pool);
    }

    public int size() {
        return index.size();
    }

    public long bytes() {
        return log.tail() - log.head() + index.bytes();
    }

    public int hash(Key key) {
        return hash(key.bytes(), 0, key.bytes().length);
    }

    public int hash(byte[] key, int from, int to) {
        return SlotIndex.shorten(Key.hash(key, from, to, seed));
    }

    /**
     * Looks up the key that lies in the buffer, and appends what it finds.
     *
     * @return where the value starts, running to the buffer's end; or {@link #ABSENT}
     */
    public int copy(int hash, Buffer buffer, int keyFrom, int keyTo) {
        int start = buffer.length();
        return find(hash, buffer, keyFrom, keyTo) == ABSENT
                ? ABSENT
                : keyStart(buffer.array(), start) + keyTo - keyFrom;
    }

    /** Brings a hash's slot into the cache. It is safe beside a writer, and the result means nothing. */
    public long touchSlot(int hash) {
        Slots slots = index.slots();
        return slots.get(SlotIndex.home(hash, slots));
    }

    /** Where a hash's record may lie, or {@link #ABSENT}, for the next two methods. It is safe beside a writer. */
    public long guessAddress(int hash) {
        long slot = index.firstWith(hash);
        return slot == SlotIndex.EMPTY ? ABSENT : SlotIndex.address(slot);
    }

    /** Brings the start of a record into the cache, and returns about how long it is. */
    public int touchStart(long address) {
        return address == ABSENT ? 0 : HEADER_BYTES + Math.min(largestRecord, log.peekInt(address) >>> 1);
    }

    /** The same for more of it. The result means nothing. */
    public int touch(long address, int mostBytes) {
        return address == ABSENT ? 0 : log.touch(address, Math.min(HEADER_BYTES + largestRecord, mostBytes));
    }

    /** A guess, which is safe beside a writer. */
    public boolean mayContain(int hash) {
        return guessAddress(hash) != ABSENT;
    }

    public byte @Nullable [] get(Key key) {
        int length = key.bytes().length;
        int value = copy(hash(key), scratch.clear().put(key.bytes()), 0, length);
        return value == ABSENT ? null : scratch.toArray(value);
    }

    public void put(Key key, byte[] value) {
        int keyLength = key.bytes().length;
        int hash = hash(key);
        int found = find(hash, scratch.clear().put(key.bytes()), 0, keyLength);
        scratch.clear().put(Math.min(keyLength, LONG_KEY));
        if (keyLength >= LONG_KEY) {
            int at = scratch.extend(Integer.BYTES);
            INTS.set(scratch.array(), at, keyLength);
        }
        scratch.put(key.bytes()).put(value);
        if (found == ABSENT) {
            index.add(SlotIndex.slot(hash, append()));
            return;
        }
        long old = SlotIndex.address(index.slots().get(found));
        if (dying == null && stride(log.getInt(old)) == stride(scratch.length() << 1)) {
            writeRecord(old);
        } else {
            index.slots().set(found, SlotIndex.slot(hash, append()));
            retire(old);
        }
    }

    public void remove(Key key) {
        int length = key.bytes().length;
        int found = find(hash(key), scratch.clear().put(key.bytes()), 0, length);
        if (found != ABSENT) {
            long old = SlotIndex.address(index.slots().get(found));
            index.remove(found);
            retire(old);
        }
    }

    /** Visits about {@code count} entries and returns the next cursor. The visitor must not change the map. */
    public int scan(int cursor, int count, BiConsumer<Key, byte[]> visitor) {
        int end = (int) Math.min(SCANNED, cursor + 1 + (long) SCANNED * count / Math.max(1, size()));
        LongStream.Builder found = LongStream.builder();
        index.forEach(cursor, end, slot -> found.add(SlotIndex.address(slot)));
        long[] addresses = found.build().toArray();
        Buffer record = new Buffer();
        for (int i = 0; i < addresses.length; i++) {
            for (int ahead = i; i % SCAN_AHEAD == 0 && ahead < Math.min(addresses.length, i + SCAN_AHEAD); ahead++) {
                touched += touch(addresses[ahead], SCAN_AHEAD_BYTES);
            }
            read(addresses[i], record.clear());
            int keyEnd = keyEnd(record.array(), 0);
            visitor.accept(
                    new Key(Arrays.copyOfRange(record.array(), keyStart(record.array(), 0), keyEnd)),
                    record.toArray(keyEnd));
        }
        return end;
    }

    /** Whether {@link #sweep} can do anything: the log is not empty, and no image is open. */
    public boolean canSweep() {
        return dying == null && log.head() < log.tail();
    }

    /** Takes at least this many bytes off the head, keeping the live records whose hashes pass the test. */
    public void sweep(long bytes, IntPredicate keep) {
        long end = Math.min(log.tail(), log.head() + bytes);
        while (canSweep() && log.head() < end) {
            long address = log.head();
            int header = log.getInt(address);
            if (isDead(header)) {
                log.dropBefore(address + stride(header));
                deadBytes -= stride(header);
                continue;
            }
            int hash = readAndHash(address);
            int slot = index.indexOf(SlotIndex.slot(hash, address));
            log.dropBefore(address + stride(header));
            if (keep.test(hash)) {
                index.slots().set(slot, SlotIndex.slot(hash, append()));
            } else {
                index.remove(slot);
            }
        }
    }

    /** Gives the pages back, once no image needs them. */
    public void close() {
        closed = true;
        index.clear();
        if (dying == null) {
            log.clear();
        }
    }

    /** Freezes the present contents, without copying them. There can be one image at a time. */
    public Image image() {
        dying = LongStream.builder();
        return new Image(log.slices(), size());
    }

    /** The map as it was. Any thread may write it out, while the writer carries on. */
    public final class Image {
        private final List<ByteBuffer> slices;
        private final int entries;

        private Image(List<ByteBuffer> slices, int entries) {
            this.slices = slices;
            this.entries = entries;
        }

        public void writeTo(Output out) {
            out.writeInt(entries);
            out.writeLong(slices.stream().mapToLong(ByteBuffer::remaining).sum());
            slices.forEach(out::write);
        }

        /** Writer only. */
        public void release() {
            LongStream died = requireNonNull(dying).build();
            dying = null;
            died.forEach(PackedMap.this::markDead);
            if (closed) {
                close();
            }
        }
    }

    /** Passes over an image that is not wanted. */
    public static void skip(Input in) throws IOException {
        in.readInt();
        in.skipNBytes(in.readLong());
    }

    /** Fills an empty map from an image. */
    public void readFrom(Input in) throws IOException {
        int entries = in.readInt();
        log.readFrom(in, in.readLong());
        index.reserve((int) Math.min(entries, (log.tail() - log.head()) / HEADER_BYTES));
        SlotIndex.Filler filler = index.new Filler();
        for (long address = log.head(); address < log.tail(); ) {
            int header = log.getInt(address);
            if (header >>> 1 > log.tail() - address - HEADER_BYTES) {
                throw new IOException("a record runs past the end of its map");
            }
            if (isDead(header)) {
                deadBytes += stride(header);
            } else {
                largestRecord = Math.max(largestRecord, header >>> 1);
                filler.add(SlotIndex.slot(readAndHash(address), address));
            }
            address += stride(header);
        }
        filler.flush();
    }

    /** The index of the key's slot, with its record appended to the buffer. */
    private int find(int hash, Buffer buffer, int keyFrom, int keyTo) {
        Slots slots = index.slots();
        int start = buffer.length();
        for (int at = SlotIndex.home(hash, slots), left = slots.length; left > 0; at = slots.next(at), left--) {
            long slot = slots.get(at);
            if (slot == SlotIndex.EMPTY) {
                break;
            }
            if (SlotIndex.hash(slot) == hash) {
                read(SlotIndex.address(slot), buffer);
                byte[] bytes = buffer.array();
                if (Arrays.equals(bytes, keyFrom, keyTo, bytes, keyStart(bytes, start), keyEnd(bytes, start))) {
                    return at;
                }
                buffer.truncate(start);
            }
        }
        return ABSENT;
    }

    private void read(long address, Buffer into) {
        // A racing reader can take any bytes for a header, and must not allocate what they say.
        int length = Math.min(log.getInt(address) >>> 1, largestRecord);
        int at = into.extend(length);
        log.read(address + HEADER_BYTES, into.array(), at, length);
    }

    private int readAndHash(long address) {
        read(address, scratch.clear());
        return hash(scratch.array(), keyStart(scratch.array(), 0), keyEnd(scratch.array(), 0));
    }

    private long append() {
        long address = log.extend(stride(scratch.length() << 1));
        writeRecord(address);
        return address;
    }

    private void writeRecord(long address) {
        largestRecord = Math.max(largestRecord, scratch.length());
        log.putInt(address, scratch.length() << 1);
        log.write(address + HEADER_BYTES, scratch.array(), 0, scratch.length());
    }

    private void retire(long address) {
        if (dying != null) {
            dying.add(address);
            return;
        }
        int freed = markDead(address);
        if (deadBytes * DEAD_SHARE > log.tail() - log.head()) {
            sweep((long) freed * SWEEP_RATE, hash -> true);
        }
    }

    private int markDead(long address) {
        int header = log.getInt(address);
        log.putInt(address, header | 1);
        deadBytes += stride(header);
        return stride(header);
    }

    private static boolean isDead(int header) {
        return (header & 1) != 0;
    }

    private static int stride(int header) {
        return HEADER_BYTES + ((header >>> 1) + 3 & ~3);
    }

    private static int keyStart(byte[] record, int at) {
        return at + 1 + ((record[at] & 0xFF) == LONG_KEY ? Integer.BYTES : 0);
    }

    private static int keyEnd(byte[] record, int at) {
        int length = record[at] & 0xFF;
        return keyStart(record, at) + (length == LONG_KEY ? (int) INTS.get(record, at + 1) : length);
    }
}
