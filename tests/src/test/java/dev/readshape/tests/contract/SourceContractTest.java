package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.ForeignKey;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.Parcels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** One suite for every {@link Source} and its {@link Capture}. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class SourceContractTest {
    private static final Capture.SetupOptions FOR_REAL = new Capture.SetupOptions(false, false);
    private static final ColumnType COUNT = ColumnType.of("bigint", ValueKind.BIGINT);

    private final Database database;
    private final Source source;
    private final Capture capture;
    private final List<Watch> watches;

    SourceContractTest(Database.Kind kind) {
        database = Parcels.fill(kind.create());
        source = Source.open(database.url(), Path.of(""));
        capture = source.capture(Capture.DEFAULT_INSTANCE);
        watches = List.of(watch("parcel", "id", "note"), watch("event", "parcel_id", "state"));
    }

    @AfterEach
    void close() {
        source.close();
        database.close();
    }

    @Test
    void theCatalogKnowsKeysAndWhatCannotBeFollowed() {
        database.execute("""
                CREATE TABLE "Odd ""name"(a integer NOT NULL, b text, c integer GENERATED ALWAYS AS (a + 1) STORED, d text);
                CREATE UNIQUE INDEX whole ON "Odd ""name"(b, a);
                CREATE UNIQUE INDEX partial ON "Odd ""name"(a) WHERE a > 0;
                CREATE UNIQUE INDEX computed ON "Odd ""name"(d, lower(b));
                CREATE VIEW notes AS SELECT note FROM parcel""");
        Table odd = table("Odd \"name");
        assertThat(odd.primaryKey()).isEmpty();
        assertThat(odd.uniqueKeys()).hasToString("[[b, a]]");
        assertThat(odd.columns()).filteredOn(Column::generated).hasToString("[c]");
        assertThat(odd.columns()).filteredOn(column -> !column.nullable()).hasToString("[a]");
        assertThat(table("event").primaryKey()).hasToString("[parcel_id, seq]");
        assertThat(table("event").foreignKeys())
                .containsExactly(
                        new ForeignKey(List.of("parcel_id"), table("parcel").name(), List.of("id")));
        assertThat(table("notes").unsupported()).contains("view");
    }

    @Test
    void setupAndTeardownCanBeRepeatedAndLeaveNothing() {
        List<String> before = footprint();
        assertThat(capture.inspect(watches).wasSetUp()).isFalse();
        assertThat(capture.inspect(watches).fault().hint()).isEqualTo("run `readshape setup`");

        assertThat(capture.setup(watches, FOR_REAL).statements()).isNotEmpty();
        assertThat(footprint()).isNotEqualTo(before);
        assertThat(capture.setup(watches, FOR_REAL).statements()).isEmpty();
        assertThat(faults(capture)).isEmpty();

        assertThat(capture.teardown(false).statements()).isNotEmpty();
        assertThat(capture.teardown(false).statements()).isEmpty();
        assertThat(footprint()).isEqualTo(before);
    }

    @Test
    void aDryRunChangesNothingAndItsStatementsDoTheJob() {
        List<String> before = footprint();
        List<String> setup =
                capture.setup(watches, new Capture.SetupOptions(true, false)).statements();
        assertThat(footprint()).isEqualTo(before);
        setup.forEach(database::execute);
        assertThat(faults(capture)).isEmpty();

        List<String> teardown = capture.teardown(true).statements();
        assertThat(faults(capture)).isEmpty();
        teardown.forEach(database::execute);
        assertThat(footprint()).isEqualTo(before);
    }

    @Test
    void setupCoversExactlyTheTablesThatItIsGiven() {
        capture.setup(watches, FOR_REAL);
        capture.setup(watches.subList(0, 1), FOR_REAL);
        assertThat(faults(capture)).singleElement().asString().contains("event");
    }

    @Test
    void instancesDoNotDisturbEachOther() {
        List<String> before = footprint();
        Capture hyphenated = source.capture("a-b");
        Capture underscored = source.capture("a_b");
        hyphenated.setup(watches, FOR_REAL);
        assertThat(underscored.inspect(watches).fault().hint()).isEqualTo("run `readshape setup --name a_b`");
        underscored.setup(watches, FOR_REAL);
        hyphenated.teardown(false);
        assertThat(faults(underscored)).isEmpty();
        try (ChangeStream stream = underscored.open(watches, null)) {
            database.execute("DELETE FROM event WHERE parcel_id = 2");
            assertThat(Delivery.upToNow(stream).keys()).containsExactly("1:2");
        }
        underscored.teardown(false);
        assertThat(footprint()).isEqualTo(before);
    }

    @Test
    void theStreamNamesEveryKeyThatACommitTouchedAndNoOther() {
        capture.setup(watches, FOR_REAL);
        try (ChangeStream stream = capture.open(watches, null)) {
            assertThat(Delivery.upToNow(stream).keys()).isEmpty();
            database.execute("BEGIN; DELETE FROM event; ROLLBACK");
            database.execute("UPDATE seller SET name = 'not watched'");
            database.execute("INSERT INTO parcel(id) VALUES (4)");
            database.execute("UPDATE event SET parcel_id = 3 WHERE parcel_id = 2");
            database.execute("DELETE FROM parcel WHERE id = 2");
            assertThat(Delivery.upToNow(stream).keys()).containsExactly("0:4", "1:2", "1:3", "0:2");
        }
    }

    @Test
    void aStreamResumesAfterAPositionWhetherOrNotItWasConfirmed() {
        capture.setup(watches, FOR_REAL);
        Position position = null;
        for (int id = 4; id < 8; id++) {
            database.execute("INSERT INTO parcel(id) VALUES (%d)".formatted(id));
            try (ChangeStream stream = capture.open(watches, position)) {
                Delivery delivery = Delivery.upToNow(stream);
                assertThat(delivery.keys()).containsExactly("0:" + id);
                position = delivery.end();
                if (id % 2 == 0) {
                    stream.confirm(position);
                }
            }
        }
    }

    @Test
    void aPositionFromAnotherHistoryIsAGap() {
        capture.setup(watches, FOR_REAL);
        Position real;
        try (ChangeStream stream = capture.open(watches, null)) {
            Parcels.change(database);
            real = Delivery.upToNow(stream).end();
        }
        for (Position forged :
                List.of(new Position(real.offset(), real.check() + 1), new Position(Long.MAX_VALUE, 0))) {
            assertThatThrownBy(() -> {
                        try (ChangeStream stream = capture.open(watches, forged)) {
                            Delivery.upToNow(stream);
                        }
                    })
                    .isInstanceOf(GapException.class);
        }
    }

    @Test
    void aLargeTransactionComesInPartsOfBoundedWeight() {
        capture.setup(watches, FOR_REAL);
        database.execute("""
                WITH RECURSIVE n(id) AS (SELECT 10 UNION ALL SELECT id + 1 FROM n WHERE id < 40009)
                INSERT INTO parcel(id) SELECT id FROM n""");
        try (ChangeStream stream = capture.open(watches, null)) {
            Delivery delivery = Delivery.upToNow(stream);
            assertThat(delivery.keys()).hasSize(40_000);
            assertThat(delivery.transactions())
                    .anyMatch(part -> !part.whole())
                    .allMatch(part -> part.weightBytes() < Transaction.MOST_WEIGHT_BYTES * 1.01);
        }
    }

    @Test
    void aReadingIsOneMomentAndKnowsWhichTransactionsItSees() {
        capture.setup(watches, FOR_REAL);
        try (ChangeStream stream = capture.open(watches, null)) {
            Parcels.change(database);
            long earlier = Delivery.upToNow(stream).lastChangingId();
            try (SnapshotRead snapshot = source.read(List.of(table("event")))) {
                assertThat(number(snapshot, "SELECT count(*) FROM event")).isEqualTo(5);
                Parcels.change(database);
                long later = Delivery.upToNow(stream).lastChangingId();
                assertThat(number(snapshot, "SELECT count(*) FROM event")).isEqualTo(5);
                assertThat(snapshot.snapshot().sees(earlier)).isTrue();
                assertThat(snapshot.snapshot().sees(later)).isFalse();
            }
        }
    }

    @Test
    void closingAStreamEndsAWaitForIt() {
        capture.setup(watches, FOR_REAL);
        ChangeStream stream = capture.open(watches, null);
        CompletableFuture<Void> waiting = CompletableFuture.runAsync(() -> {
            while (true) {
                stream.next();
            }
        });
        stream.close();
        assertThatThrownBy(waiting::join).hasCauseInstanceOf(ReadshapeException.class);
    }

    @Test
    void stampsChangeWithTheSchemaAndNotWithTheRows() {
        capture.setup(watches, FOR_REAL);
        Inspection first = capture.inspect(watches);
        Parcels.change(database);
        assertThat(capture.inspect(watches).tables()).isEqualTo(first.tables());
        assertThat(capture.inspect(watches).schemaStamp()).isEqualTo(first.schemaStamp());
        database.execute("ALTER TABLE parcel DROP note; ALTER TABLE parcel ADD note text");
        assertThat(capture.inspect(watches).tables()).isNotEqualTo(first.tables());
        assertThat(capture.inspect(watches).schemaStamp()).isNotEqualTo(first.schemaStamp());
    }

    @Test
    void aFailedQuerySaysWhetherAValueOrTheSchemaIsAtFault() {
        Map.of(
                        "SELECT abs(-9223372036854775807 - id) FROM parcel",
                        ErrorCode.QUERY_FAILED,
                        "SELECT gone FROM parcel",
                        ErrorCode.SHAPE_BROKEN)
                .forEach((sql, code) -> {
                    try (SnapshotRead snapshot = source.read(List.of())) {
                        assertThatThrownBy(() -> number(snapshot, sql))
                                .isInstanceOfSatisfying(
                                        ReadshapeException.class,
                                        e -> assertThat(e.code()).isEqualTo(code));
                    }
                });
    }

    @Test
    void aTransactionThatWorkLeavesOpenIsRolledBack() {
        source.withConnection(connection -> {
            connection.setAutoCommit(false);
            Jdbc.execute(connection, "DELETE FROM event");
            return true;
        });
        Parcels.change(database);
        assertThat(database.number("SELECT count(*) FROM event")).isEqualTo(5);
    }

    private static long number(SnapshotRead snapshot, String sql) {
        List<Long> numbers = new ArrayList<>();
        snapshot.query(
                Sql.of(sql), List.of(COUNT), row -> numbers.add(row.get(0).asLong()));
        return numbers.get(0);
    }

    private List<String> faults(Capture of) {
        Inspection inspection = of.inspect(watches);
        return Stream.concat(
                        Stream.of(inspection.fault()),
                        inspection.tables().values().stream().map(Inspection.TableState::fault))
                .filter(Objects::nonNull)
                .map(Inspection.Fault::reason)
                .toList();
    }

    /** Everything that capture could add to the database or alter in it. */
    private List<String> footprint() {
        return database.column(
                database.kind() == Database.Kind.SQLITE ? "SELECT name FROM sqlite_schema ORDER BY 1" : """
                SELECT relname || relreplident::text FROM pg_class WHERE relnamespace = 'public'::regnamespace
                UNION SELECT pubname FROM pg_publication UNION SELECT evtname FROM pg_event_trigger
                UNION SELECT nspname FROM pg_namespace WHERE nspname LIKE 'readshape%'
                UNION SELECT slot_name FROM pg_replication_slots WHERE database = current_database() ORDER BY 1""");
    }

    private Table table(String name) {
        return source.catalog().tables().stream()
                .filter(table -> table.toString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private Watch watch(String name, String key, String other) {
        Table table = table(name);
        return Watch.of(
                table,
                List.of(table.findColumn(key).orElseThrow()),
                List.of(table.findColumn(other).orElseThrow()));
    }
}
