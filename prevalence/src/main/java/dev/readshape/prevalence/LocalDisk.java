package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

final class LocalDisk implements Disk {
    private static final String LOCK_FILE = "lock";

    /** Closing any descriptor of a file drops the process's lock on it, so a second one must never be opened. */
    private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

    private final Path folder;

    LocalDisk(Path folder) {
        this.folder = folder.toAbsolutePath();
    }

    @Override
    public Closeable lock() throws IOException {
        createDurably(folder);
        if (Files.notExists(path(LOCK_FILE))) {
            requireNoNamesakes();
        }
        Path identity = folder.toRealPath();
        if (!LOCKED_HERE.add(identity)) {
            throw new FolderLockedException(folder);
        }
        Closeable forget = () -> LOCKED_HERE.remove(identity);
        return Cleanup.onFailure(forget, () -> {
            FileChannel channel = FileChannel.open(
                    path(LOCK_FILE), Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE), mode("rw-------"));
            return Cleanup.<Closeable>onFailure(channel, () -> {
                if (channel.tryLock() == null) {
                    throw new FolderLockedException(folder);
                }
                return () -> Cleanup.closeAll(channel, forget);
            });
        });
    }

    @Override
    public List<String> list() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }

    @Override
    public File create(String name) throws IOException {
        delete(name);
        Files.createFile(path(name), mode("rw-------"));
        return open(name);
    }

    @Override
    public File open(String name) throws IOException {
        if (Files.notExists(path(name))) {
            throw new NoSuchFileException(path(name).toString());
        }
        return new LocalFile(new RandomAccessFile(path(name).toFile(), "rw"));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Files.move(path(from), path(to), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(path(name));
    }

    @Override
    public void syncFolder() throws IOException {
        sync(folder);
    }

    @Override
    public Path path(String name) {
        return folder.resolve(name);
    }

    /** Where no ledger has been, a file that only has the name of a ledger's is not damaged, but somebody else's. */
    private void requireNoNamesakes() throws IOException {
        Path namesake = null;
        for (String name : list()) {
            for (FileKind kind : FileKind.values()) {
                if (kind.covers(name)) {
                    if (startsWith(path(name), kind.magic)) {
                        return;
                    }
                    namesake = path(name);
                }
            }
        }
        if (namesake != null) {
            throw new FileAlreadyExistsException(
                    namesake.toString(), null, "Readshape did not write this file, and needs its name");
        }
    }

    private static boolean startsWith(Path file, int magic) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] head = in.readNBytes(Integer.BYTES);
            return head.length == Integer.BYTES && Bytes.getInt(head, 0) == magic;
        }
    }

    private static void createDurably(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createDurably(parent);
            Files.createDirectories(folder, mode("rwx------"));
            sync(parent);
        }
    }

    private static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            force(channel, true);
        }
    }

    /** Sets a pending interrupt aside, since it would close the file instead of syncing it. */
    private static void force(FileChannel channel, boolean withMetadata) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            channel.force(withMetadata);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static FileAttribute<?> mode(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }

    /** Not a channel, which one interrupted caller would close for all. */
    private record LocalFile(RandomAccessFile file) implements File {
        @Override
        public synchronized long size() throws IOException {
            return file.length();
        }

        @Override
        public synchronized void read(long position, byte[] into, int offset, int length) throws IOException {
            file.seek(position);
            file.readFully(into, offset, length);
        }

        @Override
        public synchronized void write(long position, byte[] from, int offset, int length) throws IOException {
            file.seek(position);
            file.write(from, offset, length);
        }

        @Override
        public synchronized void truncate(long size) throws IOException {
            file.setLength(size);
        }

        @Override
        public void sync() throws IOException {
            force(file.getChannel(), false);
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
