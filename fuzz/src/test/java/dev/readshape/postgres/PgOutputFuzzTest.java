package dev.readshape.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.fuzz.Inputs;
import dev.readshape.fuzz.Sample;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.testkit.Database;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** The change stream gives rows that can be shown, or else a gap, after which the shapes are loaded again. */
class PgOutputFuzzTest {
    private static final Sample SAMPLE = new Sample(Database.Kind.POSTGRES);
    private static final List<Column> COLUMNS = SAMPLE.table().columns();
    private static final List<Watch> WATCHES = List.of(new Watch(SAMPLE.table(), COLUMNS, 1, false, false));
    private static final List<CapturedTable> MEMBERS =
            SAMPLE.source().withConnection(connection -> CapturedTable.read(connection, "", WATCHES, false));

    /** What PostgreSQL really sends: a begin, the table's description, each kind of change, and a commit. */
    private static final List<byte[]> MESSAGES = recordATransaction();

    static Stream<byte[]> streams() {
        assertThat(decode(MESSAGES))
                .hasSize(4)
                .filteredOn(Change.Rows.class::isInstance)
                .hasSize(3);
        return MESSAGES.stream().skip(1).map(message -> Inputs.join(List.of(message, MESSAGES.get(2))));
    }

    /** The first byte picks the type. */
    static Stream<byte[]> values() {
        List<String> printed = List.of(
                "1",
                "-9223372036854775808",
                "-123456789012345678901.50",
                "1e-07",
                "é",
                "ab ",
                "t",
                "0001-01-01 BC",
                "2026-03-01 10:00:00.5+05:30",
                "sad",
                "00000000-0000-0000-0000-000000000001",
                "\\x00ff",
                "{\"a\": \"\\\" b\"}",
                "{a,\"b \\\"c\",NULL}",
                "[0:1][1:1]={{1},{2}}",
                "infinity");
        return IntStream.range(0, printed.size()).mapToObj(type -> ((char) type + printed.get(type)).getBytes(UTF_8));
    }

    @MethodSource("streams")
    @FuzzTest
    void pgoutput(byte[] stream) {
        List<byte[]> messages = new ArrayList<>(MESSAGES.subList(0, 2));
        Inputs.split(stream).forEach(message -> messages.add(aboutTheTable(message)));
        messages.add(MESSAGES.get(MESSAGES.size() - 1));
        try {
            for (Change change : decode(messages)) {
                if (change instanceof Change.Rows rows) {
                    Stream.of(rows.before(), rows.after())
                            .filter(Objects::nonNull)
                            .forEach(PgOutputFuzzTest::show);
                }
            }
        } catch (GapException e) {
            assertThat(e).hasMessageContaining("cannot be read");
        }
    }

    /** A plain value is refused, or reads back the same from the text that a client is given for it. */
    @MethodSource("values")
    @FuzzTest
    void postgresValue(byte[] typeAndText) {
        if (typeAndText.length == 0) {
            return;
        }
        ColumnType type =
                COLUMNS.get(Math.floorMod(typeAndText[0], COLUMNS.size())).type();
        Buffer cell = new Buffer();
        try {
            PostgresValues.write(type, typeAndText, 1, typeAndText.length, cell);
        } catch (IllegalArgumentException e) {
            return;
        }
        Value value = new Value(cell.toArray(), 0);
        if (type.kind() == ValueKind.FLOAT) {
            // PostgreSQL prints no digit that the type does not hold.
            value = type.parse(value.plain()).orElse(Value.of(0));
        }
        if (!value.isText() && type.kind().isComparable() && !type.kind().isInteger()) {
            assertThat(type.parse(value.plain()).map(Value::json)).contains(value.json());
        }
    }

    private static List<Change> decode(List<byte[]> messages) {
        PgOutput decoder = new PgOutput(WATCHES, MEMBERS);
        return messages.stream()
                .map(message -> decoder.decode(ByteBuffer.wrap(message)))
                .filter(Objects::nonNull)
                .flatMap(transaction -> transaction.changes().stream())
                .toList();
    }

    private static void show(Row row) {
        IntStream.range(0, COLUMNS.size()).forEach(cell -> row.get(cell).writeJson(new Buffer()));
    }

    /** The table's id differs from run to run, and a kept input must still be about it. */
    private static byte[] aboutTheTable(byte[] message) {
        return message.length > Integer.BYTES && "RIUD".indexOf(message[0]) >= 0
                ? ByteBuffer.wrap(message).putInt(1, (int) MEMBERS.get(0).oid()).array()
                : message;
    }

    private static List<byte[]> recordATransaction() {
        Database database = SAMPLE.database();
        database.execute("ALTER TABLE sample REPLICA IDENTITY FULL; CREATE PUBLICATION fuzz FOR TABLE sample");
        database.execute("SELECT pg_create_logical_replication_slot('fuzz', 'pgoutput')");
        database.execute("""
                BEGIN;
                INSERT INTO sample(id, tags) VALUES (6, '{"a b"}');
                UPDATE sample SET n = 1 WHERE id = 1;
                DELETE FROM sample WHERE id = 4;
                TRUNCATE sample CASCADE;
                COMMIT""");
        return database.column("""
                        SELECT encode(data, 'hex')
                        FROM pg_logical_slot_get_binary_changes('fuzz', NULL, NULL, 'proto_version', '1', 'publication_names', 'fuzz')
                        WHERE get_byte(data, 0) <> ascii('Y')""").stream().map(HexFormat.of()::parseHex).toList();
    }
}
