package dev.readshape.postgres;

import dev.readshape.plan.value.Buffer;
import java.nio.ByteBuffer;

/** Appends the protocol's messages, and their numbers, to a buffer. */
public final class MessageOutput {
    private MessageOutput() {}

    /** Returns what {@link #end} needs. */
    public static int begin(char type, Buffer out) {
        return out.put(type).extend(Integer.BYTES);
    }

    public static void end(int start, Buffer out) {
        setInt(out.length() - start, start, out);
    }

    public static void putShort(int number, Buffer out) {
        out.put(number >> Byte.SIZE).put(number);
    }

    public static Buffer putInt(int number, Buffer out) {
        setInt(number, out.extend(Integer.BYTES), out);
        return out;
    }

    public static void setInt(int number, int at, Buffer out) {
        ByteBuffer.wrap(out.array()).putInt(at, number);
    }
}
