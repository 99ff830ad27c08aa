package dev.readshape.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.sinks.delivery.Sink;
import dev.readshape.sinks.delivery.Sinks;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Certificate;
import dev.readshape.testkit.Child;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What every sink promises. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SinkContract<S extends Store> {
    static final String PASSWORD = "s3cret-w0rd";
    static final String OLD_DOCUMENT = "{\"code\":\"old\",\"version\":0,\"note\":null,\"seller\":null,\"steps\":[]}";
    /** Held, because the log manager forgets a logger that nothing refers to. */
    private static final java.util.logging.Logger ROOT_LOG = java.util.logging.Logger.getLogger("");

    Certificate certificate;
    S store;
    Shop shop;

    abstract S launch();

    @BeforeAll
    void launchStore() {
        ROOT_LOG.setLevel(java.util.logging.Level.SEVERE);
        certificate = new Certificate();
        store = launch();
    }

    @AfterAll
    void closeStore() {
        ROOT_LOG.setLevel(java.util.logging.Level.INFO);
        store.close();
        certificate.close();
    }

    @BeforeEach
    void openShop() {
        shop = new Shop();
    }

    @AfterEach
    void closeShop() {
        shop.close();
    }

    @Test
    void equalsTheSqlWithBothSidesKilledUnderRandomWrites() {
        Path model = model();
        Random random = new Random(1);
        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> {
            while (writing.get()) {
                shop.writeAtRandom(random, 20);
                Waits.sleep(Duration.ofMillis(100));
            }
        });
        try (Child first = Instance.spawn(model)) {
            Await.until(
                    "the sink has documents", () -> !store.documents(shop.shape).isEmpty());
            store.crash();
            Waits.sleep(Duration.ofSeconds(2));
            first.kill();
        } finally {
            writing.set(false);
        }
        writes.join();
        shop.writeAtRandom(random, 50);
        try (Instance second = new Instance(model)) {
            shop.assertConverges(store);
            shop.writeAtRandom(random, 200);
            shop.assertConverges(store);
            assertThat(second.engine.verify(false)).allMatch(result -> result.different() == 0);
        }
    }

    @Test
    void isRefilledWhenItComesBackEmptyAndOnlyThen() {
        Path model = model();
        try (Instance instance = new Instance(model)) {
            instance.deliver();
            store.empty(shop.shape);
            shop.assertConverges(store);
            assertThat(instance.status().figures().get("refills")).isPositive();
        }
        store.empty(shop.shape);
        try (Instance instance = new Instance(model)) {
            shop.assertConverges(store);
            instance.deliver();
        }
        try (Instance instance = new Instance(model)) {
            shop.database.execute("UPDATE parcel SET note = 'new' WHERE id = 1");
            instance.deliver();
            shop.assertConverges(store);
            assertThat(instance.status().figures()).containsEntry("refills", 0L);
        }
    }

    @Test
    void followsAChangedModelAndExpiryWithNothingInMemory() {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
        }
        Path changed = shop.model(
                "key: id, keep: 4s after created_at, load: on-demand, fields: [code]", store.kind(), store.address());
        shop.database.execute("UPDATE parcel SET created_at = CASE WHEN id % 2 = 0 THEN now() END");
        try (Instance instance = new Instance(changed, Instance.NAME, 1, Clock.systemUTC())) {
            instance.deliver();
            shop.assertConverges(
                    store, "SELECT id, json_build_object('code', code) FROM parcel WHERE created_at IS NULL");
        }
    }

    @Test
    void skipsNoChangeAcrossAReload() {
        Random random = new Random(2);
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            shop.model("key: code, fields: [code, note]", store.kind(), store.address());
            CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> {
                for (int round = 0; round < 10; round++) {
                    shop.writeAtRandom(random, 20);
                }
            });

            Waits.result(instance.engine.reload((spec, problems) -> {}));

            writes.join();
            shop.database.execute("UPDATE parcel SET note = 'after' WHERE id % 2 = 0");
            shop.assertConverges(store, "SELECT code, json_build_object('code', code, 'note', note) FROM parcel");
        }
    }

    @Test
    void verifyFindsAndRepairsWhatWasChangedBehindItsBack() {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            store.put(shop.shape, Shop.code(3), "{\"version\":-1}");
            store.put(shop.shape, "nobody", OLD_DOCUMENT);
            shop.database.execute("INSERT INTO parcel (code) VALUES ('late')");

            Verification found = instance.engine
                    .feature(Sinks.class)
                    .verify(true, new VerifyProgress())
                    .get(0);

            assertThat(found.examples())
                    .extracting(Verification.Difference::key)
                    .containsExactlyInAnyOrder("[\"P:é%3\"]", "[\"nobody\"]");
            assertThat(found.repaired()).isEqualTo(2);
            shop.assertConverges(store);
            Verification after = instance.engine
                    .feature(Sinks.class)
                    .verify(false, new VerifyProgress())
                    .get(0);
            assertThat(after.different()).isZero();
            assertThat(after.compared()).isGreaterThanOrEqualTo(60);
        }
    }

    @Test
    void deletesNothingThatSomebodyElseAdds() {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            store.put(shop.shape, "theirs", "{\"cart\":1}");
            store.put(shop.shape, "theirs:too", "{\"cart\":2}");

            assertThat(instance.engine
                            .feature(Sinks.class)
                            .verify(true, new VerifyProgress())
                            .get(0))
                    .returns(2L, Verification::different)
                    .returns(0L, Verification::repaired);

            assertThat(instance.status().problem()).contains("did not write", "theirs");
            assertThat(store.documents(shop.shape)).hasSize(62).containsKeys("theirs", "theirs:too");
        }
    }

    @Test
    void anEarlierWritersLateWriteNeverFollowsANewClaim() {
        Path withoutSink = shop.folder.write(
                "plain.yaml",
                "source: %s\ndocuments: {%s: {from: parcel, key: code, fields: [code]}}"
                        .formatted(shop.database.url(), shop.shape));
        Instance.setUp(withoutSink, Instance.NAME);
        try (Instance instance = new Instance(withoutSink)) {
            Key key = instance.engine.documents(shop.shape).key(List.of("k")).orElseThrow();
            writeLate(instance.sink(store.kind(), store.address(), shop.shape), key);
        }
        assertThat(store.documents(shop.shape).get("k")).contains("newer");
    }

    /** Checks that the address works, that a wrong password does not, and that the problem shows neither. */
    void assertSecured(String address, String untrustingAddress) {
        try (Instance instance = new Instance(shop.model(store.kind(), address))) {
            instance.deliver();
            assertThat(instance.engine
                            .feature(Sinks.class)
                            .verify(false, new VerifyProgress())
                            .get(0)
                            .compared())
                    .isEqualTo(60);
        }
        for (String refused : List.of(address.replace(PASSWORD, PASSWORD + "x"), untrustingAddress)) {
            try (Instance instance = new Instance(shop.model(store.kind(), refused))) {
                Await.until(
                        "the sink reports it", () -> instance.status().state().equals("broken"));
                assertThat(instance.engine.status().toString()).doesNotContain(PASSWORD);
            }
        }
    }

    /** The statement makes parcel 1 a document that the store refuses. */
    void assertRejectionBlocksNothing(Runnable prepare, String statement) {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            prepare.run();
            shop.database.execute("UPDATE parcel SET note = 'fine'; " + statement);
            instance.deliver();

            assertThat(store.documents(shop.shape))
                    .hasSize(59)
                    .doesNotContainKey(Shop.code(0))
                    .allSatisfy((key, json) -> assertThat(json).contains("fine"));
            assertThat(instance.status().problem()).contains("1 document(s) rejected", Shop.code(0));
            assertThat(instance.engine
                            .feature(Sinks.class)
                            .verify(false, new VerifyProgress())
                            .get(0)
                            .different())
                    .isEqualTo(1);

            shop.database.execute("UPDATE parcel SET note = 'mended' WHERE id = 1");
            instance.deliver();
            shop.assertConverges(store);
            assertThat(instance.status().problem()).isNull();
        }
    }

    /** Checks that the sink gives this reason, and that the store then holds what it did before. */
    void assertRefused(String reason) {
        Map<String, String> before = store.documents(shop.shape);
        try (Instance instance = new Instance(model())) {
            Await.until(
                    "the sink says: " + reason,
                    () -> String.valueOf(instance.status().problem()).contains(reason));
            assertThat(instance.status().state()).isEqualTo("broken");
        }
        assertThat(store.documents(shop.shape)).isEqualTo(before);
    }

    Path model() {
        return shop.model(store.kind(), store.address());
    }

    /** A store may refuse the new claim while the old connection lives, or refuse the old connection's write. */
    private static <I> void writeLate(Sink<I> sink, Key key) {
        Function<String, List<Sink.Entry<I>>> version = name -> List.of(new Sink.Entry<>(
                sink.id(key), Optional.of("{\"code\":\"%s\"}".formatted(name).getBytes(UTF_8))));
        Sink.Writer<I> earlier = sink.claim();
        CompletableFuture<Void> later = CompletableFuture.runAsync(() -> {
            try (Sink.Writer<I> writer = sink.claim()) {
                writer.write(version.apply("newer"));
            }
        });
        try (earlier) {
            later.copy().completeOnTimeout(null, 2, TimeUnit.SECONDS).join();
            earlier.write(version.apply("older"));
        } catch (Sink.DisplacedException e) {
            assertThat(e).hasMessageContaining("taken over");
        }
        later.join();
    }
}
