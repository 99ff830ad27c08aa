package dev.readshape.prevalence;

import java.io.IOException;
import java.nio.file.Path;

/** Reads what {@link CheckpointOutput} wrote, verifying each block before handing out any of it. */
final class CheckpointInput extends Input {
    private static final int HEAD_BYTES = CheckpointOutput.BLOCK_HEAD_BYTES;

    private final Disk.File file;
    private final Path path;
    private final FileHeader header;
    private final long fileBytes;
    private long nextBlock = FileHeader.BYTES;
    private boolean ended;

    record Summary(long sequence, long fileBytes) {}

    private CheckpointInput(Disk.File file, Path path, long number) throws IOException {
        super(new byte[CheckpointOutput.BLOCK_BYTES]);
        this.file = file;
        this.path = path;
        this.header = FileHeader.read(file, path, FileKind.CHECKPOINT, number);
        this.fileBytes = file.size();
        limit = 0;
    }

    static Summary restore(Disk disk, long number, Ledger.Recovery recovery) throws IOException {
        String name = FileKind.CHECKPOINT.fileName(number);
        try (Disk.File file = disk.open(name)) {
            CheckpointInput in = new CheckpointInput(file, disk.path(name), number);
            // Damage is reported as such even where the caller stopped early, or wrapped the exception.
            try {
                recovery.restore(in);
            } catch (IOException | RuntimeException e) {
                in.verifyRest();
                throw e;
            }
            in.verifyRest();
            return new Summary(in.header.sequence(), in.fileBytes);
        }
    }

    private void verifyRest() throws IOException {
        while (!atEnd()) {
            position = limit;
        }
    }

    @Override
    boolean refill() throws IOException {
        if (ended) {
            return false;
        }
        int read = (int) Math.min(buffer.length, fileBytes - nextBlock);
        file.read(nextBlock, buffer, 0, read);
        int length = Bytes.getInt(buffer, Integer.BYTES);
        if (length < 0
                || length > read - HEAD_BYTES
                || Bytes.getInt(buffer, 0)
                        != header.checksumAt(nextBlock, buffer, Integer.BYTES, Integer.BYTES + length)) {
            throw DamagedFileException.corrupt(path, nextBlock);
        }
        position = HEAD_BYTES;
        limit = HEAD_BYTES + length;
        nextBlock += limit;
        ended = length == 0;
        return !ended;
    }
}
