package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.EngineFixture.Answer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value that is too large, or is not text, fails only the documents that show it. */
class UnreadableValuesTest {
    private static final String SCHEMA = """
            CREATE TABLE box(id integer PRIMARY KEY, shelf integer, label text COMPRESSION lz4, unused text COMPRESSION lz4);
            INSERT INTO box SELECT n, n, 'a' FROM generate_series(1, 5) n;""";
    private static final String SHAPES = """
            documents:
              boxes: {from: box, fields: [label]}
              lazy: {from: box, load: on-demand, fields: [label]}
              places: {from: box, fields: [shelf]}
            """;
    private static final String A = "{\"label\":\"a\"}";

    @Test
    void aValueLargerThanTheHeapFailsOnlyItsOwnDocuments() {
        String huge = "repeat(repeat('x', 1 << 10), 100 << 10)";
        String model = "source: ${DATABASE_URL}\n" + SHAPES + """
                  numbers: {from: box, load: on-demand, fields: [{number: {sql: "label::integer"}}]}
                lists:
                  shelves: {from: box, partition: shelf, fields: [id, label]}
                """;
        try (Database database = Database.Kind.POSTGRES.create();
                ReadshapeProcess readshape = new ReadshapeProcess().model(model).source(database)) {
            database.execute(SCHEMA + "UPDATE box SET label = %s WHERE id = 1".formatted(huge));
            readshape.run("setup").orThrow();
            readshape.env("READSHAPE_JAVA_OPTS", "-Xmx96m -XX:+ExitOnOutOfMemoryError");
            readshape.serve();
            Http http = readshape.http();
            database.execute("""
                    UPDATE box SET unused = %1$s WHERE id = 2;
                    UPDATE box SET label = 'b' WHERE id = 2;
                    UPDATE box SET label = %1$s, shelf = 9 WHERE id = 3;
                    SELECT pg_logical_emit_message(true, 'theirs', left(%1$s, 5 << 20))""".formatted(huge));
            readshape.sync();
            for (String path :
                    new String[] {"documents/boxes/1", "documents/boxes/3", "documents/lazy/1", "lists/shelves/9"}) {
                assertThat(http.get("/v1/" + path).status()).as(path).isEqualTo(413);
            }
            assertThat(http.get("/v1/documents/numbers/1").body())
                    .contains("invalid input syntax")
                    .hasSizeLessThan(10_000);
            assertThat(http.get("/v1/documents/boxes/2").body()).isEqualTo("{\"label\":\"b\"}");
            assertThat(http.get("/v1/documents/boxes/4").body()).isEqualTo(A);
            assertThat(http.get("/v1/documents/lazy/4").body()).isEqualTo(A);
            assertThat(http.get("/v1/documents/places/3").body()).isEqualTo("{\"shelf\":9}");
            assertThat(http.get("/v1/lists/shelves/3").body()).isEqualTo("[]");

            database.execute("UPDATE box SET label = 'a' WHERE id = 1");
            assertThat(http.get("/v1/documents/boxes/1?fresh=true").body()).isEqualTo(A);
            assertThat(readshape.stop().stderr()).doesNotContain("WARN", "ERROR");
        }
    }

    /** A UTF-8 database checks what comes in, but a cast can get past that. */
    @ParameterizedTest
    @CsvSource({"SQL_ASCII, e9, c3a9, é", "WIN1252, 81, 80, €", "EUC_JP, a2af, 8fb0a1a4a2, 丂あ", "UTF8, eda080, c3a9, é"
    })
    void bytesThatAreNoTextFailOnlyTheirOwnDocuments(String encoding, String bad, String good, String text) {
        try (Database database = PostgresServer.shared().newDatabase(encoding);
                EngineFixture fixture = new EngineFixture(database, SHAPES)) {
            String set = "UPDATE box SET %s = CAST(decode('%s', 'hex') AS varchar) WHERE id = %s;";
            database.execute(SCHEMA + "CREATE CAST (bytea AS varchar) WITHOUT FUNCTION");
            database.execute(set.formatted("label", bad, 1));
            fixture.serve().settle();

            long snapshotReads = fixture.snapshotReads();
            database.execute(set.formatted("unused", bad, 2) + set.formatted("label", good, 2));
            fixture.sync();
            assertThat(fixture.read("boxes", "2")).isEqualTo(new Answer("{\"label\":\"" + text + "\"}", true));
            assertThat(fixture.read("boxes", "4")).isEqualTo(new Answer(A, true));
            assertThat(fixture.snapshotReads()).isEqualTo(snapshotReads);

            database.execute(set.formatted("label", bad, 3));
            fixture.sync();
            for (String[] read : new String[][] {{"boxes", "1"}, {"boxes", "3"}, {"lazy", "3"}}) {
                assertThatThrownBy(() -> fixture.read(read[0], read[1]))
                        .isInstanceOfSatisfying(
                                ReadshapeException.class,
                                e -> assertThat(e.code()).isEqualTo(ErrorCode.QUERY_FAILED))
                        .hasMessageContaining("UTF");
            }
            assertThat(fixture.read("lazy", "4").json()).isEqualTo(A);
            assertThat(fixture.read("places", "3").json()).isEqualTo("{\"shelf\":3}");
            for (String shape : List.of("boxes", "lazy")) {
                assertThat(Waits.result(fixture.engine().documents(shape).scanKeys(0, 1000))
                                .keys())
                        .hasSize(5);
            }

            database.execute("UPDATE box SET label = 'a'");
            fixture.assertHeldEqualsSql();
            assertThat(fixture.log()).noneMatch(line -> line.startsWith("WARNING"));
        }
    }

    /** As text, these bytes pass the gigabyte that the server can hold in one piece. */
    @Test
    void theStreamGoesOnAfterARowThatTheServerCannotSend() {
        String model = SHAPES + "  scans: {from: box, load: on-demand, fields: [scan]}";
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(SCHEMA + "ALTER TABLE box ADD scan bytea COMPRESSION lz4");
            fixture.serve().settle();
            database.execute("""
                    UPDATE box SET label = 'before' WHERE id = 1;
                    INSERT INTO box(id, label, scan) VALUES (6, 'a', repeat(repeat('x', 1 << 20), 513)::bytea);
                    UPDATE box SET label = 'after' WHERE id = 2""");
            database.execute("UPDATE box SET label = 'later' WHERE id = 3");
            fixture.sync();
            fixture.assertEqualsSql("boxes");
            assertThat(fixture.log()).anyMatch(line -> line.contains("cannot send a row"));
            assertThatThrownBy(() -> fixture.read("scans", "6"))
                    .isInstanceOfSatisfying(
                            ReadshapeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.TOO_LARGE));

            fixture.restart();
            database.execute("UPDATE box SET label = 'last' WHERE id = 4");
            fixture.sync();
            fixture.await("the boxes are held", () -> fixture.assertEqualsSql("boxes") == 0);
        }
    }
}
