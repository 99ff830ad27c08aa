package dev.readshape.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.model.error.ReadshapeException;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives a protocol's reader its bytes as a connection would. */
public final class Arrivals {
    /** What was read, and whether the rest was refused. */
    public record Outcome<T>(List<T> messages, boolean refused) {}

    private Arrivals() {}

    /** Checks that it makes no difference how the bytes are cut into packets. */
    public static <T> Outcome<T> readEachWay(byte[] bytes, Supplier<Function<ReadBuffer, @Nullable T>> readers) {
        Outcome<T> whole = read(bytes, bytes.length, readers.get());
        for (int packetBytes : new int[] {1, 7}) {
            assertThat(read(bytes, packetBytes, readers.get())).isEqualTo(whole);
        }
        return whole;
    }

    private static <T> Outcome<T> read(byte[] bytes, int packetBytes, Function<ReadBuffer, @Nullable T> reader) {
        List<T> messages = new ArrayList<>();
        ReadBuffer input = new ReadBuffer();
        try {
            for (int at = 0; at < bytes.length; at += packetBytes) {
                input.append(Unpooled.wrappedBuffer(bytes, at, Math.min(packetBytes, bytes.length - at)));
                for (T message = reader.apply(input); message != null; message = reader.apply(input)) {
                    messages.add(message);
                }
            }
            return new Outcome<>(messages, false);
        } catch (ReadshapeException e) {
            return new Outcome<>(messages, true);
        }
    }
}
