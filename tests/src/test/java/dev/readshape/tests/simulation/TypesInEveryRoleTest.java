package dev.readshape.tests.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Limits;
import dev.readshape.server.Network;
import dev.readshape.server.api.Api;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.Loopback;
import dev.readshape.tests.support.EngineFixture;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each type as a key, a join, a partition, an order, a filter and a counter's key, over HTTP, against plain SQL. */
class TypesInEveryRoleTest {
    /** A column's declaration, then values for it as a URL spells them. The last is in no row at first. */
    private static final String POSTGRES = """
            boolean | true | false
            smallint | -32768 | 7 | 007 | 32767
            bigint | 9007199254740993 | 9007199254740992 | -1
            numeric | 1.0 | 1.00 | NaN | -Infinity | 1e30 | 0.1
            amount | 1.5 | 1.50 | 2
            real | 9000000000 | 9e9 | 0.1 | 0.100000001 | 16777217 | 1.17549435e-38 | NaN | 3.4e38
            double precision | 1e23 | 0.1 | 0.10000000000000001 | 9007199254740993 | Infinity | -0 | 5e-324
            text | a | A | é | a b | 5" nail | z
            varchar(9) COLLATE "en-x-icu" | a | B | b | é | Z
            text COLLATE "tr-x-icu" | ISPARTA | izmir | İ | ı | i
            text COLLATE caseless | a | A | É | b
            char(3) | a | b | ab
            name | a | B | c
            citext | red | RED | Blue | é | É | z
            mood | glad | sad | ok
            date | 2026-03-01 | infinity | 0044-03-15 BC | 1999-12-31
            timestamp | 2026-03-01T10:00:00 | 2026-03-01 10:00 | -infinity | 2026-03-01T10:00:00.25
            timestamptz | 2026-03-01T10:00:00Z | 2026-03-01T12:00:00+02:00 | 1969-07-20T20:17:00Z
            time | 10:00 | 10:00:00 | 24:00:00 | 09:30:00.5
            timetz | 10:00:00+02 | 08:00:00+00 | 01:00:00-05
            interval | 1 day | 24:00:00 | -1 mons | 00:00:01.5
            uuid | 00000000-0000-0000-0000-000000000001 | FFFFFFFF-0000-0000-0000-000000000000 | 7fffffff-0000-0000-0000-000000000000
            bytea | \\x41 | \\xff00 | \\x00
            inet | 10.0.0.1 | 10.0.0.1/32 | ::1 | 10.0.0.0/8
            cidr | 10.0.0.0/8 | 10/8 | 192.168.0.0/16
            macaddr | 08:00:2b:01:02:03 | 08-00-2B-01-02-03 | 00:00:00:00:00:01
            money | 1.5 | $1.50 | -2
            varbit | 101 | 0 | 1010
            oid | 1 | 4294967295 | 7
            pg_lsn | 0/1 | 16/B374D848 | 1/0
            int4range | [1,3) | [1,2] | empty | [5,)
            numrange | [1.0,2) | [1.00,2) | [0,1]
            tsvector | a b | b a | c
            jsonb | 1.0 | 1.00 | "s" | null | {"a": [1, 2]}
            integer GENERATED ALWAYS AS (CAST(written AS integer)) STORED | 1 | 2 | 3
            citext GENERATED ALWAYS AS (written) STORED | a | A | b | c""";

    private static final String SQLITE = """
            integer NOT NULL | -1 | 7 | 007 | 9007199254740993
            real | 9000000000 | 9e9 | 0.1 | 0.5
            numeric | 1.0 | 1 | 2.5 | 3
            datetime | 2026-03-01 | 2026-03-01 10:00 | 1999-12-31
            text | a | A | 1 | 5" nail | é
            text COLLATE NOCASE | a | A | É | é | b
            text COLLATE RTRIM | a | b | c
            integer GENERATED ALWAYS AS (CAST(written AS integer)) VIRTUAL | 1 | 2 | 3""";

