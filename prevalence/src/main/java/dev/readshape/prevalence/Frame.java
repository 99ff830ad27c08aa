package dev.readshape.prevalence;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The head of one group commit in a segment, or a mark that ends the segment.
 *
 * <p>A frame is written only once all before it is synced. Any intact frame therefore proves that a broken one before it
 * is damage, not a torn write. The end mark lends that proof to the last commit; the next commit overwrites it.
 *
 * @param sequence the last record before this frame
 * @param records how many follow, or one of the marks
 */
record Frame(long sequence, int records, int bodyBytes, int bodyChecksum) {
    /** Also the alignment, so that no frame straddles two sectors. */
    static final int BYTES = 32;

    static final int END_MARK = 0;
    /** Ends a segment whose successor is known to exist. */
    static final int CONTINUED_MARK = -1;

    private static final int MAGIC = 0x52534652;
    private static final int CHECKSUM_AT = BYTES - Integer.BYTES;

    static @Nullable Frame parse(FileHeader header, long position, byte[] bytes, int offset) {
        if (Bytes.getInt(bytes, offset) != MAGIC
                || Bytes.getInt(bytes, offset + CHECKSUM_AT)
                        != header.checksumAt(position, bytes, offset, CHECKSUM_AT)) {
            return null;
        }
        return new Frame(
                Bytes.getLong(bytes, offset + 8),
                Bytes.getInt(bytes, offset + 4),
                Bytes.getInt(bytes, offset + 16),
                Bytes.getInt(bytes, offset + 20));
    }

    /** Fills the first {@link #BYTES} of the array. */
    void format(FileHeader header, long position, byte[] into) {
        ByteBuffer.wrap(into)
                .putInt(MAGIC)
                .putInt(records)
                .putLong(sequence)
                .putInt(bodyBytes)
                .putInt(bodyChecksum)
                .putInt(0)
                .putInt(header.checksumAt(position, into, 0, CHECKSUM_AT));
    }

    /** The distance to the next frame. */
    int span() {
        return BYTES + ((bodyBytes + BYTES - 1) & -BYTES);
    }
}
