package dev.readshape.prevalence;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Replays one segment, changing nothing. */
final class SegmentReader {
    private static final int MIN_READ_BYTES = 16 << 10;

    private final Disk.File file;
    private long fileBytes;
    private final Input window = new Input(new byte[MIN_READ_BYTES]);
    private long windowStart;
    private long windowEnd;

    /** Where the intact records stop, and whether the segment says that it has a successor. */
    record End(FileHeader header, long position, long sequence, boolean continued) {}

    private SegmentReader(Disk.File file) throws IOException {
        this.file = file;
        this.fileBytes = file.size();
    }

    /** Replays up to {@code lastSequence}, which ends a commit, or else up to a mark or a torn tail. */
    static End replay(Disk disk, long number, long lastSequence, Ledger.Replay replay) throws IOException {
        String name = FileKind.SEGMENT.fileName(number);
        try (Disk.File file = disk.open(name)) {
            FileHeader header = FileHeader.read(file, disk.path(name), FileKind.SEGMENT, number);
            return new SegmentReader(file).replay(header, disk.path(name), lastSequence, replay);
        }
    }

    static FileHeader header(Disk disk, long number) throws IOException {
        return replay(disk, number, 0, (sequence, record) -> {}).header();
    }

    private End replay(FileHeader header, Path path, long lastSequence, Ledger.Replay replay) throws IOException {
        long position = FileHeader.BYTES;
        long sequence = header.sequence();
        while (sequence < lastSequence) {
            Frame frame = frameAt(header, position);
            if (frame == null || frame.records() <= 0 || frame.sequence() != sequence || !loadBody(frame, position)) {
                for (long later = position + Frame.BYTES; later < fileBytes; later += Frame.BYTES) {
                    if (frameAt(header, later) != null) {
                        throw DamagedFileException.corrupt(path, position);
                    }
                }
                return new End(header, position, sequence, frame != null && frame.records() == Frame.CONTINUED_MARK);
            }
            Batch.replay(sequence, frame.records(), window, replay);
            sequence += frame.records();
            position += frame.span();
        }
        return new End(header, position, sequence, false);
    }

    private @Nullable Frame frameAt(FileHeader header, long position) throws IOException {
        return load(position, Frame.BYTES) ? Frame.parse(header, position, window.buffer, window.position) : null;
    }

    private boolean loadBody(Frame frame, long position) throws IOException {
        return load(position + Frame.BYTES, frame.bodyBytes())
                && Bytes.checksum(window.buffer, window.position, frame.bodyBytes()) == frame.bodyChecksum();
    }

    /** Points the window at these bytes, unless the file ends first. */
    private boolean load(long position, int length) throws IOException {
        if (position + length > fileBytes) {
            return false;
        }
        if (position < windowStart || position + length > windowEnd) {
            // A large body is read with its padding and the next frame, but no more, which would be read twice.
            int wanted = Math.max(MIN_READ_BYTES, length + 2 * Frame.BYTES);
            if (wanted > window.buffer.length) {
                window.buffer = new byte[wanted];
            }
            windowStart = position;
            windowEnd = position;
            int count = (int) Math.min(fileBytes - position, wanted);
            try {
                file.read(position, window.buffer, 0, count);
            } catch (EOFException e) {
                // A segment that is still being written loses its unused end when it is finished.
                fileBytes = Math.min(file.size(), position + count - 1);
                return load(position, length);
            }
            windowEnd += count;
        }
        window.position = (int) (position - windowStart);
        return true;
    }
}
