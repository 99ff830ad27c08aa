package dev.readshape.sinks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.readshape.engine.sink.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.BiConsumer;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Writes through a script that first checks a marker, of which each primary has one. The marker's {@code writer} is the
 * latest claim, so a write that arrives late does nothing. Its {@code copy} is set once, so a new one means that the
 * keys were flushed.
 */
final class RedisWriter implements Sink.Writer<String> {
    /** Redis serves nobody else while a script runs. */
    private static final int KEYS_PER_SCRIPT = 500;

    private static final int MOST_BYTES = 512 << 20;
    private static final byte[] ABSENT = {};

    /** The documents' keys are arguments, because a cluster refuses declared keys that span slots. */
    private static final String SCRIPT = """
            local writer = redis.call('HGET', KEYS[1], 'writer')
            if writer ~= ARGV[1] then return writer or '' end
            local call, argv = redis.call, ARGV
            for i = 2, #argv, 2 do
              if argv[i + 1] == '' then call('DEL', argv[i]) else call('SET', argv[i], argv[i + 1]) end
            end
            return writer""";

    private final Primaries primaries;
    private final String claim = UUID.randomUUID().toString();
    private final Map<Connection, String> markers = new LinkedHashMap<>();
    private final Map<Connection, String> copies = new HashMap<>();

    RedisWriter(Primaries primaries, String shape) {
        this.primaries = primaries;
        try {
            for (Connection node : primaries.all()) {
                String marker = markerOn(node, shape);
                markers.put(node, marker);
                node.sendCommand(Command.HSETNX, marker, "copy", claim);
                node.sendCommand(Command.HSET, marker, "writer", claim);
                node.sendCommand(Command.HGET, marker, "copy");
                node.getOne();
                node.getOne();
                copies.put(node, node.getBulkReply());
            }
        } catch (RuntimeException e) {
            primaries.close();
            throw e;
        }
    }

    @Override
    public long write(List<Sink.Entry<String>> entries) {
        if (entries.stream().anyMatch(entry -> entry.json().orElse(ABSENT).length >= MOST_BYTES)) {
            throw new Sink.RejectedException("Redis takes no value of 512 MiB");
        }
        Map<Connection, CommandArguments> filling = new HashMap<>();
        List<Connection> awaited = new ArrayList<>();
        BiConsumer<Connection, CommandArguments> send = (node, script) -> {
            node.sendCommand(script);
            awaited.add(node);
        };
        for (Sink.Entry<String> entry : entries) {
            byte[] key = entry.id().getBytes(UTF_8);
            Connection node = primaries.owner(key);
            CommandArguments script = filling.computeIfAbsent(node, this::script)
                    .add(key)
                    .add(entry.json().orElse(ABSENT));
            if (script.size() > 2 * KEYS_PER_SCRIPT) {
                send.accept(node, script);
                filling.remove(node);
            }
        }
        filling.forEach(send);
        awaited.forEach(this::checkClaim);
        return 0;
    }

    @Override
    public Sink.State state() {
        StringJoiner identity = new StringJoiner(" ");
        for (Connection node : markers.keySet()) {
            node.sendCommand(script(node));
            checkClaim(node);
            Map<String, String> replication = Primaries.info(node, "replication");
            if (!"master".equals(replication.get("role"))) {
                throw new JedisException(node.getHostAndPort() + " is not a primary");
            }
            // The replication id is new after each restart and each promotion.
            identity.add(copies.get(node)).add(replication.get("master_replid"));
        }
        return new Sink.State(identity.toString(), 0);
    }

    @Override
    public void close() {
        primaries.close();
    }

    private CommandArguments script(Connection node) {
        return new CommandArguments(Command.EVAL)
                .add(SCRIPT)
                .add(1)
                .add(requireNonNull(markers.get(node)))
                .add(claim);
    }

    private void checkClaim(Connection node) {
        String writer = node.getBulkReply();
        if (writer.isEmpty()) {
            throw new JedisException(node.getHostAndPort() + " has been emptied");
        }
        if (!writer.equals(claim)) {
            throw new Sink.DisplacedException();
        }
    }

    /** A name that falls into one of the node's slots, and that no document can have. */
    private String markerOn(Connection node, String shape) {
        for (int number = 0; ; number++) {
            String marker = "readshape.sink:" + shape + ":" + number;
            if (primaries.owner(marker.getBytes(UTF_8)).equals(node)) {
                return marker;
            }
        }
    }
}
