package dev.readshape.tests.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.simulation.Seeds;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No read is older than an acknowledged commit, and no session goes back in time. */
class ProxyConsistencyTest {
    private static final int ROWS = 4;
    private static final int SESSIONS = 10;
    private static final String SCHEMA = """
            CREATE TABLE tally(id int PRIMARY KEY, n int NOT NULL, tags int[] NOT NULL DEFAULT '{}');
            INSERT INTO tally SELECT g, 0 FROM generate_series(1, %s) g;
            CREATE FUNCTION bump(int) RETURNS int LANGUAGE sql AS 'UPDATE tally SET n = n + 1 WHERE id = $1 RETURNING n';
            CREATE PROCEDURE raise(int, INOUT n int) LANGUAGE plpgsql AS 'BEGIN n := bump($1); COMMIT; END'""".formatted(ROWS);

    private static final String UPDATE = "UPDATE tally SET n = n + 1 WHERE id = %s RETURNING n";

    /** The statements of each way to add one. Exactly one of them gives the new count. */
    private static final List<List<String>> WRITES = List.of(
            List.of(UPDATE),
            List.of("BEGIN", UPDATE, "COMMIT"),
            List.of("BEGIN; SET LOCAL synchronous_commit = off; " + UPDATE + "; COMMIT"),
            List.of("SELECT bump(%s)"),
            List.of("WITH changed AS (" + UPDATE + ") SELECT n FROM changed"),
            List.of("CALL raise(%s, NULL)"));

    /** Maintained, kept as the source wrote it, in a transaction, and passed. */
    private static final List<List<String>> READS = List.of(
            List.of("SELECT n FROM tally WHERE id = %s"),
            List.of("SELECT n FROM tally WHERE id = %s"),
            List.of("SELECT max(n) FROM tally WHERE id IN (%s, 0)"),
            List.of("SELECT n, tags FROM tally WHERE id = %s"),
            List.of("BEGIN", "SELECT n FROM tally WHERE id = %s", "COMMIT"),
            List.of("SELECT n, random() FROM tally WHERE id = %s"));

