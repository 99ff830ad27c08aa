package dev.readshape.tests.contract;

import static java.util.stream.Collectors.joining;

import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An {@code sql} field that names an earlier one means the same as with that one's SQL written in its place. */
class EarlierFieldsTest {
    private static final String RELATED = "pair, join: {id: id}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            text                | text
            text COLLATE NOCASE | text
            text                | text COLLATE NOCASE
            text COLLATE NOCASE | text COLLATE RTRIM
            integer             | text
            text                | real
            blob                | text
            """)
    void sqliteTakesTheSameCollationAndAffinity(String first, String second) {
        compare(
                Database.Kind.SQLITE,
                "a %s, b %s".formatted(first, second),
                List.of(
                        "sql: a",
                        "sql: +a",
                        "sql: a || ''",
                        "sql: CAST(a AS text)",
                        "sql: a COLLATE NOCASE",
                        "sql: trim(a COLLATE BINARY)",
                        "sql: json_array(a)",
                        "sql: a, default: 5",
                        "sql: a COLLATE NOCASE, default: ada",
                        "one: %s, value: a".formatted(RELATED),
                        "one: %s, value: a, default: 5".formatted(RELATED),
                        "one: %s, value: {sql: a, default: 5}".formatted(RELATED),
                        "one: %s, value: {sql: a COLLATE NOCASE}".formatted(RELATED),
                        "one: %s, value: {sql: json_array(a)}".formatted(RELATED),
                        "max: %s, of: a".formatted(RELATED)),
                List.of("x = b", "b = x", "b < alias", "x < 'a'", "x = '5'", "x = 5", "nullif(x, b)", "json_array(x)"),
                "quote(%s) || total");
    }

    @Test
    void postgresTakesTheSameCollationAndType() {
        compare(
                Database.Kind.POSTGRES,
                "a text, b text COLLATE \"C\"",
                List.of(
                        "sql: trim(a)",
                        "sql: a COLLATE \"en-x-icu\"",
                        "sql: a COLLATE \"en-x-icu\", default: ada",
                        "sql: a COLLATE \"default\"",
                        "sql: \"'ada '\"",
                        "one: %s, value: a".formatted(RELATED)),
                List.of("x < b", "b < alias", "x < 'a'", "x = CAST(b AS char(5))"),
                "quote_literal(%s) || total");
    }

    /** @param bySource SQL around each use that memory cannot work out, and that reads more than the row */
    private static void compare(
            Database.Kind kind, String columns, List<String> earlier, List<String> uses, String bySource) {
        List<String> fields = new ArrayList<>(List.of("alias: {sql: x}", "total: {count: %s}".formatted(RELATED)));
        for (String use : uses) {
            fields.add("\"%1$s\": {sql: \"%1$s\"}".formatted(use));
            fields.add("\"%s, by the source\": {sql: \"%s\"}".formatted(use, bySource.formatted(use)));
        }
        String model = IntStream.range(0, earlier.size())
                .mapToObj(i -> "  form%s: {from: pair, fields: [{x: {%s}}, {%s}]}\n"
                        .formatted(i, earlier.get(i), String.join("}, {", fields)))
                .collect(joining("", "documents:\n", ""));
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute("""
                    CREATE TABLE pair(id integer PRIMARY KEY, %s);
                    INSERT INTO pair VALUES (1, 'Ada', 'ada'), (2, 'ada', 'ada '), (3, NULL, 'ADA'), (4, 'Bo', 'al'),
                      (5, '5', '5'), (6, NULL, '5'), (7, '[1]', '10')""".formatted(columns));
            fixture.serve().assertHeldEqualsSql();

            database.execute("UPDATE pair SET a = b, b = a; INSERT INTO pair VALUES (8, 'Cy', 'cy')");
            fixture.sync();
            fixture.assertHeldEqualsSql();
        }
    }
}
