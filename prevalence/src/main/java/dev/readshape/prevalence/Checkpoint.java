package dev.readshape.prevalence;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A point in the journal, from {@link Ledger#cut}, whose state has yet to be written. Dropping it does no harm. */
public final class Checkpoint {
    private final Checkpoints checkpoints;
    private final Journal.Cut cut;

    public interface Content {
        /** The writes of {@code out} throw {@link UncheckedIOException} if the disk fails; let that pass. */
        void writeTo(Output out) throws IOException;
    }

    Checkpoint(Checkpoints checkpoints, Journal.Cut cut) {
        this.checkpoints = checkpoints;
        this.cut = cut;
    }

    /** The last record that the content must reflect. Recovery replays all later ones. */
    public long sequence() {
        return cut.sequence();
    }

    /**
     * Writes the content, makes it durable, and deletes the files that it replaces. Call it on any thread but the
     * journal's; appends carry on meanwhile. If it throws, nothing is lost and no draft is left. If this cut or a later
     * one has been written already, it does nothing.
     *
     * <p>The content may also reflect later records, if replaying those again is harmless: all that was appended before
     * {@code content} returned is synced before the checkpoint counts.
     */
    public void write(Content content) throws IOException {
        checkpoints.write(cut, content);
    }
}
