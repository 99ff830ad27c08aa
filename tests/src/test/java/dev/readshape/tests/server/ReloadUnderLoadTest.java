package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database.Kind;
import dev.readshape.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The seed draws the models and the requests. No request may fail, and the writers leave item 1 and its reviews alone. */
class ReloadUnderLoadTest {
    private static final int RELOADS = Integer.getInteger("readshape.reloads", 6);

    private final AtomicBoolean running = new AtomicBoolean(true);
    private final List<CompletableFuture<?>> clients = new ArrayList<>();
    private final AtomicLong committed = new AtomicLong();
    private final AtomicLong seen = new AtomicLong();
    private final AtomicLong counted = new AtomicLong();
    private final AtomicLong appended = new AtomicLong();

    @ParameterizedTest
    @CsvSource({"POSTGRES, 1", "SQLITE, 2"})
    void nothingPausesOrIsLost(Kind kind, long seed) {
        Random random = new Random(seed);
        try (RedisServer store = RedisServer.launch();
                Reloading server = new Reloading(kind, model(random, store))) {
            try {
                startClients(server, random);
                for (int i = 0; i < RELOADS && clients.stream().noneMatch(CompletableFuture::isDone); i++) {
                    server.fixture.model(model(random, store));
                    CompletableFuture<?> another = random.nextInt(3) == 0
                            ? server.fixture.engine().reload((spec, problems) -> {})
                            : CompletableFuture.completedFuture(true);
                    server.post("reload");
                    another.join();
                }
            } finally {
                running.set(false);
            }
            clients.forEach(CompletableFuture::join);

            server.fixture.assertHeldEqualsSql();
            assertThat(server.post("verify")).contains("\"outcome\":\"equal\"");
            server.fixture.crash();
            server.fixture.start().awaitReady().assertHeldEqualsSql();
            server.fixture.stop();
            assertThat(server.database.number("SELECT sum(views + likes) FROM item"))
                    .isPositive()
                    .isEqualTo(counted.get());
            assertThat(server.database.number("SELECT count(*) - 2 FROM review"))
                    .isPositive()
                    .isEqualTo(appended.get());
        }
    }

    private void startClients(Reloading server, Random seeds) {
        repeat(seeds, random -> {
            long version = committed.get() + 1;
            server.database.execute("UPDATE item SET name = '%d', note = 'v%1$d' WHERE id IN (2, %d)"
                    .formatted(version, 3 + random.nextInt(Reloading.ITEMS)));
            committed.set(version);
            Waits.sleep(Duration.ofMillis(20));
        });
        repeat(seeds, random -> {
            long id = 10 + appended.get();
            server.http
                    .post("/v1/appends/posts", "{\"id\":%d,\"item_id\":2,\"stars\":3}".formatted(id))
                    .orThrow();
            appended.incrementAndGet();
            Waits.sleep(Duration.ofMillis(20));
        });
        repeat(seeds, random -> {
            server.post("counters/n/" + (2 + random.nextInt(5)));
            counted.incrementAndGet();
        });
        repeat(seeds, random -> {
            assertThat(server.fromMemory("documents/steady/1")).isEqualTo("{\"name\":\"name1\",\"stars\":[5,4]}");
            assertThat(server.fromMemory("lists/reviews/1")).isEqualTo("[{\"stars\":5},{\"stars\":4}]");
            assertThat(server.http.get("/ready").status()).isEqualTo(200);
        });
        repeat(seeds, random -> {
            boolean fresh = random.nextInt(4) == 0;
            long least = Math.max(seen.get(), fresh ? committed.get() : 0);
            String name = server.get("documents/changing/2?fresh=" + fresh).split("\"", -1)[3];
            seen.set(name.equals("name2") ? 0 : Long.parseLong(name));
            assertThat(seen.get()).isGreaterThanOrEqualTo(least);
            assertThat(server.get("search/%s?q=name1".formatted(random.nextBoolean() ? "steady" : "changing")))
                    .contains("name1");
        });
    }

    private void repeat(Random seeds, Consumer<Random> step) {
        Random random = new Random(seeds.nextLong());
        clients.add(CompletableFuture.runAsync(
                () -> {
                    do {
                        step.accept(random);
                        Waits.sleep(Duration.ofMillis(5));
                    } while (running.get());
                },
                task -> new Thread(task).start()));
    }

    private static String model(Random random, RedisServer store) {
        return """
                documents:
                  steady: {from: item, fields: [name, {stars: {many: review, order: id, value: stars}}], search: [name]}
                  changing: {from: item, fields: [name%s], search: [name]}
                  %s
                lists:
                  reviews: {from: review, partition: item_id, order: id, fields: [stars]}
                  %s
                counters:
                  n: {table: item, column: %s, flush: %s}
                  %s
                appends: {posts: {table: review, fields: [id, item_id, stars]}}
                sinks: {out: {redis: "%s", documents: [steady%s]}}
                """.formatted(
                pick(random, "", ", note", ", code, views"),
                pick(random, "", "extra: {from: review, fields: [stars]}", "extra: {from: item, fields: [likes]}"),
                pick(
                        random,
                        "",
                        "wide: {from: review, partition: item_id, order: id, fields: [id, item_id, {twice: {sql: stars * 2}}]}"),
                pick(random, "views", "likes"),
                pick(random, "50ms", "1d"),
                pick(random, "", "other: {table: review, column: stars}"),
                store.url(),
                pick(random, "", ", changing"));
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
