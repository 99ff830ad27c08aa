package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.server.Access;
import dev.readshape.server.Limits;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Loopback;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisReadOnlyException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.protocol.ProtocolVersion;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.RedisProtocol;

/** Unmodified clients, each with its own way of connecting. */
class RedisClientsTest {
    private final Shop shop = new Shop(new Access(Shop.TOKEN), Limits.DEFAULT);

    @AfterEach
    void close() {
        shop.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"RESP2", "RESP3"})
    void jedis(RedisProtocol protocol) {
        DefaultJedisClientConfig config = DefaultJedisClientConfig.builder()
                .protocol(protocol)
                .password(Shop.TOKEN)
                .clientName("shop")
                .build();
        try (Jedis jedis = new Jedis(new HostAndPort(Loopback.HOST, shop.redisPort), config)) {
            assertThat(jedis.mget("items:a", "items:none")).containsExactly(Shop.APPLE, null);
            assertThat(jedis.clientGetname()).isEqualTo("shop");
            Pipeline pipeline = jedis.pipelined();
            pipeline.incrBy("views:a", 2);
            pipeline.get("names:b");
            pipeline.exists("items:b");
            assertThat(pipeline.syncAndReturnAll()).containsExactly(2L, "{\"name\":\"Bread\"}", true);
        }
    }

    @ParameterizedTest
    @EnumSource
    void lettuce(ProtocolVersion version) {
        try (RedisClient client =
                RedisClient.create("redis://:%s@%s:%s/0".formatted(Shop.TOKEN, Loopback.HOST, shop.redisPort))) {
            client.setOptions(ClientOptions.builder().protocolVersion(version).build());
            try (StatefulRedisConnection<String, String> connection = client.connect()) {
                RedisCommands<String, String> redis = connection.sync();
                assertThat(redis.get("items:a")).isEqualTo(Shop.APPLE);
                assertThat(redis.mget("items:b", "items:none"))
                        .extracting(KeyValue::hasValue)
                        .containsExactly(true, false);
                assertThat(redis.decr("views:a")).isEqualTo(-1);
                assertThat(redis.info()).contains("ready:1");
                assertThat(redis.command()).hasSize(redis.commandCount().intValue());
                assertThatThrownBy(() -> redis.set("items:a", "")).isInstanceOf(RedisReadOnlyException.class);
            }
        }
    }

    @Test
    void redisCliAndRedisBenchmark() {
        assertThat(run("redis-cli", "-3", "GET", "items:a")).isEqualTo(Shop.APPLE + "\n");
        assertThat(run("redis-cli", "--scan", "--pattern", "shelves:x*")).isEqualTo("shelves:x:1\n");
        assertThat(run("redis-benchmark", "-q", "-n", "2000", "-c", "4", "-P", "10", "INCR", "views:b"))
                .contains("requests per second");
        assertThat(run("redis-cli", "GET", "views:b")).isEqualTo("2000\n");
    }

    private String run(String program, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(program, "-h", Loopback.HOST, "-p", Integer.toString(shop.redisPort), "-a", Shop.TOKEN));
        command.addAll(List.of(arguments));
        return Child.run(command).orThrow();
    }
}
