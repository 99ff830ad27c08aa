package dev.readshape.tests.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.Layout;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Writers move money while readers watch. A transfer changes three tables so that no part of it can be seen alone, and
 * drops each account's oldest entry, which only a rebuild can follow.
 */
class ConcurrencyTest {
    private static final int BANKS = 2;
    private static final int ACCOUNTS = 12;
    private static final int TRANSFERS = 120;
    private static final int KEPT_ENTRIES = 4;
    private static final Pattern FIELD = Pattern.compile("\"(\\w+)\":(-?\\d+)");

    private static final String MODEL = """
            documents:
              accounts:
                from: account
                load: %s
                fields:
                  - version
                  - balance
                  - stamp
                  - transfers: {one: bank, value: transfers}
                  - newest: {one: entry, order: seq desc, value: seq}
                  - oldest: {min: entry.seq}
                  - entries: {count: entry}
                  - matched: {count: entry, where: seq = parent.version}
            """;

    /** The highest version of each account that any finished read has shown. */
    private final AtomicLongArray seen = new AtomicLongArray(ACCOUNTS);

    private final LongAdder fromMemory = new LongAdder();

    @ParameterizedTest(name = "{0}, load {1}, {2} bytes")
    @CsvSource({
        "POSTGRES, all, 1000000", "POSTGRES, on-demand, 1000000", "POSTGRES, all, 1500",
        "SQLITE, all, 1000000", "SQLITE, on-demand, 1000000", "SQLITE, all, 1500"
    })
    void noAnswerIsHalfATransactionOrOlderThanAnEarlierOne(Database.Kind kind, String load, long budget)
            throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, MODEL.formatted(load)).memoryBytes(budget)) {
            createTables(database);
            fixture.setup();
            fixture.start();
            List<Future<?>> writers = new ArrayList<>();
            for (int seed = 0; seed < 3; seed++) {
                Dice dice = new Dice(seed);
                writers.add(threads.submit(() -> write(database, fixture, dice)));
            }
            List<Future<?>> all = new ArrayList<>(writers);
            for (int seed = 0; seed < 2; seed++) {
                Dice dice = new Dice(-seed);
                all.add(threads.submit(() -> {
                    while (!writers.stream().allMatch(Future::isDone)) {
                        readOne(fixture, dice.between(0, ACCOUNTS - 1));
                        readBank(fixture, dice.between(0, BANKS - 1));
                        LockSupport.parkNanos(50_000);
                    }
                }));
            }
            for (Future<?> thread : all) {
                thread.get();
            }
            fixture.assertEqualsSql();
            assertThat(fromMemory.sum()).isPositive();
        } finally {
            threads.shutdownNow();
        }
    }

    private static void createTables(Database database) {
        database.execute("""
                CREATE TABLE bank(id integer PRIMARY KEY, transfers integer);
                CREATE TABLE account(
                  id integer PRIMARY KEY, bank_id integer REFERENCES bank, version integer, balance integer, stamp integer);
                CREATE TABLE entry(account_id integer REFERENCES account, seq integer, PRIMARY KEY (account_id, seq));
                INSERT INTO bank VALUES (0, 0), (1, 0);
                INSERT INTO account VALUES %s;
                INSERT INTO entry SELECT id, 1 FROM account""".formatted(IntStream.range(0, ACCOUNTS)
                .mapToObj(id -> "(%d, %d, 1, 0, 0)".formatted(id, id % BANKS))
                .collect(joining(", "))));
    }

    private int write(Database database, EngineFixture fixture, Dice dice) throws SQLException {
        try (Connection connection = database.connect()) {
            for (int i = 0; i < TRANSFERS; i++) {
                int payer = dice.between(0, ACCOUNTS - 1);
                int payee = (payer + BANKS * dice.between(1, ACCOUNTS / BANKS - 1)) % ACCOUNTS;
                Jdbc.execute(connection, database.kind() == Database.Kind.SQLITE ? "BEGIN IMMEDIATE" : "BEGIN");
                Jdbc.execute(connection, "UPDATE bank SET transfers = transfers + 1 WHERE id = " + payer % BANKS);
                long version = book(connection, payer, -i);
                book(connection, payee, i);
                Jdbc.execute(connection, "COMMIT");
                if (dice.oneIn(4)) {
                    fixture.sync();
                    assertThat(readOne(fixture, payer)).as("a fresh read").isGreaterThanOrEqualTo(version);
                }
            }
        }
        return TRANSFERS;
    }

    private static long book(Connection connection, int account, int amount) throws SQLException {
        long version = Jdbc.one(connection, """
                UPDATE account SET version = version + 1, balance = balance + ?,
                  stamp = (SELECT transfers FROM bank WHERE id = bank_id)
                WHERE id = ? RETURNING version""", row -> row.getLong(1), amount, account);
        Jdbc.execute(
                connection,
                List.of(
                        "INSERT INTO entry VALUES (%d, %d)".formatted(account, version),
                        "DELETE FROM entry WHERE account_id = %d AND seq <= %d"
                                .formatted(account, version - KEPT_ENTRIES)));
        return version;
    }

    private long readOne(EngineFixture fixture, int account) {
        long floor = seen.get(account);
        EngineFixture.Answer answer = fixture.read("accounts", Integer.toString(account));
        fromMemory.add(answer.fromMemory() ? 1 : 0);
        return check(account, floor, answer.json()).get("version");
    }

    /** Documents that are read together come from one moment. */
    private void readBank(EngineFixture fixture, int bank) {
        DocumentShape documents = fixture.engine().documents("accounts");
        int[] accounts =
                IntStream.range(0, ACCOUNTS).filter(id -> id % BANKS == bank).toArray();
        long[] floors = Arrays.stream(accounts).mapToLong(seen::get).toArray();
        List<Optional<Key>> keys = Arrays.stream(accounts)
                .mapToObj(id -> documents.key(List.of(Integer.toString(id))))
                .toList();
        Buffer out = new Buffer();
        String json = documents.batch(keys).readArray(out) == Layout.Outcome.FOUND
                ? out.toString()
                : new String(Waits.result(documents.batch(keys).fetchArray()), UTF_8);
        String[] each = json.split("},", -1);
        long balance = 0;
        long bookings = 0;
        Set<Long> transfers = new HashSet<>();
        for (int i = 0; i < accounts.length; i++) {
            Map<String, Long> account = check(accounts[i], floors[i], each[i]);
            balance += account.get("balance");
            bookings += account.get("version") - 1;
            transfers.add(account.get("transfers"));
        }
        assertThat(balance).as(json).isZero();
        assertThat(transfers).as(json).containsExactly(bookings / 2);
    }

    private Map<String, Long> check(int account, long floor, String json) {
        Map<String, Long> fields = FIELD.matcher(json)
                .results()
                .collect(Collectors.toMap(field -> field.group(1), field -> Long.parseLong(field.group(2))));
        long version = fields.get("version");
        long entries = Math.min(version, KEPT_ENTRIES);
        assertThat(fields)
                .containsAllEntriesOf(
                        Map.of("newest", version, "oldest", version - entries + 1, "entries", entries, "matched", 1L));
        assertThat(fields.get("transfers")).as(json).isGreaterThanOrEqualTo(fields.get("stamp"));
        assertThat(version).as("the version of account " + account).isGreaterThanOrEqualTo(floor);
        seen.accumulateAndGet(account, version, Math::max);
        return fields;
    }
}
