package dev.readshape.prevalence;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;

/**
 * The start of every segment and checkpoint. docs/prevalence.md draws the formats.
 *
 * @param sequence the last record before this segment, or within this checkpoint
 * @param salt mixed into the file's checksums, so that neither a record nor a piece of another file passes for framing
 */
record FileHeader(FileKind kind, long number, long sequence, int salt) {
    static final int BYTES = 32;
    private static final int VERSION = 1;
    private static final int CHECKSUM_AT = BYTES - Integer.BYTES;
    private static final SecureRandom SALTS = new SecureRandom();

    static FileHeader fresh(FileKind kind, long number, long sequence) {
        return new FileHeader(kind, number, sequence, SALTS.nextInt());
    }

    static FileHeader read(Disk.File file, Path path, FileKind kind, long number) throws IOException {
        byte[] bytes = new byte[BYTES];
        file.read(0, bytes, 0, (int) Math.min(BYTES, file.size()));
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        if (fields.getInt() != kind.magic || fields.getInt(CHECKSUM_AT) != Bytes.checksum(bytes, 0, CHECKSUM_AT)) {
            throw DamagedFileException.corrupt(path, 0);
        }
        int version = fields.getInt();
        if (version != VERSION) {
            throw DamagedFileException.newerFormat(path, version);
        }
        if (fields.getLong() != number) {
            throw DamagedFileException.corrupt(path, 0);
        }
        return new FileHeader(kind, number, fields.getLong(), fields.getInt());
    }

    void write(Disk.File file) throws IOException {
        byte[] bytes = new byte[BYTES];
        ByteBuffer.wrap(bytes)
                .putInt(kind.magic)
                .putInt(VERSION)
                .putLong(number)
                .putLong(sequence)
                .putInt(salt)
                .putInt(Bytes.checksum(bytes, 0, CHECKSUM_AT));
        file.write(0, bytes, 0, BYTES);
    }

    /** A checksum that holds only in this file, at this position. */
    int checksumAt(long position, byte[] bytes, int offset, int length) {
        return Bytes.checksum(bytes, offset, length) ^ salt ^ Long.hashCode(position);
    }
}
