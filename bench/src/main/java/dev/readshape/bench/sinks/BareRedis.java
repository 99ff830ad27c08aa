package dev.readshape.bench.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** Pipelined {@code SET}s. */
record BareRedis(Jedis client) implements BareClient<Map.Entry<byte[], byte[]>> {
    BareRedis(RedisServer server) {
        this(new Jedis(Loopback.HOST, server.port()));
    }

    @Override
    public Map.Entry<byte[], byte[]> prepare(String key, String json) {
        return Map.entry(("bare:" + key).getBytes(UTF_8), json.getBytes(UTF_8));
    }

    @Override
    public void write(List<List<Map.Entry<byte[], byte[]>>> batches) {
        for (List<Map.Entry<byte[], byte[]>> batch : batches) {
            try (Pipeline pipeline = client.pipelined()) {
                batch.forEach(document -> pipeline.set(document.getKey(), document.getValue()));
            }
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
