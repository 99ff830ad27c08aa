package dev.readshape.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ModelException;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.RedisServer;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisSinkTest extends SinkContract<RedisStore> {
    private RedisServer server;

    @Override
    RedisStore launch() {
        server = RedisServer.launch();
        return RedisStore.of(server);
    }

    @Test
    void noticesARestartFromAnOldSnapshotWhileNothingChanges() {
        try (RedisStore own = RedisStore.of(RedisServer.launch());
                Instance instance = new Instance(shop.model("redis", own.address()))) {
            instance.deliver();
            own.primaries().get().get(0).call("SAVE");
            shop.writeAtRandom(new Random(2), 100);
            instance.deliver();
            own.crash();
            shop.assertConverges(own);
        }
    }

    @Test
    void leavesOtherKeysAloneAndSpellsCompositeKeysAsTheProtocolDoes() {
        server.call("SET", shop.shape + "s:1", "theirs");
        server.call("SET", shop.shape, "theirs");
        shop.database.execute("ALTER TABLE parcel ADD UNIQUE (id, code); UPDATE parcel SET code = 'a:b%' WHERE id = 1");
        try (Instance instance = new Instance(shop.model("key: [id, code], fields: [id]", "redis", store.address()))) {
            instance.deliver();
            assertThat(server.call("MGET", shop.shape + "s:1", shop.shape, shop.shape + ":1:a%3Ab%25"))
                    .isEqualTo("theirs\ntheirs\n{\"id\":1}");
        }
    }

    @Test
    void refusesAPrefixThatIsSomebodyElses() {
        store.put(shop.shape, "theirs", "{}");
        try (Instance instance = new Instance(model())) {
            Await.until("the sink reports it", () -> instance.status().state().equals("broken"));
            assertThat(instance.status().problem()).contains("Readshape did not write");
            assertThat(store.documents(shop.shape)).containsOnlyKeys("theirs");

            server.call("DEL", shop.shape + ":theirs");
            shop.assertConverges(store);
        }
    }

    @Test
    void refusesAPrefixThatSomebodyHasTakenSinceItWasOurs() {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
        }
        server.call("EVAL", "return redis.call('DEL', unpack(redis.call('KEYS', ARGV[1])))", "0", shop.shape + ":*");
        store.put(shop.shape, "theirs", "7");
        assertRefused("did not write");
    }

    @Test
    void aStalledStoreDelaysNoReadAndGetsRepeatedChangesAsOne() {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            Await.until("the copy is counted", () -> instance.status().figures().get("backlog") == 0);
            long before = instance.status().figures().get("written");
            Child.signal("STOP", List.of(server.pid()));
            try {
                shop.database.execute("BEGIN; UPDATE parcel SET version = DEFAULT WHERE id = 1; COMMIT;".repeat(300));
                assertThat(Waits.result(instance.engine.sync())).isTrue();
            } finally {
                Child.signal("CONT", List.of(server.pid()));
            }
            shop.assertConverges(store);
            assertThat(instance.status().figures().get("written") - before).isLessThan(10);
        }
    }

    @Test
    void aSecondInstanceTakesOverAndTheFirstSaysSo() {
        Path model = model();
        Instance.setUp(model, "second");
        try (Instance first = new Instance(model)) {
            first.deliver();
            try (Instance second = new Instance(model, "second", Instance.ROOMY, Clock.systemUTC())) {
                second.deliver();
                Await.until(
                        "the first steps back",
                        () -> String.valueOf(first.status().problem()).contains("taken over"));
                shop.writeAtRandom(new Random(3), 100);
                shop.assertConverges(store);
            }
        }
    }

    @Test
    void worksOverTlsWithAPassword() {
        int port = Loopback.freePort();
        try (RedisServer secure = RedisServer.launch(
                "--tls-port", Integer.toString(port),
                "--tls-cert-file", certificate.file().toString(),
                "--tls-key-file", certificate.keyFile().toString(),
                "--tls-auth-clients", "no")) {
            secure.call(
                    "ACL",
                    "SETUSER",
                    "app",
                    "on",
                    ">" + PASSWORD,
                    "~" + shop.shape + ":*",
                    "~readshape.sink:*",
                    "+watch",
                    "+multi",
                    "+exec",
                    "+mset",
                    "+del",
                    "+mget",
                    "+scan",
                    "+hget",
                    "+hset",
                    "+hsetnx",
                    "+info",
                    "+select",
                    "+cluster|slots");
            String address = "rediss://app:%s@%s:%d/2".formatted(PASSWORD, Loopback.HOST, port);
            assertSecured(address + "?cacert=" + certificate.file(), address);
            assertThat(secure.call("INFO", "keyspace")).contains("db2:keys=61");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ' ',
            value = {
                "redis http://app:s3cret-w0rd@127.0.0.1:1",
                "redis redis://app:s3cret-w0rd%@127.0.0.1:1",
                "redis redis://app:s3cret-w0rd@127.0.0.1:1?cacert=ca.pem",
                "redis rediss://app:s3cret-w0rd@127.0.0.1:1?cacert=missing.pem",
                "kafka 127.0.0.1:1?pasword=s3cret-w0rd",
                "kafka 127.0.0.1:1?topic.partitions=0",
                "kafka 127.0.0.1:1?partitioner.ignore.keys=true",
                "mongodb mongodb://app:s3cret-w0rd@127.0.0.1:1",
                "mongodb mongodb://app:s3cret-w0rd:@127.0.0.1:1/shop",
                "postgres mysql://app:s3cret-w0rd@127.0.0.1:1/shop"
            })
    void aMalformedAddressIsAnErrorInTheModel(String kind, String address) {
        Path model = shop.model(kind, address);
        assertThatThrownBy(() -> new Instance(model))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("the address of the sink out is malformed")
                .hasMessageNotContaining(PASSWORD);
    }
}
