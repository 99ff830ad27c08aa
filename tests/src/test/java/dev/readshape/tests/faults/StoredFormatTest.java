package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.follow.Binding;
import dev.readshape.engine.follow.ShapeSet;
import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.SignedLayout;
import dev.readshape.model.Shape;
import dev.readshape.plan.value.Buffer;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Folders;
import dev.readshape.tests.support.Parcels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A checkpoint and a journal that an earlier build wrote. If this fails, a data folder would be misread after an
 * upgrade: raise {@code Formats.VERSION}, and run this test once with {@code -Dreadshape.regenerate=true}.
 */
class StoredFormatTest {
    private static final Path FIXTURE =
            Path.of(System.getProperty("readshape.root"), "tests/src/test/resources/fixtures/shapes");

    private static final String MODEL = """
            documents:
              tracking:
                from: parcel
                fields:
                  - note
                  - seller: {one: seller, value: name}
                  - steps: {many: event, order: seq desc, limit: 2, fields: [seq, state]}
                  - events: {count: event}
                  - mean: {avg: event.seq}
                  - last: {max: event.seq}
                  - fellows: {many: event, through: parcel, join: {seller_id: seller_id}, value: seq}
                  - samples: {many: sample, join: {parcel_id: id}, fields: [flag, small, large, infinite, day, at, id, raw, json]}
            """;

    private static final String SAMPLES = """
            CREATE TABLE sample AS SELECT 1 AS parcel_id, true AS flag, -1.50 AS small, 1e30 AS large,
              'Infinity'::float8 AS infinite, date '2026-03-01' AS day, timestamptz '2026-03-01 10:00:00.5Z' AS at,
              md5('')::uuid AS id, bytea '\\x00ff' AS raw, jsonb '{"a": ["\\n"]}' AS json""";

    @Test
    void theStoredFolderStillGivesTheSameDocuments(@TempDir Path folder) throws IOException {
        try (Database database = Parcels.fill(Database.Kind.POSTGRES.create());
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            database.execute(SAMPLES);
            if (Boolean.getBoolean("readshape.regenerate")) {
                regenerate(database, fixture);
            } else {
                fixture.setup();
                Parcels.change(database);
            }

            // A real signature holds the ids of the database that it was made for.
            Shape shape = fixture.check().model().shapes().get(0);
            Layout layout = (Layout) bind(fixture).layout();
            Memory memory = new Memory(1 << 20, Clock.systemUTC());
            Folders.copy(FIXTURE.resolve("folder"), folder);
            List<String> signatures = Files.readAllLines(FIXTURE.resolve("signature"));
            Archive.open(
                            folder,
                            memory,
                            List.of(new SignedLayout(
                                    layout, signatures.get(0), signatures.subList(1, signatures.size()), false)))
                    .close();

            assertThat(memory.shapes()).hasSize(1);
            assertThat(fixture.oracle().documents(shape)).hasSize(3).allSatisfy((key, json) -> {
                Buffer out = new Buffer();
                layout.write(
                        new Cursor(),
                        memory.shapes().get(0).groups(),
                        layout.keyParser().parse(key).orElseThrow(),
                        null,
                        out);
                assertThat(fixture.oracle().canonical(out.toString())).isEqualTo(json);
            });
        }
    }

    /** The load goes into the checkpoint, and the change into the journal. */
    private static void regenerate(Database database, EngineFixture fixture) throws IOException {
        Path shapes = fixture.dataFolder().resolve("shapes");
        fixture.serve().restart();
        Parcels.change(database);
        String end = database.string("SELECT pg_current_wal_lsn()");
        fixture.await("the change is on disk", () -> {
            fixture.sync();
            return database.number(
                            "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= ?::pg_lsn",
                            end)
                    == 1;
        });
        SignedLayout signed = bind(fixture);
        Folders.delete(FIXTURE);
        Files.createDirectories(FIXTURE);
        Files.write(
                FIXTURE.resolve("signature"),
                Stream.concat(Stream.of(signed.signature()), signed.viewSignatures().stream())
                        .toList());
        Folders.copy(shapes, FIXTURE.resolve("folder"));
        for (Path journal : Folders.files(FIXTURE, "journal-")) {
            byte[] bytes = Files.readAllBytes(journal);
            Files.write(
                    journal, Arrays.copyOf(bytes, Math.min(bytes.length, DataFolderTest.Damage.written(bytes) + 32)));
        }
    }

    private static SignedLayout bind(EngineFixture fixture) {
        Shape shape = fixture.check().model().shapes().get(0);
        Binding binding = new Binding(
                new ShapeSet(Map.of("only", catalog -> shape), Map.of()),
                fixture.source().catalog(),
                fixture.source().dialect(),
                Clock.systemUTC(),
                List.of());
        return binding.trusted(fixture.capture().inspect(binding.watches())).get(0);
    }
}
