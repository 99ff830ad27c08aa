package dev.readshape.planner;

import static dev.readshape.planner.Models.at;
import static dev.readshape.planner.Models.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ModelException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Source;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.measure.Measurer;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MeasureTest {
    /** Five shelves of ten books, with four loans each. */
    private static final String LIBRARY = """
            CREATE TABLE book(isbn text PRIMARY KEY, shelf int NOT NULL, views int NOT NULL DEFAULT 0);
            CREATE TABLE loan(isbn text REFERENCES book, n int, reader text, PRIMARY KEY (isbn, n));
            WITH RECURSIVE c(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM c WHERE i < 49) INSERT INTO book(isbn, shelf) SELECT '0' || i, i % 5 FROM c;
            INSERT INTO loan SELECT isbn, column1, 'reader' FROM book, (VALUES (1), (2), (3), (4)) v""";

    private static final String SHAPES = """
            documents:
              card: {from: book, fields: [{loans: {many: loan, order: n desc, limit: 2, value: reader}}]}
            lists:
              shelf: {from: book, partition: shelf, fields: [isbn, {loans: {count: loan}}]}
            workload:
              patterns:
            """;

    /** Each pattern, with its tables, records processed and rows returned in the single layout, then in the split. */
    private static final Map<String, List<Integer>> PATTERNS = Map.of(
            "read: card, rate: 1/s", List.of(2, 4, 1, 1, 1, 1),
            "read: card, rate: 1/s, with: [07], today: 'SELECT reader FROM book b JOIN loan USING (isbn) WHERE b.isbn = ? AND shelf >= 0 ORDER BY n DESC LIMIT 2;'",
                    List.of(2, 4, 2, 1, 1, 1),
            "read: shelf, rate: 1/s", List.of(2, 40, 10, 1, 10, 10),
            "read: book, rate: 1/s", List.of(1, 1, 1, 1, 1, 1),
            "scan: book, today: 'SELECT count(*) FROM book JOIN loan USING (isbn) WHERE shelf = ? GROUP BY n', instead: 'SELECT count(*) FROM book WHERE shelf = ?'",
                    List.of(2, 40, 4, 1, 10, 1),
            "scan: book, with: [[1, 3], [2, 3]], today: 'WITH b AS (SELECT * FROM book WHERE shelf = $1) SELECT isbn FROM b UNION ALL SELECT ''?'' FROM loan WHERE n = $1 LIMIT $2'",
                    List.of(2, 60, 3, 2, 60, 3),
            "write: loan, rate: 1/s", List.of(1, 1, 0, 3, 3, 0),
            "increment: book.views, rate: 1/s", List.of(1, 1, 0, 3, 3, 0));

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void theDatabaseCountsWhatEachPatternTouchesAndIsLeftAsItWas(Database.Kind kind) {
        try (Database database = kind.create()) {
            database.execute(LIBRARY);
            List<Object> before = contents(database);
            try (Source source = Models.open(database)) {
                PATTERNS.forEach((pattern, expected) -> {
                    Map<String, Object> result = measure(pattern, Models.evidence(source));
                    assertThat(at(result, "patterns.p.notes")).as(pattern).isEqualTo(List.of());
                    assertThat(Stream.of("single", "split")
                                    .flatMap(layout -> Stream.of("tables", "processed", "returned")
                                            .map(name -> (int) number(result, "patterns.p." + layout + "." + name))))
                            .as(pattern)
                            .isEqualTo(expected);
                    assertThat(number(result, "patterns.p.single.p99_ms"))
                            .isGreaterThanOrEqualTo(number(result, "patterns.p.single.p50_ms"))
                            .isPositive();
                });
            }
            assertThat(contents(database)).isEqualTo(before);
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void aQueryThatWritesNeverEndsOrIsWrongIsReported(Database.Kind kind) {
        try (Database database = kind.create()) {
            database.execute(LIBRARY);
            try (Source source = Models.open(database)) {
                Map<String, Object> writing = measure(
                        "scan: loan, today: 'WITH x AS (SELECT 1) DELETE FROM loan RETURNING n'",
                        Models.evidence(source));
                assertThat(at(writing, "patterns.p.notes").toString()).contains("refused to write");
                assertThat(database.number("SELECT count(*) FROM loan")).isEqualTo(200);

                Map<String, Object> endless = measure(
                        "scan: loan, today: 'WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i FROM c) SELECT count(*) FROM c'",
                        new Evidence(source, Duration.ofMillis(100)));
                assertThat(at(endless, "patterns.p.notes").toString()).contains("time limit of 100 ms");
                assertThat(at(endless, "patterns.p.failed")).isEqualTo(true);

                assertThatThrownBy(() ->
                                measure("scan: loan, today: SELECT nothing_here FROM loan", Models.evidence(source)))
                        .isInstanceOf(ModelException.class)
                        .hasMessageContaining("model.yaml:7");
                assertThat(at(measure("scan: loan", Models.evidence(source)), "patterns.p.notes")
                                .toString())
                        .contains("give its query as `today`");
                assertThat(source.<Boolean>withConnection(
                                connection -> connection.createStatement().execute("DELETE FROM loan")))
                        .as("the pool can still write")
                        .isFalse();
            }
        }
    }

    @Test
    void aRoleThatCanOnlyReadIsEnough() {
        try (Database database = Database.Kind.POSTGRES.create()) {
            String role = "reader_" + database.name();
            database.execute(LIBRARY + "; CREATE ROLE %1$s LOGIN; GRANT SELECT ON book, loan TO %1$s".formatted(role));
            try (Source source =
                    Source.open(database.url().replace("//" + PostgresServer.SUPERUSER, "//" + role), Path.of(""))) {
                assertThat(source.<List<String>>withConnection(
                                connection -> Jdbc.strings(connection, "SELECT current_user")))
                        .containsExactly(role);
                assertThat(number(
                                measure("write: loan, rate: 1/s", Models.evidence(source)), "patterns.p.split.tables"))
                        .isEqualTo(3);
                assertThat(number(Planner.plan(Models.parse(SHAPES), source), "shapes.card.records_per_read"))
                        .isEqualTo(4);
            }
        }
    }

    @Test
    void noPlanShowsTheKeyOfARealRow() {
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute(LIBRARY);
            try (Source source = Models.open(database)) {
                for (String pattern : List.of("read: card", "write: loan", "increment: book.views")) {
                    Map<String, Object> result = measure(pattern + ", rate: 1/s", Models.evidence(source));
                    assertThat(at(result, "patterns.p.split.steps").toString())
                            .as(pattern)
                            .contains("'…'")
                            .doesNotContainPattern("'0\\d+'");
                }
            }
        }
    }

    private static Map<String, Object> measure(String pattern, Evidence evidence) {
        return Measurer.measure(Models.parse(SHAPES + "    p: {" + pattern + "}"), evidence)
                .toJson();
    }

    private static List<Object> contents(Database database) {
        String schema = database.kind() == Database.Kind.SQLITE
                ? "SELECT name FROM sqlite_schema ORDER BY 1"
                : "SELECT relname FROM pg_class WHERE oid >= 16384 ORDER BY 1";
        return List.of(
                database.column(schema),
                database.rows("SELECT * FROM book ORDER BY 1"),
                database.rows("SELECT * FROM loan ORDER BY 1, 2"));
    }
}
