package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.tests.support.Parcels;
import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Faults that take a process of their own. */
class ProcessTest {
    /** Reading the first row waits for advisory lock 1, and the last for lock 2, so that a test can hold up a load. */
    private static final String GATED_ROWS = """
            CREATE TABLE page(id integer PRIMARY KEY, body text);
            INSERT INTO page SELECT id, repeat(md5(id::text), 8) FROM generate_series(1, 110000) id;
            CREATE FUNCTION gate(id integer) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
              IF id IN (1, 110000) THEN PERFORM pg_advisory_xact_lock_shared(least(id, 2)); END IF;
              RETURN true;
            END $$""";

    @Test
    void aLoadResumesAfterKillsDuringItAndDuringACheckpoint() throws SQLException {
        try (Database database = Database.Kind.POSTGRES.create();
                ReadshapeProcess readshape = new ReadshapeProcess()
                        .source(database)
                        .model(
                                "source: ${DATABASE_URL}\ndocuments: {pages: {from: page, where: gate(id), fields: [body]}}");
                Connection gate = database.connect()) {
            Path shapes = readshape.folder().resolve(".readshape/shapes");
            database.execute(GATED_ROWS);
            readshape.run("setup").orThrow();

            Jdbc.execute(gate, "SELECT pg_advisory_lock(2)");
            readshape.start("serve");
            // The first checkpoint may come before any chunk has ended.
            readshape.server().await("a checkpoint holds a whole chunk", () -> checkpointBytes(shapes) > 15_000_000);
            readshape.kill();
            database.execute("UPDATE page SET body = 'edited' WHERE id IN (2, 109999); DELETE FROM page WHERE id = 3");

            Jdbc.execute(gate, "SELECT pg_advisory_lock(1), pg_advisory_unlock(2)");
            readshape.start("serve");
            killDuringCheckpoint(readshape, shapes);
            readshape.serve();

            Jdbc.execute(gate, "SELECT pg_advisory_unlock(1)");
            assertThat(readshape.http().get("/v1/documents/pages/2").orThrow()).contains("edited");
            assertThat(readshape
                            .run("verify", "--json", "--http", readshape.address())
                            .orThrow())
                    .containsPattern("\"compared\": ?109999");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMillionRowTransactionFitsASmallHeap(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                ReadshapeProcess readshape = serving(database, "-Xmx192m")) {
            database.execute("""
                    BEGIN;
                    %s
                    WITH RECURSIVE n(seq) AS (SELECT 10 UNION ALL SELECT seq + 1 FROM n WHERE seq < 1000009)
                    INSERT INTO event SELECT 1 + seq %% 3, seq, 'one of a million' FROM n;
                    UPDATE parcel SET note = 'after';
                    COMMIT""".formatted(
                            kind == Database.Kind.POSTGRES ? "SET LOCAL session_replication_role = replica;" : ""));
            String before = "\"note\":\"fragile\".*\"events\":3}";
            String after = "\"note\":\"after\".*\"seq\":1000008.*\"events\":333336}";
            readshape.server().await("the transaction is being served", () -> {
                String document =
                        readshape.http().get("/v1/documents/tracking/1").orThrow();
                assertThat(document).containsPattern(before + "|" + after);
                return document.contains("after");
            });
            readshape.run("verify", "--http", readshape.address()).orThrow();
            assertThat(readshape.server().stderr()).doesNotContain("OutOfMemory", "SEVERE");
        }
    }

    /** A limit on the size of files fails each write as a full disk does, and setting one takes no privilege. */
    @Test
    void aDiskThatTakesNoMoreCostsNoAnswer() {
        try (Database database = Parcels.fill(Database.Kind.POSTGRES.create());
                ReadshapeProcess readshape = serving(database, "")) {
            Predicate<String> reportsDisk =
                    Pattern.compile("\"disk_?[pP]roblem\": ?\"").asPredicate();
            limitFileSize(readshape, "0");
            readshape.server().await("the status names the disk", () -> {
                Parcels.change(database);
                return reportsDisk.test(readshape.http().get("/v1/status").orThrow());
            });
            assertServesLatest(readshape, database);

            limitFileSize(readshape, "unlimited");
            readshape
                    .server()
                    .await(
                            "the disk is in use again",
                            () -> !reportsDisk.test(
                                    readshape.http().get("/v1/status").orThrow()));
            assertServesLatest(readshape, database);

            limitFileSize(readshape, "0");
            assertServesLatest(readshape, database);
            readshape.kill();
            readshape.serve();
            assertServesLatest(readshape, database);
        }
    }

    private static ReadshapeProcess serving(Database database, String javaOptions) {
        ReadshapeProcess readshape =
                new ReadshapeProcess().source(database).model(Parcels.MODEL).env("READSHAPE_JAVA_OPTS", javaOptions);
        readshape.run("setup").orThrow();
        readshape.serve();
        return readshape;
    }

    private static void assertServesLatest(ReadshapeProcess readshape, Database database) {
        Parcels.change(database);
        Http.Response response = readshape.http().get("/v1/documents/tracking/1?fresh=true");
        assertThat(response.orThrow())
                .endsWith(
                        "\"events\":%d}".formatted(database.number("SELECT count(*) FROM event WHERE parcel_id = 1")));
        assertThat(response.header("Readshape-Served-From")).isEqualTo("memory");
    }

    private static void limitFileSize(ReadshapeProcess readshape, String bytes) {
        Child.run(List.of("prlimit", "--pid", Long.toString(readshape.pid()), "--fsize=" + bytes + ":"))
                .orThrow();
    }

    /** A draft is there for too short a time to look for it with pauses. */
    private static void killDuringCheckpoint(ReadshapeProcess readshape, Path shapes) {
        Set<String> before = Set.of(shapes.toFile().list());
        while (readshape.server().isAlive()
                && Stream.of(shapes.toFile().list())
                        .noneMatch(name -> name.startsWith("checkpoint-") && !before.contains(name))) {
            LockSupport.parkNanos(200_000);
        }
        readshape.kill();
    }

    private static long checkpointBytes(Path shapes) {
        return Stream.ofNullable(shapes.toFile().listFiles((folder, name) -> name.matches("checkpoint-\\d+")))
                .flatMap(Stream::of)
                .mapToLong(File::length)
                .sum();
    }
}
