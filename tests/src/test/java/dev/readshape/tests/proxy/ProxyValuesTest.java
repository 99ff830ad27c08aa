package dev.readshape.tests.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.catalog.Names;
import dev.readshape.testkit.Unchecked;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Values of each type come from memory as the source sends them, in text and in binary, as results and as keys. */
class ProxyValuesTest {
    /** A type, whether memory can write all of its values itself, and those values. */
    private static final String TYPES = """
            boolean | true | true; false
            smallint | true | 0; -32768; 32767
            integer | true | 95; 96; -2147483648
            bigint | true | 9223372036854775807; -9223372036854775808
            numeric | true | 0; 0.00; 1.50; -0.0001; 10000; 123456789012345678901234567890.000000000000000000010; 1e-20; 99990000.00009999
            numeric(9, 2) | false | NaN; 5
            real | true | 0.1; -1.5; 123456
            double precision | true | 0.1; -2.5e-3; 123456789.125
            float8 | false | 0; -0; 1e20; 1e-7; NaN; -Infinity
            text | true | ; é😀; it's; a\\b"c; NULL
            varchar(5) | true | a ; abcde
            char(4) | true | a; abcd
            mood | true | glad; so so
            date | true | 2024-02-29; 1999-12-31; 0001-01-01
            timestamp | true | 1999-12-31 23:59:59.999999; 2024-01-01 00:00:00; 2024-01-01 10:00:00.5
            timestamptz | true | 2024-06-01 12:00:00+05:30; 1969-12-31 23:59:59.1Z
            timestamptz(3) | false | infinity; 0044-03-15 BC; 20000-01-01
            uuid | true | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11
            bytea | true | \\x; \\x00ff
            jsonb | false | {"b": [1, 2.50, null], "a": "x y"}; "s"; null
            int[] | false | {1,NULL}; [0:1]={1,2}; {{1},{2}}
            inet | false | 10.0.0.1/8
            interval | false | 1 day 02:00
            """;

    private static Proxied proxied;

    static Stream<Arguments> types() {
        List<String> lines = TYPES.lines().toList();
        return IntStream.range(0, lines.size()).mapToObj(i -> {
            String[] parts = lines.get(i).split(" \\| ", -1);
            return Arguments.of(parts[0], "t" + i, Boolean.valueOf(parts[1]), List.of(parts[2].split("; ", -1)));
        });
    }

    @BeforeAll
    static void start() {
        StringBuilder schema = new StringBuilder("CREATE TYPE mood AS ENUM ('so so', 'glad');");
        types().map(Arguments::get).forEach(type -> {
            schema.append(
                    "CREATE TABLE %1$s(id serial PRIMARY KEY, v %2$s, n int DEFAULT 0); INSERT INTO %1$s(v) VALUES (NULL)"
                            .formatted(type[1], type[0]));
            ((List<?>) type[3]).forEach(value -> schema.append(", (%s)".formatted(Names.literal((String) value))));
            schema.append(';');
        });
        proxied = Proxied.over(schema.toString()).start();
    }

    @AfterAll
    static void stop() {
        proxied.close();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("types")
    void rowsAreTheSourcesByteForByte(String type, String table, boolean isWritten, List<String> values) {
        String sql = "SELECT id, v, n FROM %s WHERE id > $1 ORDER BY id".formatted(table);
        try (WireClient direct = proxied.direct();
                WireClient client = proxied.client()) {
            Stream.of(direct, client).forEach(each -> each.run("SET TimeZone = 'UTC'"));
            for (boolean isBinary : List.of(false, true)) {
                assertThat(proxied.held(() -> client.call(sql, isBinary, 0))).isEqualTo(direct.call(sql, isBinary, 0));
                // The source has never answered these, so they come from the views or not from memory at all.
                int[] bound = {0};
                Callable<List<String>> anew = () -> client.call(sql, isBinary, --bound[0]);
                direct.run("UPDATE %s SET n = n + 1".formatted(table));
                proxied.fixture.sync();
                assertThat(isWritten ? proxied.held(anew) : Unchecked.get(anew))
                        .isEqualTo(direct.call(sql, isBinary, 0));
            }
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("types")
    void keysFindTheSameRowsHoweverTheyAreSent(String type, String table, boolean isWritten, List<String> values) {
        String select = "SELECT id FROM %s WHERE v %s ORDER BY id";
        try (WireClient direct = proxied.direct();
                WireClient client = proxied.client()) {
            Stream.of(direct, client).forEach(each -> each.run("SET TimeZone = 'UTC'"));
            for (String value : values) {
                String literal = Names.literal(value);
                byte[] binary = direct.call("SELECT %s::%s".formatted(literal, type), true)
                        .get(3)
                        .substring(7)
                        .replace('|', '\0')
                        .getBytes(ISO_8859_1);
                List<Function<WireClient, List<String>>> ways = List.of(
                        each -> each.run(select.formatted(table, "= " + literal)),
                        each -> each.run(select.formatted(
                                table, "NOT IN (%s, %s)".formatted(literal, Names.literal(values.get(0))))),
                        each -> each.call(select.formatted(table, "= $1"), false, value),
                        each -> each.call(select.formatted(table, "IN ($1, $2)"), false, binary, null));
                for (Function<WireClient, List<String>> way : ways) {
                    Callable<List<String>> read = () -> way.apply(client);
                    for (int i = 0; i < 3; i++) {
                        assertThat(isWritten ? proxied.held(read) : Unchecked.get(read))
                                .as("%s", value)
                                .isEqualTo(way.apply(direct));
                    }
                }
            }
        }
    }
}
