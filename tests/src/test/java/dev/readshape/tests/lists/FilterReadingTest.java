package dev.readshape.tests.lists;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A filter or a partition is read as it was meant, or refused. */
class FilterReadingTest {
    private static final String MODEL = """
            lists:
              boxes:
                from: box
                partition: shelf
                fields: [id, label, grams, packed, {twice: {sql: grams * 2}}, {peers: {count: box, join: {shelf: shelf}}}]""";

    /** A query, then the ids that it gives or a part of its refusal. */
    private static final String CASES = """
            label=in.(5" nail,a) | 1 2
            label=in.(a,5" nail) | 1 2
            label=in.("smile :(",a) | 1 3
            label=in.("a", "x,y") | 1 4
            label=in.(Acme (UK),a) | 1 5
            or=(label.eq.5" nail,label.eq.a) | 1 2
            or=(label.in.(5" nail,b),label.eq."x,y") | 2 4
            label=eq.smile :( | 3
            grams=in.(1, 2) | 1 2
            packed=eq.true | 1
            packed=neq.false | 1
            label=in.(smile :(,a) | cannot tell where
            label=in.(:(,:)) | cannot tell where
            label=in.(a, x) | cannot tell where
            label=in.("a,b) | cannot tell where
            label=in.("5" nail",a) | cannot tell where
            label=in.(No."5,6",a) | cannot tell where
            or=(label.eq.f(1,label.eq.2)) | cannot tell where
            or=(label.eq.a),label.eq.b) | cannot tell where
            grams=gt.1kg | 1kg is not a
            grams=eq.1,2 | 1,2 is not a
            grams=in.(1,two) | two is not a
            grams=eq. | is not a
            and=(grams.gt."1kg") | 1kg is not a
            twice=lte.1kg | 1kg is not a
            peers=gt.few | few is not a
            packed=eq.yes! | yes! is not a""";

    @ParameterizedTest
    @EnumSource
    void aFilterIsNeverMisread(Database.Kind kind) {
        try (Database database = boxes(kind);
                EngineFixture fixture = new EngineFixture(database, MODEL).serve()) {
            for (String line : CASES.lines().toList()) {
                String[] parts = line.split(" \\| ", 2);
                for (List<String> partition : List.of(List.of("1"), List.<String>of())) {
                    if (Character.isDigit(parts[1].charAt(parts[1].length() - 1))) {
                        assertThat(ids(fixture, partition, parts[0])).as(line).isEqualTo(parts[1]);
                    } else {
                        assertRefused(() -> ids(fixture, partition, parts[0]), parts[1]);
                    }
                }
            }
            for (String partition : List.of("1,2", "one", "1kg")) {
                assertRefused(
                        () -> ids(fixture, List.of(partition), "limit=9"), partition + " is not a value of shelf");
            }
            assertThat(ids(fixture, List.of("9"), "limit=9")).isEmpty();
        }
    }

    @Test
    void textThatSqliteStoresAmongNumbersCanStillBeFound() {
        try (Database database = boxes(Database.Kind.SQLITE);
                EngineFixture fixture = new EngineFixture(database, MODEL).serve()) {
            database.execute("INSERT INTO box VALUES (6, 'floor', 'b', 'n/a', false)");
            fixture.sync();
            assertThat(ids(fixture, List.of("floor"), "grams=in.(\"n/a\")")).isEqualTo("6");
            assertThat(ids(fixture, List.of("floor"), "grams=eq.1")).isEmpty();
        }
    }

    @Test
    void aPartitionThatOnlyTheSourceCanReadIsRefusedByIt() {
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute(
                    "CREATE TABLE visit(id int PRIMARY KEY, address inet); INSERT INTO visit VALUES (1, '::1')");
            try (EngineFixture fixture = new EngineFixture(
                            database, "lists: {boxes: {from: visit, partition: address, fields: [id]}}")
                    .serve()) {
                assertRefused(() -> ids(fixture, List.of("nowhere"), "limit=9"), "nowhere");
            }
        }
    }

    /** The shortest decimal of a float is not the same in Java and in PostgreSQL. */
    @ParameterizedTest
    @ValueSource(strings = {"real", "double precision"})
    void aFloatInAFilterIsTheOneThatTheSourceTakesItFor(String type) {
        Random random = new Random(1);
        int mostExponent = type.equals("real") ? 30 : 300;
        List<String> numbers = Stream.concat(
                        IntStream.range(0, 1500)
                                .mapToObj(i -> (1 + random.nextInt(i % 2 == 0 ? 99 : 999_999)) + "e"
                                        + (i % 3 == 0
                                                ? random.nextInt(-mostExponent, mostExponent)
                                                : random.nextInt(25))),
                        IntStream.range(-120, 120).mapToObj(power -> Double.toString(Math.scalb(1.0, power))))
                .toList();
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute(
                    "CREATE TABLE box AS SELECT CAST(id AS int), 1 AS shelf, x FROM unnest('{%s}'::%s[]) WITH ORDINALITY n(x, id); ALTER TABLE box ADD PRIMARY KEY (id)"
                            .formatted(String.join(",", numbers), type));
            try (EngineFixture fixture = new EngineFixture(
                            database, "lists: {boxes: {from: box, partition: shelf, fields: [id, x]}}")
                    .serve()) {
                Listed missed = Listed.of(
                        fixture.engine(), "boxes", List.of("1"), "x=not.in.(%s)".formatted(String.join(",", numbers)));
                assertThat(missed.fromMemory()).isTrue();
                assertThat(missed.json()).isEqualTo("[]");
            }
        }
    }

    private static Database boxes(Database.Kind kind) {
        Database database = kind.create();
        database.execute("""
                CREATE TABLE box(id int PRIMARY KEY, shelf int, label text, grams int, packed boolean);
                INSERT INTO box VALUES (1, 1, 'a', 1, true), (2, 1, '5" nail', 2, false), (3, 1, 'smile :(', 3, false),
                  (4, 1, 'x,y', 4, false), (5, 1, 'Acme (UK)', 5, false)""");
        return database;
    }

    private static String ids(EngineFixture fixture, List<String> partition, String query) {
        return Listed.of(fixture.engine(), "boxes", partition, query + "&select=id")
                .json()
                .replaceAll("\\D+", " ")
                .strip();
    }

    private static void assertRefused(Runnable read, String reason) {
        assertThatThrownBy(read::run, "%s", reason)
                .isInstanceOfSatisfying(
                        ReadshapeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_ARGUMENT))
                .hasMessageContaining(reason);
    }
}
