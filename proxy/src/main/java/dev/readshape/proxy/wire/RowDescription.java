package dev.readshape.proxy.wire;

import dev.readshape.plan.value.Buffer;
import java.nio.ByteBuffer;

/** The server's own description of a statement's columns. */
public final class RowDescription {
    /** After a column's name come its table, its number there, its type, that type's length and modifier, and its format. */
    private static final int TYPE_AT = 6;

    private static final int FIELD_BYTES = 18;

    private final byte[] bytes;
    private final int[] typeIds;

    /** Where the last byte of each column's format lies. */
    private final int[] formatPlaces;

    public RowDescription(Message message) {
        bytes = message.bytes();
        ByteBuffer body = message.body();
        typeIds = new int[Message.count(body, FIELD_BYTES)];
        formatPlaces = new int[typeIds.length];
        for (int i = 0; i < typeIds.length; i++) {
            int start = Message.skipString(body) + 1;
            typeIds[i] = body.getInt(start + TYPE_AT);
            formatPlaces[i] = body.position(start + FIELD_BYTES).position() - 1;
        }
    }

    public int width() {
        return typeIds.length;
    }

    public int typeId(int column) {
        return typeIds[column];
    }

    public void write(Formats formats, Buffer out) {
        int start = out.length();
        byte[] written = out.put(bytes).array();
        for (int i = 0; i < formatPlaces.length; i++) {
            written[start + formatPlaces[i]] = (byte) (formats.isBinary(i) ? 1 : 0);
        }
    }
}
