package dev.readshape.engine.archive;

import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.SignedLayout;
import dev.readshape.engine.memory.ViewChanges;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.work.ThreadMonitor;
import dev.readshape.plan.work.Waits;
import dev.readshape.prevalence.Checkpoint;
import dev.readshape.prevalence.DamagedFileException;
import dev.readshape.prevalence.JournalFailedException;
import dev.readshape.prevalence.Ledger;
import dev.readshape.prevalence.LedgerOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the held shapes on disk. Deltas go to the journal. Fetched groups do not, since they can be fetched again, and
 * reach the disk with the next checkpoint. All of it is derived, so damage costs a load, and a full disk costs nothing
 * until the next restart. {@link ArchiveFormat} says what the files hold.
 */
public final class Archive implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Archive.class.getName());
    private static final LedgerOptions OPTIONS = LedgerOptions.defaults().withSyncDelay(Duration.ofMillis(200));
    /** Replaying a byte costs about as much as restoring ten, so past this share the journal dominates a restart. */
    private static final int JOURNAL_SHARE = 10;

    private static final long LEAST_JOURNAL_BYTES = 64 << 20;
    /** The marks of an idle source are no reason to write everything again. */
    private static final long IDLE_JOURNAL_BYTES = 1 << 20;

    private static final long LEAST_LOADED_BYTES = 8 << 20;
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(10);

    /** Once a thread has died, memory may be half changed, and the journal may never sync. Nothing more is written. */
    private final ThreadMonitor threads = ThreadMonitor.current();

    private final Ledger ledger;
    private final Memory memory;
    private final AtomicLong fetchedBytes = new AtomicLong();
    private final AtomicBoolean checkpointWanted = new AtomicBoolean();
    /** Counts every record, even one that the disk refused, so that a replay can tell that one is missing. */
    private long serial;

    private @Nullable Position position;
    private boolean positionUnwritten;
    private long savedBytes;
    private volatile @Nullable String problem;
    private long nextAttempt = System.nanoTime();

    private Archive(Ledger ledger, Memory memory, long serial, @Nullable Position position) {
        this.ledger = ledger;
        this.memory = memory;
        this.serial = serial;
        this.savedBytes = memory.groupBytes();
        this.position = position;
    }

    /** Locks the folder and restores into memory the views and the shapes that are still wanted. */
    public static Archive open(Path folder, Memory memory, List<SignedLayout> wanted) {
        ArchiveReader reader = new ArchiveReader(memory, wanted);
        try {
            try {
                Ledger ledger = Ledger.open(folder, OPTIONS, reader);
                if (reader.position() == null) {
                    reader.discard(); // There is no telling which changes they have missed.
                }
                return new Archive(ledger, memory, reader.serial(), reader.position());
            } catch (DamagedFileException | ArchiveReader.UnusableException e) {
                String cause =
                        e instanceof DamagedFileException damaged ? damaged.file() + " cannot be used" : e.getMessage();
                LOG.log(Level.WARNING, cause + "; loading the shapes from the source again");
                reader.discard();
                return new Archive(Ledger.openAfresh(folder, OPTIONS), memory, 0, null);
            }
        } catch (IOException | UncheckedIOException e) {
            throw new ReadshapeException(
                    ErrorCode.STORAGE_FAILED,
                    "cannot use the data folder: " + e.getMessage(),
                    "give each server a writable folder of its own, with --data",
                    e);
        }
    }

    /** Why the disk is not being kept up to date, if it is not. */
    public Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    /** The end of the last transaction recorded. Needs the writers' lock. */
    public @Nullable Position position() {
        return position;
    }

    /** Records changes that are about to be applied. Needs the writers' lock. */
    public void record(List<ViewChanges> batch, @Nullable Position end) {
        if (end != null && !end.equals(position)) {
            position = end;
            positionUnwritten = true;
        }
        List<ViewChanges> saved = memory.hasAdopted()
                ? batch.stream().filter(changes -> !changes.held().isAdopted()).toList()
                : batch;
        if (!saved.isEmpty()) {
            append(saved);
        }
    }

    /** The same for a part of a transaction. A restart may be sent it again, so only its keys are kept, until the next checkpoint. */
    public void recordPart(List<ViewChanges> part, @Nullable Position end, int weightBytes) {
        record(part.stream().map(ViewChanges::asMarks).toList(), end);
        noteFetched(weightBytes);
    }

    /** Records which shapes are held, and the position that they continue from. Needs the writers' lock. */
    public void recordShapes(@Nullable Position from) {
        position = from;
        append(List.of());
    }

    /** Returns a position that a restart would not resume before, short of a failing disk. */
    public @Nullable Position syncPosition() {
        if (!threads.isAlive()) {
            return null;
        }
        Position synced = memory.locked(() -> {
                    if (positionUnwritten) {
                        append(List.of());
                    }
                    return Optional.ofNullable(position);
                })
                .orElse(null);
        try {
            ledger.sync();
        } catch (JournalFailedException e) {
            fail(e);
        }
        return synced;
    }

    /** Notes groups that only a checkpoint can save. */
    public void noteFetched(long bytes) {
        fetchedBytes.addAndGet(bytes);
    }

    public void requestCheckpoint() {
        checkpointWanted.set(true);
    }

    /** During a load, one is due each time that the size has doubled, which keeps the total work linear. */
    public synchronized boolean checkpointIfDue() {
        boolean due = checkpointWanted.get()
                || ledger.journalBytes() > Math.max(LEAST_JOURNAL_BYTES, memory.groupBytes() / JOURNAL_SHARE)
                || (ledger.journalBytes() > IDLE_JOURNAL_BYTES && ledger.checkpointDue())
                || fetchedBytes.get() > Math.max(LEAST_LOADED_BYTES, memory.groupBytes() / 2);
        if (due && Waits.hasPassed(nextAttempt)) {
            checkpoint();
        }
        return false;
    }

    /** Takes a last checkpoint, unless it would save a restart next to nothing. */
    @Override
    public synchronized void close() {
        syncPosition();
        long unsavedBytes = fetchedBytes.get() + ledger.journalBytes() + Math.abs(memory.groupBytes() - savedBytes);
        if (checkpointWanted.get() || unsavedBytes > memory.groupBytes() / 50) {
            checkpoint();
        }
        try {
            ledger.close();
        } catch (IOException | UncheckedIOException e) {
            fail(e);
        }
    }

    private void append(List<ViewChanges> batch) {
        if (!threads.isAlive()) {
            return;
        }
        byte[] record = ArchiveFormat.record(++serial, position, memory, batch);
        positionUnwritten = false;
        try {
            ledger.append(record);
        } catch (JournalFailedException | IllegalArgumentException e) {
            fail(e);
        }
    }

    private void checkpoint() {
        if (!threads.isAlive()) {
            return;
        }
        List<HeldView.Image> images = new ArrayList<>();
        try {
            checkpoint(images);
        } catch (IOException | UncheckedIOException e) {
            nextAttempt = Waits.deadline(AFTER_FAILURE);
            fail(e);
        } finally {
            // However far it got: while a view has an image, nothing of it can be evicted.
            memory.write(() -> images.forEach(HeldView.Image::release));
        }
    }

    private void checkpoint(List<HeldView.Image> images) throws IOException {
        List<Checkpoint.Content> parts = new ArrayList<>();
        Optional<Checkpoint> checkpoint = memory.locked(() -> {
            if (memory.isHiding()) {
                return Optional.empty();
            }
            checkpointWanted.set(false);
            fetchedBytes.set(0);
            savedBytes = memory.groupBytes();
            parts.addAll(ArchiveFormat.checkpoint(serial, position, memory, images));
            return Optional.of(ledger.cut());
        });
        if (checkpoint.isPresent()) {
            checkpoint.get().write(out -> {
                for (Checkpoint.Content part : parts) {
                    part.writeTo(out);
                }
            });
            problem = null;
        }
    }

    private void fail(Exception cause) {
        if (problem == null) {
            LOG.log(
                    Level.WARNING,
                    "cannot write to the data folder, so a restart would load again: " + cause.getMessage());
        }
        problem = String.valueOf(cause.getMessage());
        requestCheckpoint();
    }
}
