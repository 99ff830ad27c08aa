package dev.readshape.sqlite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.temporal.ChronoField;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What {@code stat} shows of a database. Nothing here opens a file: closing any descriptor of one would drop every lock
 * that SQLite holds on it in this process, those of an embedding application included.
 *
 * @param wal null where it is missing or empty
 * @param ageNanos for how long both files have been seen like this
 */
record FileState(@Nullable Stat database, @Nullable Stat wal, long ageNanos) {
    /** Outlasts a tick of the file system's clock, and the time that most commits take to show. */
    private static final Duration SETTLING = Duration.ofMillis(200);

    private static final Duration SETTLING_IN_WHOLE_SECONDS = Duration.ofSeconds(2);
    private static final int RECHECK_FACTOR = 4;

    /** The key is the inode, where the system has such a thing. */
    record Stat(Object key, long size, FileTime modified) {
        static @Nullable Stat of(Path path) {
            try {
                BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
                return new Stat(Objects.requireNonNullElse(file.fileKey(), path), file.size(), file.lastModifiedTime());
            } catch (IOException e) {
                return null;
            }
        }
    }

    static FileState of(Path path) {
        Stat wal = Stat.of(walOf(path));
        return new FileState(Stat.of(path), wal == null || wal.size() == 0 ? null : wal, 0);
    }

    /** SQLite keeps it beside the file that a link leads to. */
    static Path walOf(Path path) {
        try {
            return Path.of(path.toRealPath() + "-wal");
        } catch (IOException e) {
            return Path.of(path + "-wal");
        }
    }

    @Nullable
    Object key() {
        return database == null ? null : database.key();
    }

    FileState withAge(long nanos) {
        return new FileState(database, wal, nanos);
    }

    boolean looksLike(@Nullable FileState other) {
        return other != null && Objects.equals(database, other.database) && Objects.equals(wal, other.wal);
    }

    /** Whether a read that began in the earlier state has most likely seen every commit. */
    boolean seemsUnchangedSince(@Nullable FileState earlier) {
        if (earlier == null || database == null || !looksLike(earlier)) {
            return false;
        }
        boolean wholeSeconds = database.modified().toInstant().get(ChronoField.NANO_OF_SECOND) == 0;
        return earlier.ageNanos >= (wholeSeconds ? SETTLING_IN_WHOLE_SECONDS : SETTLING).toNanos();
    }

    /** Whether it surely has. A commit is written to the WAL first, and shows only after a sync of any length. */
    boolean isUnchangedSince(@Nullable FileState earlier) {
        return wal == null && seemsUnchangedSince(earlier);
    }

    /** Whether to read again: after a change, and ever more rarely for a commit that may have been slow to show. */
    boolean needsReadSince(@Nullable FileState earlier) {
        return earlier == null
                || !seemsUnchangedSince(earlier)
                || (wal != null && ageNanos > RECHECK_FACTOR * earlier.ageNanos);
    }
}
