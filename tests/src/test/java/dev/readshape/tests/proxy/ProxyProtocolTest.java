package dev.readshape.tests.proxy;

import static dev.readshape.tests.proxy.WireClient.FLUSH;
import static dev.readshape.tests.proxy.WireClient.SYNC;
import static dev.readshape.tests.proxy.WireClient.bind;
import static dev.readshape.tests.proxy.WireClient.describe;
import static dev.readshape.tests.proxy.WireClient.execute;
import static dev.readshape.tests.proxy.WireClient.message;
import static dev.readshape.tests.proxy.WireClient.parse;
import static dev.readshape.tests.proxy.WireClient.query;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.proxy.wire.Message;
import dev.readshape.server.Limits;
import dev.readshape.tests.simulation.Seeds;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each exchange gets the same bytes as from the source itself. */
class ProxyProtocolTest {
    private static final String POSTS = "SELECT title, score FROM post WHERE author_id = $1 ORDER BY id";
    private static final String TITLE = "SELECT title FROM post WHERE id = 1";

    /** The id of {@code abs(integer)}. */
    private static final int ABS = 1397;

    private static Proxied proxied;

    @BeforeAll
    static void start() {
        proxied = Proxied.serving("CREATE TABLE scratch(n int, body text)");
    }

    @AfterAll
    static void stop() {
        proxied.close();
    }