    private static final String SHAPES = """
            documents:
              one_#: {from: key_#, key: v, fields: [n, {ids: {many: row_#, join: {v: v}, value: id}}]}
              sorted_#: {from: team, fields: [{ids: {many: row_#, join: {team: id}, order: v desc, limit: 3, value: id}}]}
            lists:
              by_#: {from: row_#, partition: v, fields: [id]}
              all_#: {from: row_#, partition: team, order: v, fields: [id, v]}
            counters:
              hits_#: {table: key_#, key: v, column: hits, flush: 1h}""";

    private static final Map<String, String> OPERATORS =
            Map.of("eq", "=", "neq", "<>", "lt", "<", "lte", "<=", "gt", ">", "gte", ">=");

    @ParameterizedTest
    @EnumSource
    void everyAnswerEqualsTheSqlBeforeAndAfterChanges(Database.Kind kind) throws SQLException {
        boolean postgres = kind == Database.Kind.POSTGRES;
        try (Database database = kind.create()) {
            database.execute((postgres ? Type.POSTGRES_DEFINITIONS + ";" : "")
                    + "CREATE TABLE team(id int PRIMARY KEY); INSERT INTO team VALUES (1)");
            if (postgres) {
                DisplaySettings.disturb(database, new Dice(1));
            }
            try (Connection connection = DisplaySettings.plainConnection(database)) {
                List<Trial> trials = new ArrayList<>();
                for (String line : (postgres ? POSTGRES : SQLITE).lines().toList()) {
                    trials.add(new Trial(trials.size(), List.of(line.split(" \\| ", -1)), connection, postgres));
                }
                run(database, trials);
            }
        }
    }

    private static void run(Database database, List<Trial> trials) throws SQLException {
        for (Trial trial : trials) {
            trial.create();
        }
        String model = SHAPES.lines()
                .map(line -> line.contains("#")
                        ? trials.stream().map(trial -> trial.own(line)).collect(joining("\n"))
                        : line)
                .collect(joining("\n"));
        try (EngineFixture fixture = new EngineFixture(database, model).serve();
                Network network = new Network(new Access(null), Limits.DEFAULT, null)) {
            Http http = new Http(Api.listen(network, new Address(Loopback.HOST, 0), fixture.engine())
                    .port());
            SoftAssertions softly = new SoftAssertions();
            for (int round = 0; round < 2; round++) {
                for (Trial trial : trials) {
                    trial.check(http, softly);
                    trial.count(http, softly);
                }
                for (Trial trial : round == 0 ? trials : List.<Trial>of()) {
                    trial.change();
                }
                fixture.sync();
            }
            fixture.stop();
            for (Trial trial : trials) {
                trial.checkFlushed(softly);
            }
            softly.assertAll();
            assertThat(fixture.log()).noneMatch(line -> line.startsWith("SEVERE"));
        }
    }

    /** One type's two tables. The column {@code expected} counts the increments that a row has been sent. */
    private record Trial(int number, List<String> line, Connection connection, boolean postgres) {
        List<String> values() {
            return line.subList(1, line.size());
        }

        void create() throws SQLException {
            run("CREATE TABLE key_#(n int PRIMARY KEY, written text, v %s UNIQUE, hits int, expected int DEFAULT 0)"
                    .formatted(line.get(0)));
            run("CREATE TABLE row_#(id int PRIMARY KEY, team int NOT NULL, written text, v %s)".formatted(line.get(0)));
            for (int i = 0; i < values().size() - 1; i++) {
                insert(i);
            }
        }

        /** It also gives each key its last spelling, while increments are waiting under the first. */
        void change() throws SQLException {
            insert(values().size() - 1);
            run("UPDATE row_# SET %s = %s WHERE id = 0".formatted(written(), literal(values().get(1))));
            run("DELETE FROM row_# WHERE id = 101");
            for (String value : values()) {
                run("UPDATE key_# SET %s = %s WHERE v = %2$s".formatted(written(), literal(value)));
            }
        }

