package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A disk in memory that keeps only what was synced. When the power fails, each unsynced sector, truncation and
 * directory change survives or not by the seed, whatever its order. A failed sync forgets the writes that it covered
 * while reads still show them, as Linux does.
 */
final class SimulatedDisk implements Disk {
    private static final int SECTOR_BYTES = 512;

    private final Random random;
    private final Map<String, Inode> durableNames = new TreeMap<>();
    private final Map<String, Inode> names = new TreeMap<>();
    private final List<Consumer<Map<String, Inode>>> unsyncedNames = new ArrayList<>();
    private int steps;
    private int failFrom = Integer.MAX_VALUE;
    private boolean failedSyncForgets;
    private boolean faulted;

    SimulatedDisk(long seed) {
        random = new Random(seed);
    }

    /** The process dies after this many more changes to the disk. */
    synchronized void dieAfter(int moreSteps) {
        failFrom = steps + moreSteps;
        failedSyncForgets = false;
        faulted = false;
    }

    /** The disk refuses every change after this many more. */
    synchronized void fillAfter(int moreSteps) {
        dieAfter(moreSteps);
        failedSyncForgets = true;
    }

    synchronized boolean faulted() {
        return faulted;
    }

    synchronized void repair() {
        failFrom = Integer.MAX_VALUE;
    }

    synchronized void losePower() {
        unsyncedNames.stream().filter(change -> random.nextBoolean()).forEach(change -> change.accept(durableNames));
        unsyncedNames.clear();
        names.clear();
        names.putAll(durableNames);
        for (Inode inode : names.values()) {
            inode.unsynced.removeIf(change -> random.nextInt(3) == 0);
            inode.persist();
            inode.cached = inode.durable.clone();
        }
    }

    private void step() throws IOException {
        if (steps++ >= failFrom) {
            faulted = true;
            throw new IOException("No space left on device");
        }
    }

    private void changeNames(Consumer<Map<String, Inode>> change) throws IOException {
        step();
        change.accept(names);
        unsyncedNames.add(change);
    }

    @Override
    public Closeable lock() {
        return () -> {};
    }

    @Override
    public synchronized List<String> list() {
        return List.copyOf(names.keySet());
    }

    @Override
    public synchronized File create(String name) throws IOException {
        Inode inode = new Inode();
        changeNames(folder -> folder.put(name, inode));
        return inode;
    }

    @Override
    public synchronized Inode open(String name) throws IOException {
        if (!names.containsKey(name)) {
            throw new NoSuchFileException(name);
        }
        return names.get(name);
    }

    @Override
    public synchronized void rename(String from, String to) throws IOException {
        Inode inode = open(from);
        changeNames(folder -> {
            folder.remove(from);
            folder.put(to, inode);
        });
    }

    @Override
    public synchronized void delete(String name) throws IOException {
        if (failedSyncForgets) {
            // A full disk still deletes.
            names.remove(name);
            unsyncedNames.add(folder -> folder.remove(name));
        } else {
            changeNames(folder -> folder.remove(name));
        }
    }

    @Override
    public synchronized void syncFolder() throws IOException {
        step();
        unsyncedNames.forEach(change -> change.accept(durableNames));
        unsyncedNames.clear();
    }

    @Override
    public Path path(String name) {
        return Path.of("simulated", name);
    }

    final class Inode implements File {
        private final List<Function<byte[], byte[]>> unsynced = new ArrayList<>();
        private byte[] durable = new byte[0];
        private byte[] cached = new byte[0];

        private void change(Function<byte[], byte[]> change) {
            cached = change.apply(cached);
            unsynced.add(change);
        }

        private void persist() {
            unsynced.forEach(change -> durable = change.apply(durable));
            unsynced.clear();
        }

        @Override
        public long size() {
            synchronized (SimulatedDisk.this) {
                return cached.length;
            }
        }

        @Override
        public void read(long position, byte[] into, int offset, int length) throws EOFException {
            synchronized (SimulatedDisk.this) {
                if (position + length > cached.length) {
                    throw new EOFException();
                }
                System.arraycopy(cached, (int) position, into, offset, length);
            }
        }

        @Override
        public void write(long position, byte[] from, int offset, int length) throws IOException {
            synchronized (SimulatedDisk.this) {
                // The write that fails gets halfway.
                int end = (int) position + (steps < failFrom ? length : steps == failFrom ? length / 2 : 0);
                for (int at = (int) position; at < end; ) {
                    int start = at;
                    at = Math.min(end, (at / SECTOR_BYTES + 1) * SECTOR_BYTES);
                    int source = offset + start - (int) position;
                    byte[] sector = Arrays.copyOfRange(from, source, source + at - start);
                    change(bytes -> {
                        byte[] grown = bytes.length < end ? Arrays.copyOf(bytes, end) : bytes;
                        System.arraycopy(sector, 0, grown, start, sector.length);
                        return grown;
                    });
                }
                step();
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            synchronized (SimulatedDisk.this) {
                step();
                change(bytes -> Arrays.copyOf(bytes, (int) size));
            }
        }

        @Override
        public void sync() throws IOException {
            synchronized (SimulatedDisk.this) {
                if (steps >= failFrom && failedSyncForgets) {
                    unsynced.clear();
                }
                step();
                persist();
            }
        }

        @Override
        public void close() {}
    }
}
