package dev.readshape.proxy.wire;

import java.nio.ByteBuffer;

/** Whether each of some values is text or binary. No code at all stands for text, and a single one for every value. */
public final class Formats {
    public static final Formats TEXT = new Formats(new byte[0]);

    private static final byte UNKNOWN = 2;

    private final byte[] codes;

    private Formats(byte[] codes) {
        this.codes = codes;
    }

    static Formats read(ByteBuffer body) {
        byte[] codes = new byte[Message.count(body, Short.BYTES)];
        for (int i = 0; i < codes.length; i++) {
            codes[i] = (byte) Math.min(UNKNOWN, Short.toUnsignedInt(body.getShort()));
        }
        return codes.length == 0 || (codes.length == 1 && codes[0] == 0) ? TEXT : new Formats(codes);
    }

    /** Whether the server takes them for so many values. */
    public boolean fit(int count) {
        for (byte code : codes) {
            if (code == UNKNOWN) {
                return false;
            }
        }
        return codes.length <= 1 || codes.length == count;
    }

    public boolean isBinary(int index) {
        return codes.length > 0 && codes[codes.length == 1 ? 0 : index] == 1;
    }
}