    static LongStream seeds() {
        return Seeds.chosen(2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyReadSeesWhatWasAcknowledgedAndWhatItsSessionHasSeen(long seed) {
        try (Proxied proxied = Proxied.over(SCHEMA).start()) {
            assertThat(new Crowd(proxied, seed).run(1500)).isNull();
        }
    }

    @Test
    void withoutTheWaitAReadIsStale() {
        try (Proxied proxied = Proxied.over(SCHEMA).start()) {
            proxied.syncs = real -> () -> CompletableFuture.completedFuture(true);
            assertThat(new Crowd(proxied, 1).run(200_000)).contains("was expected");
        }
    }

    @Test
    void whileTheStreamLagsEveryReadIsPassedAndNoWriteWaits() {
        String read = "SELECT n FROM tally WHERE id = 1";
        try (Proxied proxied = Proxied.over(SCHEMA).start();
                WireClient reader = proxied.client();
                WireClient writer = proxied.client()) {
            proxied.held(() -> reader.column(read));
            CompletableFuture<Boolean> released = new CompletableFuture<>();
            proxied.syncs = real -> () -> released.thenCompose(go -> real.get());
            writer.run(UPDATE.formatted(1) + "; BEGIN");
            writer.run("COMMIT AND CHAIN");
            assertThat(proxied.neverHeld(() -> reader.column(read))).containsExactly("1");
            released.complete(true);
            assertThat(proxied.held(() -> reader.column(read))).containsExactly("1");
        }
    }

    @Test
    void pastASecondWithoutWordFromTheSourceEveryReadIsPassed() {
        String read = "SELECT n FROM tally WHERE id = 1";
        try (Proxied proxied = Proxied.over(SCHEMA).start();
                WireClient reader = proxied.client()) {
            proxied.held(() -> reader.column(read));
            proxied.syncs = real -> CompletableFuture::new;
            Waits.sleep(Duration.ofMillis(1100));
            proxied.neverHeld(() -> reader.column(read));
        }
    }

    @Test
    void aCommitThatNoQuerySeesYetIsNotShown() throws Exception {
        String read = "SELECT n FROM tally WHERE id = 1";
        String waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
        try (PostgresServer server = PostgresServer.launch(
                Map.of("synchronous_standby_names", "absent", "synchronous_commit", "local", "fsync", "off"))) {
            Database database = server.newDatabase();
            database.execute(SCHEMA);
            try (Proxied proxied = new Proxied(database, database.url(), "proxy: {tables: all}").start();
                    WireClient reader = proxied.client();
                    WireClient writer = proxied.direct()) {
                proxied.held(() -> reader.column(read));
                writer.send(WireClient.query("SET synchronous_commit = on; " + UPDATE.formatted(1)));
                Await.until("the commit waits", () -> database.number("SELECT count(*) " + waiting) == 1);
                for (int i = 0; i < 30; i++) {
                    Waits.sleep(Duration.ofMillis(10));
                    assertThat(reader.column(read)).containsExactly("0");
                }
                database.rows("SELECT pg_cancel_backend(pid) " + waiting);
                writer.readUntil('Z');
                proxied.fixture.sync();
                assertThat(proxied.held(() -> reader.column(read))).containsExactly("1");
            }
        }
    }

    @Test
    void twoProxiesSeeEachOthersWritesAtOnce() {
        String read = "SELECT n FROM tally WHERE id = 1";
        try (Proxied first = Proxied.over(SCHEMA).start()) {
            assertThat(first.status().consistency()).isEqualTo("stream");
            Proxied second = new Proxied(first.database, first.database.url(), "proxy: {tables: all}");
            second.fixture.instance("second");
            try (WireClient reader = first.client();
                    WireClient writer = second.start().client()) {
                assertThat(List.of(first.status().consistency(), second.status().consistency()))
                        .containsOnly("fresh");
                first.held(() -> reader.column(read));
                for (int i = 0; i < 200; i++) {
                    assertThat(writer.column(UPDATE.formatted(1))).isEqualTo(reader.column(read));
                }
            } finally {
                second.stop();
                second.fixture.close();
            }
            first.fixture.await(
                    "it is alone again", () -> first.status().consistency().equals("stream"));
        }
    }

    /** Sessions that write through the proxy and around it, and read. */
    private static final class Crowd {
        final Proxied proxied;
        final long seed;
        final AtomicIntegerArray acknowledged = new AtomicIntegerArray(ROWS + 1);
        final AtomicReference<String> fault = new AtomicReference<>();

        Crowd(Proxied proxied, long seed) {
            this.proxied = proxied;
            this.seed = seed;
        }

        /** Runs until memory has answered so many reads. Returns the first fault, or null. */
        @Nullable
        String run(int hits) {
            long deadline = Waits.deadline(Duration.ofMinutes(2));
            List<CompletableFuture<Void>> sessions = IntStream.range(0, SESSIONS)
                    .mapToObj(i -> CompletableFuture.runAsync(
                            () -> act(
                                    new Random(seed * SESSIONS + i),
                                    () -> fault.get() == null
                                            && proxied.status().fromMemory() < hits
                                            && !Waits.hasPassed(deadline)),
                            task -> new Thread(task).start()))
                    .toList();
            sessions.forEach(CompletableFuture::join);
            assertThat(fault.get() != null || proxied.status().fromMemory() >= hits)
                    .as("%s", proxied.status())
                    .isTrue();
            return fault.get();
        }

        private void act(Random dice, BooleanSupplier goesOn) {
            int[] seen = new int[ROWS + 1];
            try (WireClient client = proxied.client();
                    WireClient around = proxied.direct()) {
                for (int step = 0; step % 20 != 0 || goesOn.getAsBoolean(); step++) {
                    int row = 1 + dice.nextInt(ROWS);
                    int choice = dice.nextInt(20);
                    if (choice == 0) {
                        around.run(UPDATE.formatted(row));
                        continue;
                    }
                    List<String> statements = choice < 3
                            ? WRITES.get(dice.nextInt(WRITES.size()))
                            : READS.get(dice.nextInt(READS.size()));
                    int least = Math.max(seen[row], acknowledged.get(row));
                    seen[row] = Integer.parseInt(String.join(
                            "",
                            statements.stream()
                                    .flatMap(sql -> client.column(sql.formatted(row)).stream())
                                    .toList()));
                    if (seen[row] < least) {
                        fault.compareAndSet(
                                null,
                                "seed %d: %s gave %d where %d was expected"
                                        .formatted(seed, statements, seen[row], least));
                    }
                    if (choice < 3) {
                        acknowledged.accumulateAndGet(row, seen[row], Math::max);
                    }
                }
            }
        }
    }
}
