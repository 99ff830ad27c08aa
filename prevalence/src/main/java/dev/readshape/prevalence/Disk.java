package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** One folder of files. All I/O passes through here, so that a test can put a faulty disk in its place. */
public interface Disk {
    /** A folder of the local file system. It and its files are created for their owner alone. */
    static Disk local(Path folder) {
        return new LocalDisk(folder);
    }

    /**
     * Creates the folder if need be, and keeps everyone else out until the result is closed.
     *
     * @throws FolderLockedException if someone else holds it
     */
    Closeable lock() throws IOException;

    List<String> list() throws IOException;

    /** Creates an empty file, in place of any other of that name. */
    File create(String name) throws IOException;

    File open(String name) throws IOException;

    void rename(String from, String to) throws IOException;

    /** Deletes the file, if there is one. */
    void delete(String name) throws IOException;

    /** Until this returns, a crash may undo any creation, renaming or deletion. */
    void syncFolder() throws IOException;

    /** What to call the file in a message. */
    Path path(String name);

    /** An open file. Reads and writes may come from any thread, and are deaf to interrupts. */
    interface File extends Closeable {
        long size() throws IOException;

        /** Reads exactly {@code length} bytes. */
        void read(long position, byte[] into, int offset, int length) throws IOException;

        void write(long position, byte[] from, int offset, int length) throws IOException;

        void truncate(long size) throws IOException;

        /** Until this returns, a crash may undo any part of any write. */
        void sync() throws IOException;
    }
}
