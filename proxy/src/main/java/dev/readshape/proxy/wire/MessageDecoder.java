package dev.readshape.proxy.wire;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.CorruptedFrameException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/** Cuts one side's bytes into messages. It holds no more than the start of one. */
public final class MessageDecoder {
    /** A longer message is relayed in pieces, and only its start is looked at. */
    public static final int MOST_WHOLE_BYTES = 64 << 10;

    private final String types;
    private final byte[] header = new byte[Message.HEADER_BYTES];
    private byte[] frame = header;
    private int filled;
    private int restBytes;

    private MessageDecoder(String types) {
        this.types = types;
    }

    public static MessageDecoder ofClient() {
        return new MessageDecoder("BCDEFHPQSXcdfp");
    }

    public static MessageDecoder ofServer() {
        return new MessageDecoder("123ACDEGHIKNRSTVWZcdnstv");
    }

    /** Reads all of the input. Throws {@link CorruptedFrameException} where it is not the protocol. */
    public void decode(ByteBuf input, Consumer<Message> messages) {
        while (input.isReadable()) {
            if (filled == 0 && restBytes > 0) {
                byte[] piece = new byte[Math.min(restBytes, input.readableBytes())];
                input.readBytes(piece);
                restBytes -= piece.length;
                messages.accept(new Message(Message.REST, piece, false));
                continue;
            }
            fill(input);
            if (frame == header && filled == header.length) {
                begin();
                fill(input);
            }
            if (filled == frame.length) {
                Message message = new Message((char) frame[0], frame, restBytes == 0);
                frame = header;
                filled = 0;
                messages.accept(message);
            }
        }
    }

    /** Whether it has given the start of a message, and not yet the last piece. */
    public boolean isWithinLongMessage() {
        return filled == 0 && restBytes > 0;
    }

    private void fill(ByteBuf input) {
        int count = Math.min(frame.length - filled, input.readableBytes());
        input.readBytes(frame, filled, count);
        filled += count;
    }

    private void begin() {
        int length = ByteBuffer.wrap(header).getInt(1);
        if (types.indexOf(header[0]) < 0 || length < Integer.BYTES) {
            throw new CorruptedFrameException("invalid message type or length");
        }
        frame = Arrays.copyOf(header, 1 + Math.min(length, MOST_WHOLE_BYTES));
        restBytes = length - (frame.length - 1);
    }
}
