package dev.readshape.sinks;

import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.RedisCluster;
import dev.readshape.testkit.RedisServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import redis.clients.jedis.Jedis;

/** Redis, single or Cluster. */
record RedisStore(String address, Supplier<List<RedisServer>> primaries, Runnable crashing, Runnable closing)
        implements Store {
    static RedisStore of(RedisServer server) {
        Runnable restart = () -> {
            server.kill();
            server.start();
        };
        return new RedisStore(server.url(), () -> List.of(server), restart, server::close);
    }

    static RedisStore of(RedisCluster cluster) {
        return new RedisStore(cluster.url(), cluster::primaries, cluster::failOver, cluster::close);
    }

    @Override
    public String kind() {
        return "redis";
    }

    @Override
    public Map<String, String> documents(String shape) {
        Map<String, String> documents = new HashMap<>();
        for (RedisServer primary : primaries.get()) {
            try (Jedis client = new Jedis(Loopback.HOST, primary.port())) {
                client.keys(shape + ":*")
                        .forEach(key ->
                                documents.compute(key.substring(shape.length() + 1), (same, none) -> client.get(key)));
            }
        }
        return documents;
    }

    @Override
    public void crash() {
        crashing.run();
    }

    /** One primary of a cluster is enough. */
    @Override
    public void empty(String shape) {
        primaries.get().get(0).call("FLUSHALL");
    }

    @Override
    public void put(String shape, String key, String json) {
        for (RedisServer primary : primaries.get()) {
            try (Jedis client = new Jedis(Loopback.HOST, primary.port())) {
                client.set(shape + ":" + key, json);
            } catch (redis.clients.jedis.exceptions.JedisMovedDataException e) {
                // Another primary has the key's slot.
            }
        }
    }

    @Override
    public void close() {
        closing.run();
    }
}
