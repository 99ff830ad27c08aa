package dev.readshape.prevalence;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Writes a checkpoint as blocks, each behind its checksum and length. An empty block ends the file. */
final class CheckpointOutput extends Output {
    static final int BLOCK_BYTES = 64 << 10;
    static final int BLOCK_HEAD_BYTES = 8;

    /** Bounds the dirty pages that a sync of the journal can get stuck behind. */
    private static final int SYNC_EVERY_BYTES = 64 << 20;

    private final Disk.File file;
    private final FileHeader header;
    private long fileBytes = FileHeader.BYTES;
    private long syncedBytes;
    private @Nullable IOException failure;

    private CheckpointOutput(Disk.File file, FileHeader header) {
        super(BLOCK_BYTES);
        this.file = file;
        this.header = header;
        position = BLOCK_HEAD_BYTES;
    }

    /** Writes and syncs the whole file, and returns its size. */
    static long write(Disk.File file, FileHeader header, Checkpoint.Content content) throws IOException {
        header.write(file);
        CheckpointOutput out = new CheckpointOutput(file, header);
        try {
            content.writeTo(out);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        if (out.failure != null) {
            throw out.failure;
        }
        if (out.position > BLOCK_HEAD_BYTES) {
            out.writeBlock();
        }
        out.writeBlock();
        file.sync();
        return out.fileBytes;
    }

    @Override
    void makeRoom(int wantedBytes) {
        if (buffer.length - position < Long.BYTES) {
            try {
                writeBlock();
            } catch (IOException e) {
                failure = e;
                throw new UncheckedIOException(e);
            }
        }
    }

    private void writeBlock() throws IOException {
        Bytes.putInt(buffer, Integer.BYTES, position - BLOCK_HEAD_BYTES);
        Bytes.putInt(buffer, 0, header.checksumAt(fileBytes, buffer, Integer.BYTES, position - Integer.BYTES));
        file.write(fileBytes, buffer, 0, position);
        fileBytes += position;
        position = BLOCK_HEAD_BYTES;
        if (fileBytes - syncedBytes >= SYNC_EVERY_BYTES) {
            file.sync();
            syncedBytes = fileBytes;
        }
    }

    @Override
    public byte[] toByteArray() {
        throw new UnsupportedOperationException("A checkpoint is not collected in memory");
    }
}
