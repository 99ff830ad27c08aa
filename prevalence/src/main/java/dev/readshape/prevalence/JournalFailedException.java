package dev.readshape.prevalence;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** The journal cannot be written, most often because the disk is full. It works again when the disk does. */
public final class JournalFailedException extends UncheckedIOException {
    private final boolean inDoubt;

    JournalFailedException(Path folder, IOException cause, boolean inDoubt) {
        super(
                "Cannot write the journal in " + folder + ": " + cause.getMessage()
                        + ". Free some space or repair the disk; writing then resumes.",
                cause);
        this.inDoubt = inDoubt;
    }

    /**
     * False if the record or command was refused, so that it is safe to send again. True if it was taken but not synced:
     * it becomes durable if the disk recovers before the process ends, and may be lost otherwise.
     */
    public boolean inDoubt() {
        return inDoubt;
    }
}
