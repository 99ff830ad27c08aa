package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;

/** Writes a ledger's checkpoints, one at a time, and knows when the next is due. */
final class Checkpoints {
    /** Each attempt starts a segment, and on a nearly full disk takes the journal's space for a while. */
    private static final int RETRY_DELAYS_AFTER_FAILURE = 10;

    private final Disk disk;
    private final LedgerOptions options;
    private final Journal journal;
    private final ReentrantLock writing = new ReentrantLock();
    /** Held to read the files of the newest checkpoint, and to replace them. */
    private final Object files = new Object();

    private volatile Written newest;
    private volatile long quietUntilNanos = System.nanoTime();

    private record Written(long number, long fileBytes, long appendedBytes, long atNanos) {}

    Checkpoints(Disk disk, LedgerOptions options, Journal journal, History history) {
        this.disk = disk;
        this.options = options;
        this.journal = journal;
        newest = new Written(
                history.first(), history.checkpoint().fileBytes(), -history.journalBytes(), System.nanoTime());
    }

    long journalBytes() {
        return journal.appendedBytes() - newest.appendedBytes;
    }

    boolean dueBySize() {
        return journalBytes() >= Math.max(options.checkpointBytes(), newest.fileBytes / 2);
    }

    /** Zero or less if one is due; {@code Long.MAX_VALUE} if none will be without further appends. */
    long nanosUntilDue() {
        if (journalBytes() == 0) {
            return Long.MAX_VALUE;
        }
        long now = System.nanoTime();
        long byTime = options.checkpointInterval().toNanos() - (now - newest.atNanos);
        return Math.max(quietUntilNanos - now, dueBySize() ? 0 : byTime);
    }

    boolean due() {
        return !writing.isLocked() && nanosUntilDue() <= 0;
    }

    Checkpoint cut() {
        Journal.Cut cut = journal.cut();
        holdOff();
        return new Checkpoint(this, cut);
    }

    void write(Journal.Cut cut, Checkpoint.Content content) throws IOException {
        journal.requireMayBlock();
        writing.lock();
        try {
            journal.requireOpen();
            if (cut.segment() > newest.number) {
                Closeable giveUp = () -> {
                    holdOff();
                    disk.delete(FileKind.CHECKPOINT.draftName(cut.segment()));
                };
                replaceWith(Cleanup.onFailure(giveUp, () -> publish(cut, content)));
            }
        } finally {
            writing.unlock();
        }
    }

    /** Runs the recovery again, on a ledger that is open. */
    void recover(Ledger.Recovery recovery) throws IOException {
        synchronized (files) {
            if (newest.number != History.ORIGIN) {
                CheckpointInput.restore(disk, newest.number, recovery);
            }
            replay(recovery);
        }
    }

    /** Replays every record after the newest checkpoint. */
    void replay(Ledger.Replay replay) throws IOException {
        synchronized (files) {
            journal.replay(newest.number, replay);
        }
    }

    /** Closes the journal once no checkpoint is being written. */
    void closeJournal() throws IOException {
        writing.lock();
        try {
            journal.close();
        } finally {
            writing.unlock();
        }
    }

    private Written publish(Journal.Cut cut, Checkpoint.Content content) throws IOException {
        long fileBytes;
        try (Disk.File draft = disk.create(FileKind.CHECKPOINT.draftName(cut.segment()))) {
            FileHeader header = FileHeader.fresh(FileKind.CHECKPOINT, cut.segment(), cut.sequence());
            fileBytes = CheckpointOutput.write(draft, header, content);
            journal.join(cut.synced());
            journal.join(journal.whenSynced(journal.appendedSequence(), true));
        } catch (JournalFailedException e) {
            throw new IOException(e.getMessage(), e.getCause());
        }
        FileKind.CHECKPOINT.publish(disk, cut.segment());
        return new Written(cut.segment(), fileBytes, cut.appendedBytes(), System.nanoTime());
    }

    private void replaceWith(Written written) throws IOException {
        synchronized (files) {
            newest = written;
        }
        quietUntilNanos = written.atNanos;
        FileKind.deleteBefore(disk, written.number);
    }

    /** Keeps a checkpoint from being due for a while. */
    void holdOff() {
        quietUntilNanos = System.nanoTime()
                + options.retryDelay().multipliedBy(RETRY_DELAYS_AFTER_FAILURE).toNanos();
    }
}
