package dev.readshape.sinks.redis;

import static java.util.Objects.requireNonNull;

import dev.readshape.sinks.delivery.Sink;
import java.util.Map;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisException;

/** One writer's name, and the marker on each primary that holds it for as long as no other has claimed the shape. */
record Claim(String writer, Map<Connection, String> markers) {
    String marker(Connection node) {
        return requireNonNull(markers.get(node));
    }

    /** Sends a command whose reply is for {@link #check}. */
    void ask(Connection node) {
        node.sendCommand(Command.HGET, marker(node), "writer");
    }

    /** Reads a reply that names the marker's writer, and throws unless it is this one. */
    void check(Connection node) {
        String current = node.getBulkReply();
        if (current == null) {
            throw new JedisException(node.getHostAndPort() + " has been emptied");
        }
        if (!current.equals(writer)) {
            throw new Sink.DisplacedException();
        }
    }
}
