package dev.readshape.prevalence;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/**
 * The journal cannot be written, most often because the disk is full. It keeps trying, and works again when the disk
 * does. A record whose <em>append</em> threw this was refused. One whose <em>sync</em> threw this is in doubt: it
 * becomes durable if the disk recovers before the process ends.
 */
public final class JournalFailedException extends UncheckedIOException {
    JournalFailedException(Path folder, IOException cause) {
        super(
                "Cannot write the journal in " + folder + ": " + cause.getMessage()
                        + ". Free some space or repair the disk; writing then resumes.",
                cause);
    }
}