    /** Each is one or more batches. The posts' statement is held, and {@code s} stands for it. */
    static Stream<Arguments> exchanges() {
        byte[] run = execute("", 0);
        byte[] ofAda = bind("", "s", false, 1);
        return Stream.of(
                exchange("a named statement", ofAda, describe('P', ""), run, SYNC),
                exchange("binary rows, undescribed", bind("", "s", true, 1), run, SYNC),
                exchange("a binary value", bind("", "s", false, new byte[] {0, 0, 0, 2}), run, SYNC),
                exchange("a binary value that is too short", bind("", "s", false, new byte[] {0, 2}), run, SYNC),
                exchange("NULL", bind("", "s", false, (Object) null), run, SYNC),
                exchange(
                        "values that are no integers",
                        bind("", "s", false, "1.0"),
                        run,
                        SYNC,
                        bind("", "s", false, "1e0"),
                        run,
                        SYNC,
                        bind("", "s", false, 1L << 40),
                        run,
                        SYNC),
                exchange("a value with spaces", bind("", "s", false, " 1 "), run, SYNC),
                exchange("too many values", bind("", "s", false, 1, 2), run, SYNC),
                exchange(
                        "describing first",
                        parse("", POSTS),
                        describe('S', ""),
                        SYNC,
                        bind("", "", false, 1),
                        run,
                        SYNC,
                        bind("", "", false, "x"),
                        run,
                        SYNC),
                exchange(
                        "a row limit",
                        ofAda,
                        execute("", 1),
                        execute("", 1),
                        execute("", 1),
                        SYNC,
                        ofAda,
                        execute("", 2),
                        SYNC,
                        ofAda,
                        execute("", 3),
                        SYNC),
                exchange(
                        "a named portal",
                        query("BEGIN"),
                        bind("p", "s", false, 1),
                        execute("p", 1),
                        SYNC,
                        execute("p", 5),
                        SYNC,
                        query("COMMIT")),
                exchange("two reads before a Sync", ofAda, run, bind("", "s", false, 2), run, SYNC),
                exchange(
                        "an error in a pipeline",
                        ofAda,
                        run,
                        parse("", "SELECT 1 / 0"),
                        bind("", "", false),
                        run,
                        ofAda,
                        run,
                        SYNC,
                        ofAda,
                        run,
                        SYNC),
                exchange("a Flush", ofAda, run, FLUSH, ofAda, run, SYNC, SYNC),
                exchange("a closed statement", message('C', (byte) 'S', "s"), SYNC, ofAda, run, SYNC),
                exchange("a name that is taken", parse("s", "SELECT 1"), SYNC, ofAda, run, SYNC),
                exchange("DEALLOCATE", query("DEALLOCATE s"), ofAda, run, SYNC),
                exchange("DISCARD ALL", query("DISCARD ALL"), query("PREPARE s(int) AS SELECT $1"), ofAda, run, SYNC),
                exchange(
                        "a transaction from memory",
                        query("begin"),
                        ofAda,
                        run,
                        SYNC,
                        query("END"),
                        query("START TRANSACTION READ ONLY"),
                        query("ABORT")),
                exchange(
                        "BEGIN in the batch",
                        parse("", "BEGIN"),
                        bind("", "", false),
                        execute("", 1),
                        ofAda,
                        run,
                        SYNC,
                        query("COMMIT"),
                        query("COMMIT")),
                exchange("BEGIN twice", query("BEGIN"), query("BEGIN"), query("ROLLBACK")),
                exchange(
                        "a write after a BEGIN that was put off",
                        query("BEGIN READ ONLY"),
                        ofAda,
                        run,
                        SYNC,
                        query("DELETE FROM post"),
                        ofAda,
                        run,
                        SYNC,
                        query("COMMIT")),
                exchange(
                        "one's own uncommitted write",
                        query("BEGIN"),
                        query("DELETE FROM post WHERE id = 1"),
                        ofAda,
                        run,
                        SYNC,
                        query("ROLLBACK"),
                        ofAda,
                        run,
                        SYNC),
                exchange(
                        "several statements",
                        query("SELECT 1; SELECT title FROM post WHERE id = 1;; "),
                        query(""),
                        query(";")),
                exchange("a parameter in text", query(POSTS)),
                exchange(
                        "a cursor",
                        query("BEGIN"),
                        query("DECLARE c CURSOR FOR SELECT id FROM post ORDER BY id"),
                        query("FETCH 2 c"),
                        execute("c", 0),
                        SYNC,
                        query("END")),
                exchange("a notice", query("DO 'BEGIN RAISE NOTICE ''hello''; END'")),
                exchange("COPY out", query("COPY (SELECT * FROM post ORDER BY id) TO STDOUT")),
                exchange(
                        "COPY in",
                        query("COPY scratch FROM STDIN"),
                        message('d', "1\tx\n".getBytes(UTF_8)),
                        message('c'),
                        ofAda,
                        run,
                        SYNC),
                exchange("COPY that fails", query("COPY scratch FROM STDIN"), message('f', "no"), ofAda, run, SYNC),
                exchange(
                        "a long statement",
                        query("SELECT length('%s')".formatted("x".repeat(200_000))),
                        query("SELECT repeat('y', 300000)"),
                        ofAda,
                        run,
                        SYNC),
                exchange(
                        "a portal that memory has run to its end",
                        query("BEGIN"),
                        ofAda,
                        run,
                        SYNC,
                        message('C', (byte) 'S', "s"),
                        describe('P', ""),
                        run,
                        SYNC,
                        query("END"),
                        run,
                        SYNC),
                exchange(
                        "a suspended portal that a Bind replaces",
                        query("BEGIN"),
                        ofAda,
                        execute("", 1),
                        SYNC,
                        bind("", "s", false, 2),
                        run,
                        SYNC,
                        run,
                        SYNC),
                exchange(
                        "a suspended portal that a Query destroys",
                        query("BEGIN"),
                        ofAda,
                        execute("", 1),
                        SYNC,
                        query(TITLE),
                        run,
                        SYNC),
                exchange(
                        "an unnamed statement whose Bind is skipped",
                        parse("", POSTS),
                        SYNC,
                        execute("none", 0),
                        bind("", "", false, 1),
                        SYNC,
                        bind("", "", false, 1),
                        execute("", 1),
                        SYNC),
                exchange(
                        "an unnamed statement whose successor is skipped",
                        parse("", POSTS),
                        SYNC,
                        execute("none", 0),
                        parse("", "SELECT 1"),
                        message('C', (byte) 'S', ""),
                        SYNC,
                        bind("", "", false, 1),
                        execute("", 1),
                        SYNC),
                exchange("a Sync with a body", ofAda, run, message('S', 1)),
                exchange("BEGIN with a parameter", parse("", "BEGIN", 23), bind("", "", false), run, SYNC),
                exchange("START after a comment", query("/* a */ START TRANSACTION"), query("END")),
                exchange("BEGIN with a stray comma", query("BEGIN, READ ONLY"), query("SELECT 1")),
                exchange(
                        "comments that are not UTF-8",
                        message('Q', (TITLE + " -- \377").getBytes(ISO_8859_1), ""),
                        message('Q', "BEGIN /* \377 */".getBytes(ISO_8859_1), ""),
                        query("SELECT 1")),
                exchange(
                        "a function call",
                        message('F', ABS, (short) 0, (short) 1, 2, "-7".getBytes(UTF_8), (short) 0),
                        ofAda,
                        run,
                        SYNC),
                exchange("a statement without its end", message('Q', "SELECT 1".getBytes(UTF_8)), ofAda, run, SYNC));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("exchanges")
    void getsTheSourcesOwnReplies(String name, List<byte[]> messages) {
        for (boolean isPipelined : List.of(false, true)) {
            try (WireClient direct = proxied.direct();
                    WireClient client = proxied.client()) {
                Stream.of(direct, client).forEach(each -> each.exchange(parse("s", POSTS), SYNC));
                proxied.held(() -> client.run(TITLE));
                proxied.held(() -> client.call(POSTS, false, 2));
                proxied.held(() -> client.call(POSTS, false, 1));
                direct.call(POSTS, false, 1);
                proxied.held(() -> client.exchange(bind("", "s", false, 1), execute("", 0), SYNC));
                assertThat(play(client, messages, isPipelined)).isEqualTo(play(direct, messages, isPipelined));
            }
        }
    }

    static LongStream seeds() {
        return Seeds.chosen(4);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void randomBatchesGetTheSourcesOwnReplies(long seed) {
        Random dice = new Random(seed);
        try (WireClient direct = proxied.direct();
                WireClient client = proxied.client()) {
            proxied.held(() -> client.call(POSTS, false, 1));
            direct.call(POSTS, false, 1);
            long before = proxied.status().fromMemory();
            List<String> story = new ArrayList<>();
            boolean hasFailed = false;
            for (int step = 0; step < 1500 || proxied.status().fromMemory() < before + 50; step++) {
                List<byte[]> messages = new ArrayList<>(drawBatch(dice, hasFailed));
                while (dice.nextInt(6) == 0) {
                    messages.addAll(drawBatch(dice, true));
                }
                story.add(messages.stream()
                        .map(each -> (char) each[0]
                                + new String(each, 5, each.length - 5, ISO_8859_1).replaceAll("\\p{Cc}+", "|"))
                        .toList()
                        .toString());
                List<String> expected = play(direct, messages, true);
                hasFailed = expected.get(expected.size() - 1).equals("ZE");
                assertThat(play(client, messages, true))
                        .as(() -> String.join("\n", story.subList(Math.max(0, story.size() - 12), story.size())))
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aCopyThatAnExecuteBeganGoesThroughAndItsCommitIsSeen() {
        try (WireClient writer = proxied.client();
                WireClient reader = proxied.client()) {
            String count = "SELECT count(*) FROM scratch WHERE n = 77";
            assertThat(proxied.held(() -> reader.column(count))).containsExactly("0");
            writer.send(parse("", "COPY scratch FROM STDIN"), bind("", "", false), execute("", 0), SYNC);
            writer.readUntil('G');
            assertThat(writer.exchange(message('d', "77\tx\n".getBytes(UTF_8)), message('c'), SYNC))
                    .containsExactly("CCOPY 1|", "ZI");
            assertThat(reader.column(count)).containsExactly("1");
            assertThat(proxied.held(() -> writer.column(count))).containsExactly("1");
        }
    }

    @Test
    void aTransactionThatOnlyReadsFromMemoryNeverReachesTheSource() {
        try (WireClient client = proxied.client()) {
            String pid = client.column("SELECT pg_backend_pid()").get(0);
            proxied.held(() -> client.call(POSTS, false, 1));
            proxied.held(() -> {
                client.run("ROLLBACK");
                assertThat(client.run("BEGIN")).containsExactly("CBEGIN|", "ZT");
                return client.call(POSTS, false, 1);
            });
            assertThat(proxied.database.string("SELECT state FROM pg_stat_activity WHERE pid = " + pid))
                    .isEqualTo("idle");
        }
    }

    @Test
    void notificationsReachAnIdleClient() {
        try (WireClient client = proxied.client()) {
            client.run("LISTEN news");
            proxied.database.execute("NOTIFY news, 'extra'");
            assertThat(client.read()).startsWith("A").endsWith("news|extra|");
        }
    }

    @Test
    void aQueryCanBeCancelled() throws SQLException {
        try (Connection connection = proxied.connect("");
                java.sql.Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute("SELECT pg_sleep(30)"))
                    .hasMessageContaining("canceling statement");
            assertThat(connection.isValid(10)).isTrue();
        }
    }

    @Test
    void theSourceNegotiatesTheVersion() {
        byte[] startup = WireClient.startup(
                3 << 16 | 9, "user", "postgres", "database", proxied.database.name(), "_pq_.later", "1");
        try (WireClient direct = new WireClient(proxied.sourcePort(), startup);
                WireClient client = new WireClient(proxied.port(), startup)) {
            assertThat(client.greeting.get(0)).startsWith("v").isEqualTo(direct.greeting.get(0));
            assertThat(client.column("SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void badBytesCloseThatOneConnectionOnceAllBeforeThemIsAnswered() {
        try (WireClient good = proxied.client();
                WireClient stranger = new WireClient(proxied.port(), "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8))) {
            for (byte[] bad : List.of(new byte[] {'Q', -1, 0, 0, 0}, new byte[] {'?', 0, 1, 0, 0})) {
                assertThat(same(client -> {
                            client.send(query("SELECT 1"), bad);
                            return client.readToEnd();
                        }))
                        .contains("CSELECT 1|");
            }
            assertThat(stranger.greeting.get(0)).contains("FATAL", "08P01");
            assertThat(good.column("SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void aClientThatHasSentItsLastByteStillGetsItsReplies() {
        assertThat(same(client -> {
                    client.send(query("SELECT pg_sleep(0.05)"), query(TITLE));
                    client.endOutput();
                    return client.readToEnd();
                }))
                .endsWith("CSELECT 1|", "ZI", "closed");
    }

    @Test
    void aCopyThatFailsLeavesTheSessionInStep() {
        for (byte[] start : List.of(SYNC, FLUSH)) {
            assertThat(same(client -> {
                        client.send(parse("", "COPY scratch FROM STDIN"), bind("", "", false), execute("", 0), start);
                        client.readUntil('G');
                        List<String> replies = client.exchange(message('d', "x\n".getBytes(UTF_8)), message('c'), SYNC);
                        replies.addAll(client.call(POSTS, false, 1));
                        return replies;
                    }))
                    .endsWith("CSELECT 2|", "ZI");
        }
    }

    @Test
    void aNotificationWaitsForTheEndOfATransaction() {
        try (WireClient client = proxied.client();
                WireClient other = proxied.client()) {
            client.run("LISTEN later");
            other.run("LISTEN later");
            proxied.held(() -> client.run(TITLE));
            client.run("BEGIN");
            proxied.database.execute("NOTIFY later");
            assertThat(other.read()).startsWith("A");
            assertThat(client.run("SELECT 1")).noneMatch(reply -> reply.startsWith("A"));
            client.send(query("COMMIT"));
            assertThat(client.readUntil('A')).startsWith("CCOMMIT|");
        }
    }

    @Test
    void aStatementIsNotTakenForTheOneThatASkippedParseWasToPutInItsPlace() {
        try (WireClient client = proxied.client()) {
            proxied.held(() -> client.run(TITLE));
            client.exchange(parse("", "SET search_path = pg_catalog"), SYNC);
            client.exchange(execute("none", 0), parse("", TITLE), SYNC, bind("", "", false), execute("", 0), SYNC);
            assertThat(client.readUntil('Z')).contains("CSET|");
            assertThat(client.column(TITLE)).containsExactly("42P01");
        }
    }

    @Test
    void aCursorsRowsAreNotKeptForAStatementWhoseBindItRefused() {
        String sql = "SELECT tags FROM author WHERE id = $1";
        try (WireClient direct = proxied.direct();
                WireClient client = proxied.client()) {
            client.run("DECLARE c CURSOR WITH HOLD FOR SELECT 'of the cursor'");
            proxied.held(() -> client.call(sql, false, 2));
            assertThat(client.exchange(bind("c", "", false, 1), SYNC).get(0)).contains("already exists");
            assertThat(client.exchange(execute("c", 0), SYNC).get(0)).contains("of the cursor");
            proxied.held(() -> client.call(sql, false, 2));
            assertThat(proxied.held(() -> client.call(sql, false, 1))).isEqualTo(direct.call(sql, false, 1));
        }
    }

    @Test
    void textThatIsNotUtf8IsRefusedAsTheSourceDoes() {
        String sql = "SELECT id FROM post WHERE title = ";
        try (WireClient direct = proxied.direct();
                WireClient client = proxied.client()) {
            proxied.held(() -> client.call(sql + "$1", false, "one"));
            proxied.held(() -> client.run(sql + "'one'"));
            for (String bad : List.of("\377", "\300\200", "\355\240\200", "o\0e")) {
                byte[] value = bad.getBytes(ISO_8859_1);
                byte[] inText = message('Q', (sql + "'" + bad + "'").getBytes(ISO_8859_1), "");
                assertThat(client.call(sql + "$1", false, value)).isEqualTo(direct.call(sql + "$1", false, value));
                assertThat(client.exchange(inText)).isEqualTo(direct.exchange(inText));
            }
        }
    }

    @Test
    void aProbeThatIsRefusedLeavesTheTransactionAlone() {
        try (Proxied strict = Proxied.serving("REVOKE EXECUTE ON FUNCTION pg_postmaster_start_time() FROM PUBLIC");
                WireClient client = strict.client()) {
            strict.held(() -> client.run(TITLE));
            client.run("SET ROLE pg_read_all_data");
            client.run("BEGIN");
            client.run("SHOW role");
            assertThat(client.run(TITLE)).endsWith("CSELECT 1|", "ZT");
            assertThat(client.run("COMMIT")).containsExactly("CCOMMIT|", "ZI");
        }
    }

    @Test
    void aFullProxyTakesACancelAndTellsAClientThatAskedForTlsWhyItIsRefused() {
        try (Proxied full = Proxied.over(Proxied.SCHEMA)) {
            full.limits = Limits.DEFAULT.withConnections(1);
            try (WireClient client = full.start().client()) {
                assertThat(client.cancelSleep(full)).anyMatch(reply -> reply.contains("57014"));
                assertThatThrownBy(() -> full.connect("&sslmode=prefer").close())
                        .isInstanceOfSatisfying(
                                SQLException.class,
                                e -> assertThat(e.getSQLState()).isEqualTo("53300"));
            }
        }
    }

    @Test
    void aFatalErrorIsKnownInAnyLanguage() {
        assertThat(new Message('E', message('E', "SВАЖНО", "VFATAL", "C57P01", ""), true).isFatal())
                .isTrue();
        assertThat(new Message('E', message('E', "SERROR", "VERROR", "MFATAL", ""), true).isFatal())
                .isFalse();
    }

    @Test
    void aStatementThatHasComeAgainIsNotSaidToBeUnrepeated() {
        String sql = "SELECT name FROM author WHERE rating > 0";
        try (WireClient client = proxied.client()) {
            proxied.held(() -> client.run(TITLE));
            client.run(sql);
            assertThat(proxied.statement("rating >").reason()).contains("has not come again");
            client.run(sql);
            assertThat(String.valueOf(proxied.statement("rating >").reason())).doesNotContain("has not come again");
        }
    }

    @Test
    void aStatementIsDeallocatedHoweverItsNameIsSpelt() {
        for (String name : List.of("plain", "é", "n".repeat(70))) {
            try (WireClient client = proxied.client()) {
                client.exchange(parse(name, "SELECT name FROM author WHERE id = $1"), SYNC);
                Supplier<List<String>> call = () -> client.exchange(bind("", name, false, 1), execute("", 0), SYNC);
                proxied.held(call::get);
                client.run("DEALLOCATE " + name);
                for (int i = 0; i < 3; i++) {
                    assertThat(call.get().get(0)).as(name).contains("26000");
                }
            }
        }
    }

    @Test
    void aNoticeForAParseIsNotLost() {
        String sql = "SELECT title AS %s FROM post WHERE id = $1".formatted("a".repeat(70));
        try (WireClient client = proxied.client()) {
            assertThat(proxied.neverHeld(() -> client.call(sql, false, 1)).get(0))
                    .contains("will be truncated");
        }
    }

    @Test
    void aCancelKeyOfAnyLengthIsRelayed() {
        byte[] startup = WireClient.startup(3 << 16 | 2, "user", "postgres", "database", proxied.database.name());
        try (WireClient client = new WireClient(proxied.port(), startup)) {
            assertThat(client.cancelSleep(proxied)).anyMatch(reply -> reply.contains("57014"));
        }
    }

    @Test
    void anOldProtocolIsRefusedInTheSourcesOwnWords() throws IOException {
        for (int port : List.of(proxied.sourcePort(), proxied.port())) {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                socket.getOutputStream().write(WireClient.startup(2 << 16, "user", "postgres"));
                assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                        .contains("unsupported frontend protocol 2.0");
            }
        }
    }

    @Test
    void aSessionThatTheSourceEndsIsToldWhy() {
        try (WireClient client = proxied.client()) {
            proxied.database.rows("SELECT pg_terminate_backend(%s)"
                    .formatted(client.column("SELECT pg_backend_pid()").get(0)));
            assertThat(client.read()).contains("57P01");
            assertThat(client.read()).isEqualTo("closed");
        }
    }

    /** Requires that the proxy and the source give the same replies, and returns them. */
    private static List<String> same(Function<WireClient, List<String>> exchange) {
        try (WireClient direct = proxied.direct();
                WireClient client = proxied.client()) {
            List<String> expected = exchange.apply(direct);
            assertThat(exchange.apply(client)).isEqualTo(expected);
            return expected;
        }
    }

    /** In a failed transaction, an unnamed statement that only memory has seen draws another error, so each batch brings its own. */
    private static List<byte[]> drawBatch(Random dice, boolean mayHaveFailed) {
        List<String> statements = List.of(
                POSTS,
                POSTS,
                POSTS,
                POSTS,
                "BEGIN",
                "COMMIT",
                "ROLLBACK",
                "ROLLBACK",
                "SELECT $1::int / 0",
                TITLE,
                "SELEC",
                "");
        List<byte[]> portalUses = List.of(execute("", 1), describe('P', ""), message('C', (byte) 'P', ""));
        Supplier<String> sql = () -> statements.get(dice.nextInt(statements.size()));
        Supplier<String> name = () -> dice.nextInt(3) == 0 ? "s" : "";
        if (dice.nextInt(4) == 0) {
            return List.of(query(dice.nextInt(20) == 0 ? "DEALLOCATE s" : sql.get()));
        }
        List<byte[]> batch = new ArrayList<>(mayHaveFailed ? List.of(parse("", sql.get())) : List.of());
        for (int parts = 1 + dice.nextInt(5) / 3; parts > 0; parts--) {
            String statement = name.get();
            if (dice.nextInt(statement.isEmpty() ? 3 : 12) < 2) {
                batch.add(parse(statement, sql.get()));
            }
            switch (dice.nextInt(16)) {
                case 0 -> batch.add(message('C', (byte) 'S', statement));
                case 1, 2 -> batch.add(describe('S', statement));
                case 3 -> batch.add(FLUSH);
                case 4 -> batch.add(mayHaveFailed ? FLUSH : portalUses.get(dice.nextInt(portalUses.size())));
                default -> {}
            }
            if (dice.nextInt(6) > 0) {
                batch.add(
                        dice.nextInt(4) == 0
                                ? bind("", statement, false)
                                : bind("", statement, dice.nextBoolean(), 1 + dice.nextInt(3)));
                batch.addAll(dice.nextBoolean() ? List.of(describe('P', "")) : List.of());
                batch.add(execute("", dice.nextInt(4) == 0 ? 1 + dice.nextInt(2) : 0));
            }
        }
        batch.add(SYNC);
        return batch;
    }

    private static Arguments exchange(String name, byte[]... messages) {
        return Arguments.of(name, List.of(messages));
    }

    private static List<String> play(WireClient client, List<byte[]> messages, boolean isPipelined) {
        List<String> replies = new ArrayList<>();
        int unanswered = 0;
        for (int i = 0; i < messages.size(); i++) {
            client.send(messages.get(i));
            unanswered += "QSF".indexOf(messages.get(i)[0]) >= 0 ? 1 : 0;
            boolean isLast = i + 1 == messages.size();
            for (;
                    unanswered > 0 && (isLast || (!isPipelined && "dcf".indexOf(messages.get(i + 1)[0]) < 0));
                    unanswered--) {
                replies.addAll(client.readUntil('Z'));
            }
        }
        return replies;
    }
}
