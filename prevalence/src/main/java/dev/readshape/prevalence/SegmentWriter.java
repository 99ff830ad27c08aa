package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;

/** Writes the newest segment. Any call that fails may be repeated. For one thread at a time. */
final class SegmentWriter implements Closeable {
    /** A sync within space already written need not commit the file's size as well, and is much quicker. */
    private static final byte[] ZEROS = new byte[1 << 20];

    /** Beyond this, writing everything twice costs more than it saves. */
    private static final int SMALL_COMMIT_BYTES = 64 << 10;

    private final Disk disk;
    private final Disk.File file;
    private final FileHeader header;
    private long end;
    private long sequence;
    private long fileBytes;
    private boolean tailSuspect = true;

    private SegmentWriter(Disk disk, FileHeader header, long end, long sequence) throws IOException {
        this.disk = disk;
        this.file = disk.open(FileKind.SEGMENT.fileName(header.number()));
        this.header = header;
        this.end = end;
        this.sequence = sequence;
    }

    static SegmentWriter create(Disk disk, long number, long sequence) throws IOException {
        FileHeader header = FileHeader.fresh(FileKind.SEGMENT, number, sequence);
        try (Disk.File draft = disk.create(FileKind.SEGMENT.draftName(number))) {
            header.write(draft);
            draft.sync();
        }
        FileKind.SEGMENT.publish(disk, number);
        SegmentWriter writer = new SegmentWriter(disk, header, FileHeader.BYTES, sequence);
        writer.tailSuspect = false;
        return writer;
    }

    /** Cuts off any torn tail, and syncs what a killed process may have left in the page cache. */
    static SegmentWriter resume(Disk disk, SegmentReader.End end) throws IOException {
        SegmentWriter writer = new SegmentWriter(disk, end.header(), end.position(), end.sequence());
        return Cleanup.onFailure(writer, () -> {
            writer.cutSuspectTail();
            writer.mark(Frame.END_MARK, writer.end, writer.sequence);
            return writer;
        });
    }

    long number() {
        return header.number();
    }

    long sequence() {
        return sequence;
    }

    /** Returns once the batch is synced. */
    void commit(Batch batch) throws IOException {
        cutSuspectTail();
        byte[] bytes = batch.bytes.buffer;
        int bodyBytes = batch.bodyBytes();
        Frame frame = new Frame(sequence, batch.records, bodyBytes, Bytes.checksum(bytes, Frame.BYTES, bodyBytes));
        frame.format(header, end, bytes);
        long next = end + frame.span();
        tailSuspect = true;
        // After a failed sync the page cache may show bytes that the disk lacks. A restart must not find them.
        end = Cleanup.onFailure(this::cutSuspectTail, () -> {
            file.write(end, bytes, 0, Frame.BYTES + bodyBytes);
            if (next + Frame.BYTES > fileBytes && bodyBytes < SMALL_COMMIT_BYTES) {
                int ahead = (int) Math.min(ZEROS.length, 4 * next);
                file.write(next, ZEROS, 0, ahead);
                fileBytes = next + ahead;
            }
            file.sync();
            mark(Frame.END_MARK, next, batch.lastSequence());
            return next;
        });
        sequence = batch.lastSequence();
        tailSuspect = false;
    }

    /** Starts the next segment. The caller closes this one. */
    SegmentWriter roll() throws IOException {
        SegmentWriter next = create(disk, number() + 1, sequence);
        return Cleanup.onFailure(next, () -> {
            finish(Frame.CONTINUED_MARK);
            return next;
        });
    }

    /** Makes the mark durable, and gives back unused space. */
    void finish(int mark) throws IOException {
        cutSuspectTail();
        mark(mark, end, sequence);
        file.truncate(end + Frame.BYTES);
        file.sync();
    }

    private void mark(int mark, long position, long lastSequence) throws IOException {
        byte[] bytes = new byte[Frame.BYTES];
        new Frame(lastSequence, mark, 0, 0).format(header, position, bytes);
        file.write(position, bytes, 0, bytes.length);
    }

    private void cutSuspectTail() throws IOException {
        if (tailSuspect) {
            file.truncate(end);
            fileBytes = end;
            file.sync();
            tailSuspect = false;
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
