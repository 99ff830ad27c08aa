package dev.readshape.prevalence;

import java.io.IOException;
import java.nio.file.Path;

/** A file cannot be trusted, or is not there. Nothing in the folder has been changed. */
public final class DamagedFileException extends IOException {
    public enum Reason {
        CORRUPT,
        MISSING,
        NEWER_FORMAT
    }

    private final Path file;
    private final Reason reason;

    private DamagedFileException(Path file, Reason reason, String message) {
        super(file + " " + message);
        this.file = file;
        this.reason = reason;
    }

    static DamagedFileException corrupt(Path file, long position) {
        return new DamagedFileException(
                file, Reason.CORRUPT, "is damaged from byte " + position + ". Restore the folder from a backup.");
    }

    static DamagedFileException missing(Path file) {
        return new DamagedFileException(
                file, Reason.MISSING, "is missing. Put it back, or restore the folder from a backup.");
    }

    static DamagedFileException newerFormat(Path file, int version) {
        return new DamagedFileException(
                file,
                Reason.NEWER_FORMAT,
                "has format version " + version + ", which is too new. Open it with the release that wrote it.");
    }

    public Path file() {
        return file;
    }

    public Reason reason() {
        return reason;
    }
}
