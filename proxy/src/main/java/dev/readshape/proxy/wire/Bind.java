package dev.readshape.proxy.wire;

import dev.readshape.plan.value.Value;
import dev.readshape.postgres.ValueReaders;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A Bind message that is whole and well formed. */
public final class Bind {
    private final byte[] bytes;
    private final Formats formats;
    private final int[] starts;
    private final int[] lengths;
    private final Formats resultFormats;

    @SuppressWarnings("ByteBufferBackingArray") // The body of a message wraps a whole array.
    private Bind(ByteBuffer body) {
        bytes = body.array();
        formats = Formats.read(body);
        starts = new int[Message.count(body, Integer.BYTES)];
        lengths = new int[starts.length];
        for (int i = 0; i < starts.length; i++) {
            lengths[i] = body.getInt();
            starts[i] = body.position();
            if (lengths[i] < -1 || lengths[i] > body.remaining()) {
                throw new BufferUnderflowException();
            }
            body.position(starts[i] + Math.max(0, lengths[i]));
        }
        resultFormats = Formats.read(body);
    }

    /** Reads what follows the two names. Null where the server might refuse it. */
    public static @Nullable Bind read(ByteBuffer body) {
        try {
            Bind bind = new Bind(body);
            return body.hasRemaining() || !bind.formats.fit(bind.count()) ? null : bind;
        } catch (BufferUnderflowException e) {
            return null;
        }
    }

    public int count() {
        return starts.length;
    }

    public Formats resultFormats() {
        return resultFormats;
    }

    /** One of its values, by whichever reader fits its format. */
    public Value value(int index, ValueReaders.Reader text, ValueReaders.Reader binary) {
        return lengths[index] < 0
                ? Value.NULL
                : (formats.isBinary(index) ? binary : text).read(bytes, starts[index], starts[index] + lengths[index]);
    }
}