        void check(Http http, SoftAssertions softly) throws SQLException {
            Map<String, String> expected = new LinkedHashMap<>();
            expected.put("documents/sorted_#/1", "{\"ids\":%s}".formatted(ids("true ORDER BY v DESC, id LIMIT 3")));
            expected.put("lists/all_#/1?select=id", listed("true ORDER BY v, id"));
            for (String value : values()) {
                String equal = "v = " + literal(value) + " ORDER BY id";
                List<String> found = query("SELECT n FROM key_# WHERE v = " + literal(value));
                expected.put(
                        "documents/one_#/" + encoded(value),
                        found.isEmpty() ? "404" : "{\"n\":%s,\"ids\":%s}".formatted(found.get(0), ids(equal)));
                expected.put("lists/by_#/" + encoded(value), listed(equal));
                for (Map.Entry<String, String> operator : OPERATORS.entrySet()) {
                    expected.put(
                            "lists/all_#/1?select=id&order=id&v=%s.%s".formatted(operator.getKey(), encoded(value)),
                            listed("v %s %s ORDER BY id".formatted(operator.getValue(), literal(value))));
                }
            }
            if (line.get(0).matches("(text|varchar|char|citext|name)(?!.*caseless).*")) {
                for (String pattern : List.of("i%", "I%", "a", "_", "%E%")) {
                    expected.put(
                            "lists/all_#/1?select=id&order=id&v=ilike." + encoded(pattern),
                            listed("v %s '%s' ORDER BY id".formatted(postgres ? "ILIKE" : "LIKE", pattern)));
                }
            }
            // What is loaded on demand comes from memory the second time.
            for (int time = 0; time < 2; time++) {
                expected.forEach((path, body) -> softly.assertThat(get(http, path))
                        .as("%s: %s", line.get(0), path)
                        .isEqualTo(body));
            }
        }

        void count(Http http, SoftAssertions softly) throws SQLException {
            for (String value : values()) {
                run("UPDATE key_# SET expected = expected + 1 WHERE v = " + literal(value));
                List<String> found = query("SELECT expected FROM key_# WHERE v = " + literal(value));
                softly.assertThat(shown(http.post(own("/v1/counters/hits_#/") + encoded(value), "")))
                        .as("%s: an increment of %s", line.get(0), value)
                        .isEqualTo(found.isEmpty() ? "404" : "{\"value\":%s}".formatted(found.get(0)));
            }
        }

        void checkFlushed(SoftAssertions softly) throws SQLException {
            softly.assertThat(query("SELECT hits FROM key_# ORDER BY n"))
                    .as(line.get(0))
                    .isEqualTo(query("SELECT expected FROM key_# ORDER BY n"));
        }

        String own(String text) {
            return text.replace("#", Integer.toString(number));
        }

        private void insert(int index) throws SQLException {
            String value = literal(values().get(index));
            run("INSERT INTO key_#(n, %s) VALUES (%d, %s) ON CONFLICT DO NOTHING".formatted(written(), index, value));
            run("INSERT INTO row_#(id, team, %s) VALUES (%d, 1, %s), (%d, 1, %3$s)"
                    .formatted(written(), index, value, 100 + index));
        }

        private String written() {
            return line.get(0).contains("GENERATED") ? "written" : "v";
        }

        private String get(Http http, String path) {
            return shown(http.get(own("/v1/" + path)));
        }

        private String ids(String rest) throws SQLException {
            return query("SELECT id FROM row_# WHERE " + rest).toString().replace(" ", "");
        }

        private String listed(String rest) throws SQLException {
            return ids(rest).replaceAll("\\d+", "{\"id\":$0}");
        }

        private List<String> query(String sql) throws SQLException {
            return Jdbc.strings(connection, own(sql));
        }

        private void run(String sql) throws SQLException {
            Jdbc.execute(connection, own(sql));
        }

        private static String shown(Http.Response response) {
            return response.status() == 404 ? "404" : response.body().strip();
        }

        private static String literal(String value) {
            return "'" + value + "'";
        }

        private static String encoded(String value) {
            return URLEncoder.encode(value, UTF_8).replace("+", "%20");
        }
    }
}
