package dev.readshape.proxy.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.postgres.ValueReaders;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.CorruptedFrameException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.provider.MethodSource;

/** A client's bytes are relayed whole and in order however they are cut into packets, or refused. Any Bind among them can be looked at. */
class MessageFuzzTest {
    static Stream<byte[]> sessions() {
        Buffer extended = new Buffer();
        Messages.ownQuery("SELECT 1").forEach(extended::put);
        byte[] bind = Messages.of(
                'B',
                out -> out.put(new byte[] {0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 10, 0, 1, 0, 0, 0, 0, 0, 2, 0, 7, 0, 0}));
        return Stream.of(
                extended.toArray(), bind, Messages.of('d', out -> out.put(new byte[MessageDecoder.MOST_WHOLE_BYTES])));
    }

    @MethodSource("sessions")
    @FuzzTest
    void wire(byte[] bytes) {
        byte[] relayed = relay(bytes, bytes.length);
        assertThat(Arrays.copyOf(bytes, relayed.length)).isEqualTo(relayed);
        assertThat(relay(bytes, 1)).isEqualTo(relayed);
        assertThat(relay(bytes, 7)).isEqualTo(relayed);
    }

    private static byte[] relay(byte[] bytes, int packetBytes) {
        MessageDecoder decoder = MessageDecoder.ofClient();
        Buffer relayed = new Buffer();
        try {
            for (int at = 0; at < bytes.length; at += packetBytes) {
                decoder.decode(Unpooled.wrappedBuffer(bytes, at, Math.min(packetBytes, bytes.length - at)), message -> {
                    relayed.put(message.bytes());
                    if (message.type() == 'B' && message.bytes().length > Message.HEADER_BYTES + 2) {
                        readValues(Bind.read(message.body().position(Message.HEADER_BYTES + 2)));
                    }
                });
            }
        } catch (CorruptedFrameException e) {
            assertThat(bytes.length - relayed.length()).isGreaterThanOrEqualTo(Message.HEADER_BYTES);
        }
        return relayed.toArray();
    }

    private static void readValues(@Nullable Bind bind) {
        List<ColumnType> types = Stream.of(ValueKind.values())
                .filter(kind -> kind.compareTo(ValueKind.BYTES) <= 0)
                .map(kind -> ColumnType.of(kind.name().toLowerCase(Locale.ROOT), kind))
                .flatMap(type -> Stream.of(
                        type,
                        new ColumnType("array", ValueKind.ARRAY, type.collation(), "", List.of(), type, type.rules())))
                .toList();
        for (int i = 0; bind != null && i < Math.min(bind.count(), 3); i++) {
            for (ColumnType type : types) {
                try {
                    assertThat(bind.value(i, ValueReaders.text(type, false), ValueReaders.binary(type))
                                    .json())
                            .isNotEmpty();
                } catch (Undecided e) {
                    // The source is asked.
                }
            }
        }
    }
}
