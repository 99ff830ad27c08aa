package dev.readshape.sinks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.sinks.delivery.FieldNames;
import dev.readshape.sinks.delivery.Sink;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Writes behind a marker, of which each primary has one. The marker's {@code writer} is the latest claim, so a write that
 * arrives late does nothing. Its {@code copy} is set once, so a new one means that the keys were flushed.
 */
final class RedisWriter implements Sink.Writer<String> {
    private static final String MARKER_PREFIX = "readshape.sink:";

    private final Primaries primaries;
    private final Map<Connection, String> markers = new LinkedHashMap<>();
    private final Claim claim = new Claim(UUID.randomUUID().toString(), markers);
    private final Map<Connection, String> copies = new HashMap<>();
    private final Fence fence;

    RedisWriter(Primaries primaries, String shape) {
        this.primaries = primaries;
        fence = primaries.isCluster()
                ? new ScriptFence(primaries, claim)
                : new WatchFence(primaries.all().get(0), claim);
        try {
            primaries.all().forEach(node -> markers.put(node, markerOn(node, shape)));
            requireNoForeignKeys(shape);
            for (Connection node : primaries.all()) {
                String marker = markers.get(node);
                node.sendCommand(Command.HSETNX, marker, "copy", claim.writer());
                node.sendCommand(Command.HSET, marker, "writer", claim.writer());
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
        fence.write(entries);
        return 0;
    }

    @Override
    public Sink.State state() {
        StringJoiner identity = new StringJoiner(" ");
        for (Connection node : markers.keySet()) {
            claim.ask(node);
            claim.check(node);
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

    /** After resharding, the marker may go by another name. It may also have outlived the documents. */
    private void requireNoForeignKeys(String shape) {
        boolean marked = markers.keySet().stream().anyMatch(this::isMarked) || hasKeys(MARKER_PREFIX + shape);
        if (!(marked && hasJsonObjects(shape)) && hasKeys(shape)) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "Redis holds keys that start with %s: and that Readshape did not write".formatted(shape),
                    "delete them, rename the shape, or name another database");
        }
    }

    private boolean isMarked(Connection node) {
        node.sendCommand(Command.HGET, markers.get(node), "copy");
        return node.getBulkReply() != null;
    }

    private boolean hasJsonObjects(String shape) {
        RedisReader reader = new RedisReader(primaries, shape);
        return primaries
                .scan(shape)
                .anyMatch(keys -> reader.ownership(keys, fields -> !fields.equals(FieldNames.NONE))
                        .containsValue(true));
    }

    private boolean hasKeys(String prefix) {
        return primaries.scan(prefix).anyMatch(keys -> !keys.isEmpty());
    }

    /** A name that falls into one of the node's slots, and that no document can have. */
    private String markerOn(Connection node, String shape) {
        for (int number = 0; ; number++) {
            String marker = MARKER_PREFIX + shape + ":" + number;
            if (primaries.owner(marker.getBytes(UTF_8)).equals(node)) {
                return marker;
            }
        }
    }
}
