package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A folder of journal segments and checkpoints over opaque bytes. Records are numbered from 1. After a crash, the
 * ledger holds every record that was reported synced, and perhaps some that follow, in order and with no gaps.
 *
 * <p>Every method may be called from any thread.
 */
public final class Ledger implements Closeable {
    public static final int MAX_RECORD_BYTES = 256 << 20;

    final Journal journal;
    final Checkpoints checkpoints;
    private final Closeable folderLock;
    private final AtomicBoolean closed = new AtomicBoolean();

    public interface Replay {
        /** Receives one record. Its bytes are valid only during the call. */
        void replay(long sequence, Input record) throws IOException;
    }

    /** Receives what a folder holds. If opening throws, discard whatever was built from it. */
    public interface Recovery extends Replay {
        /** Receives the newest checkpoint, if there is one, before any record. */
        void restore(Input checkpoint) throws IOException;
    }

    private Ledger(Disk disk, LedgerOptions options, Closeable folderLock, History history) throws IOException {
        // A killed process may have renamed a file and not synced the folder.
        disk.syncFolder();
        FileKind.deleteDrafts(disk);
        FileKind.deleteBefore(disk, history.first());
        SegmentReader.End end = history.end();
        SegmentWriter segment =
                end == null ? SegmentWriter.create(disk, History.ORIGIN, 0) : SegmentWriter.resume(disk, end);
        this.folderLock = folderLock;
        this.journal = new Journal(disk, options, segment);
        this.checkpoints = new Checkpoints(disk, options, journal, history);
    }

    /**
     * Locks the folder, creating it if need be, and recovers what it holds. A torn tail is cut off.
     *
     * @throws FolderLockedException if it is already open
     * @throws DamagedFileException for any other damage, leaving every file as it was
     */
    public static Ledger open(Path folder, LedgerOptions options, Recovery recovery) throws IOException {
        return open(Disk.local(folder), options, recovery);
    }

    public static Ledger open(Disk disk, LedgerOptions options, Recovery recovery) throws IOException {
        Closeable lock = disk.lock();
        return Cleanup.onFailure(lock, () -> new Ledger(disk, options, lock, History.recover(disk, recovery)));
    }

    /** Locks the folder and deletes its segments and checkpoints, damaged or not. For data that can be derived again. */
    public static Ledger openAfresh(Path folder, LedgerOptions options) throws IOException {
        return openAfresh(Disk.local(folder), options);
    }

    public static Ledger openAfresh(Disk disk, LedgerOptions options) throws IOException {
        Closeable lock = disk.lock();
        return Cleanup.onFailure(lock, () -> {
            FileKind.deleteBefore(disk, Long.MAX_VALUE);
            return new Ledger(disk, options, lock, History.EMPTY);
        });
    }

    public long append(byte[] record) {
        return append(record, 0, record.length);
    }

    /**
     * Copies a record into the journal's buffer and returns its sequence number. Waits only if the buffer is full.
     *
     * @throws JournalFailedException while the disk is failing; the record is not appended
     */
    public long append(byte[] record, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, record.length);
        requireRecordSize(length);
        journal.admit();
        return journal.add(record, offset, length);
    }

    static void requireRecordSize(int length) {
        if (length > MAX_RECORD_BYTES) {
            throw new IllegalArgumentException("A record may take 256 MiB, not " + length + " bytes. Split it.");
        }
    }

    public long appendedSequence() {
        return journal.appendedSequence();
    }

    /** The last record that would survive a crash. */
    public long syncedSequence() {
        return journal.syncedSequence();
    }

    /**
     * Has the record synced without the {@linkplain LedgerOptions#syncDelay delay}. The future yields {@code sequence},
     * or fails with {@link JournalFailedException}. Its callbacks run on the journal's thread and must not block.
     */
    public CompletableFuture<Long> whenSynced(long sequence) {
        return journal.whenSynced(sequence, sequence);
    }

    /**
     * Returns once everything appended so far would survive a crash.
     *
     * @throws JournalFailedException if the disk fails first
     */
    public void sync() {
        journal.join(whenSynced(appendedSequence()));
    }

    /** Why appends are being refused, if they are. It clears by itself when the disk works again. */
    public Optional<JournalFailedException> failure() {
        return journal.failure();
    }

    /** How much a restart would replay. */
    public long journalBytes() {
        return checkpoints.journalBytes();
    }

    /** Whether the options call for a checkpoint. False while one is under way, and for a while after one fails. */
    public boolean checkpointDue() {
        return checkpoints.due();
    }

    /** Marks the last record appended as the point of a checkpoint. It does no I/O: call it under the state's lock. */
    public Checkpoint cut() {
        return checkpoints.cut();
    }

    /** Waits for any checkpoint being written, syncs the journal and unlocks the folder. */
    @Override
    public void close() throws IOException {
        journal.requireMayBlock();
        if (!closed.getAndSet(true)) {
            Cleanup.closeAll(checkpoints::closeJournal, folderLock);
        }
    }
}
