package dev.readshape.sinks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.sinks.delivery.Sink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/** Reads a shape's keys from the primaries. */
record RedisReader(Primaries primaries, String shape) implements Sink.Reader<String> {
    @Override
    public void list(Consumer<List<String>> batches) {
        primaries.scan(shape).forEach(batches);
    }

    @Override
    public Map<String, String> differences(List<Sink.Entry<String>> expected) {
        List<Connection> asked = new ArrayList<>();
        for (Sink.Entry<String> entry : expected) {
            byte[] key = entry.id().getBytes(UTF_8);
            Connection node = primaries.owner(key);
            // Unlike GET, it takes a key of another type for a missing one.
            node.sendCommand(Command.MGET, new byte[][] {key});
            asked.add(node);
        }
        Map<String, String> differences = new HashMap<>();
        for (int i = 0; i < expected.size(); i++) {
            byte[] held = asked.get(i).getBinaryMultiBulkReply().get(0);
            if (!Arrays.equals(held, expected.get(i).json().orElse(null))) {
                differences.put(expected.get(i).id(), held == null ? "null" : Primaries.text(held));
            }
        }
        return differences;
    }

    @Override
    public void close() {
        primaries.close();
    }
}
