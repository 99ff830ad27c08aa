package dev.readshape.prevalence;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a folder holds, found by replaying it without changing it.
 *
 * @param first the number of the oldest segment still needed, and of the checkpoint before it
 * @param end where the newest segment ends; null for a new folder
 */
record History(long first, CheckpointInput.Summary checkpoint, long journalBytes, SegmentReader.@Nullable End end) {
    /** The one segment that needs no checkpoint before it. */
    static final long ORIGIN = 1;

    static final History EMPTY = new History(ORIGIN, new CheckpointInput.Summary(0, 0), 0, null);

    static History recover(Disk disk, Ledger.Recovery recovery) throws IOException {
        List<Long> checkpoints = FileKind.CHECKPOINT.numbers(disk);
        List<Long> segments = FileKind.SEGMENT.numbers(disk);
        if (checkpoints.isEmpty() && segments.isEmpty()) {
            return EMPTY;
        }
        if (checkpoints.isEmpty() && segments.get(0) != ORIGIN) {
            throw missing(disk, FileKind.CHECKPOINT, segments.get(0));
        }
        long first = checkpoints.isEmpty() ? ORIGIN : checkpoints.get(checkpoints.size() - 1);
        long last = segments.isEmpty() ? first : Math.max(first, segments.get(segments.size() - 1));
        for (long number = first; number <= last; number++) {
            if (Collections.binarySearch(segments, number) < 0) {
                throw missing(disk, FileKind.SEGMENT, number);
            }
        }
        CheckpointInput.Summary checkpoint =
                first == ORIGIN ? EMPTY.checkpoint : CheckpointInput.restore(disk, first, recovery);
        if (SegmentReader.header(disk, first).sequence() != checkpoint.sequence()) {
            throw corrupt(disk, first, 0);
        }
        long journalBytes = 0;
        for (long number = first; ; number++) {
            SegmentReader.End end = SegmentReader.replay(disk, number, Long.MAX_VALUE, recovery);
            journalBytes += end.position() - FileHeader.BYTES;
            if (number == last) {
                if (end.continued()) {
                    throw missing(disk, FileKind.SEGMENT, last + 1);
                }
                return new History(first, checkpoint, journalBytes, end);
            }
            if (SegmentReader.header(disk, number + 1).sequence() != end.sequence()) {
                throw corrupt(disk, number, end.position());
            }
        }
    }

    /** Replays a journal that is still being written, from a segment's start to a record known to be synced. */
    static void replaySynced(Disk disk, long first, long last, long lastSequence, Ledger.Replay replay)
            throws IOException {
        for (long number = first; number <= last; number++) {
            long through = number == last
                    ? lastSequence
                    : SegmentReader.header(disk, number + 1).sequence();
            SegmentReader.End end = SegmentReader.replay(disk, number, through, replay);
            if (end.sequence() != through) {
                throw corrupt(disk, number, end.position());
            }
        }
    }

    private static DamagedFileException missing(Disk disk, FileKind kind, long number) {
        return DamagedFileException.missing(disk.path(kind.fileName(number)));
    }

    private static DamagedFileException corrupt(Disk disk, long segment, long position) {
        return DamagedFileException.corrupt(disk.path(FileKind.SEGMENT.fileName(segment)), position);
    }
}
