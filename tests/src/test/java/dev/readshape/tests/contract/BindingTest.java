package dev.readshape.tests.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.readshape.model.error.ModelException;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** How a model meets a real catalog: what is refused, with which line and hint, and what odd input still works. */
class BindingTest {
    @ParameterizedTest
    @EnumSource
    void everyMistakeIsReportedAtOnceWithItsLineAndTheNearestName(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, """
                        documents:
                          a: {from: parcle, fields: [note]}
                          b:
                            from: parcel
                            key: note
                            where: nite IS NULL
                            fields:
                              - ntoe
                              - steps: {many: event, order: sqe, fields: [staet]}
                              - seller: {many: seller, value: name}
                              - twin: {one: parcel, value: note}
                              - late: {count: event, where: parent.secrte IS NULL}
                              - most: {max: event.seq, default: 1, where: seq +}
                          c: {from: seller, fields: [name], search: nmae}
                        """)) {
            assertThat(catchThrowableOfType(ModelException.class, fixture::check)
                            .problems())
                    .extracting(problem -> problem.at().line() + " " + problem.hint())
                    .containsExactly(
                            "2 did you mean parcel?",
                            "5 set `key` to [id]",
                            "6 did you mean note?",
                            "8 did you mean note?",
                            "9 did you mean seq?",
                            "9 did you mean state?",
                            "10 add `join: {id: seller_id}`",
                            "11 add `join: {column of parcel: column of parcel}`",
                            "12 did you mean secret?",
                            "13 write it in the source's SQL, over the columns of event",
                            "14 did you mean name?");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POSTGRES | now() > '2020-01-01' ## current_date IS NULL ## random() < 1 ## date 'yesterday' IS NULL ## 'now'::text::timestamptz IS NULL ## age(date '2020-01-01') IS NULL ## current_setting('a.b', true) = note ## pg_catalog.now() IS NULL ## "now"() IS NULL ## current_user = note ## id = $1
            SQLITE   | date('now') > note ## date() > note ## current_date > note ## random() < 1 ## id IN seller ## changes() > 0 ## datetime(note, 'localtime') > '' ## strftime('%s') > 0 ## id = ? ## id = #a ## id = @a ## id = :a ## id = $a ## rowid > 1 ## "nope" = note
            POSTGRES | id IN (SELECT 1) ## EXISTS (TABLE seller) ## count(*) > 0 ## rank() OVER () = 1 ## true) OR (true ## true; DROP TABLE event ## note = 'open ## generate_series(1, 2) = 1 ## parent.id = 1 ## t.id = 1 ## note
            SQLITE   | id IN (SELECT 1) ## count(*) > 0 ## rank() OVER () = 1 ## true) OR (true ## true; DROP TABLE event ## note = 'open ## 1 /* open ## parent.id = 1 ## t.id = 1
            """)
    void aConditionThatIsNotOneOfTheRowAloneIsRefused(Database.Kind kind, String conditions) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, "")) {
            assertAll(Stream.of(conditions.split(" ## ", -1))
                    .map(condition -> () -> assertThatThrownBy(fixture.model(where(condition))::check, "%s", condition)
                            .isInstanceOf(ModelException.class)));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POSTGRES | note <> 'now' ## note NOT LIKE '%?%;' -- why? ## to_jsonb(note) ? 'heavy' ## note <> $q$it's$q$ ## note <> E'\\'' ## parcel.id > 1 ## "note" ~ 'a' ## NOTE IS DISTINCT FROM secret ## id % 2 = 1 ## extract(year FROM date '2020-01-01') > id ## id = ANY ('{1,2}') ## note <> '{fn x}'
            SQLITE   | note <> 'now' ## note NOT LIKE '%?%;' -- why? ## [note] GLOB 'h*' ## parcel.id > 1 ## NOTE IS NOT secret ## id % 2 = 1 ## date('2020-01-01', '+1 day') > note ## id
            """)
    void anOddConditionThatIsOneOfTheRowWorks(Database.Kind kind, String conditions) {
        List<String> each = List.of(conditions.split(" ## ", -1));
        String model = IntStream.range(0, each.size())
                .mapToObj(i -> where(each.get(i)).replace("documents:\n  shape", "  shape" + i))
                .collect(joining("", "documents:\n", ""));
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, model).serve()) {
            fixture.assertEqualsSql();
            database.execute("UPDATE parcel SET note = CASE WHEN id = 1 THEN 'now' ELSE 'heavy' END");
            fixture.assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SQLITE   | end - start
            SQLITE   | CASE WHEN end > 5 THEN end END
            POSTGRES | abs(escape) + start
            POSTGRES | CASE WHEN NOT escape > 8 AND start::text NOT LIKE '2' ESCAPE '!' THEN 1 END
            """)
    void aColumnIsFollowedHoweverAnExpressionNamesIt(Database.Kind kind, String sql) {
        String model = """
                documents:
                  spans: {from: span, fields: [{n: {sql: "%1$s"}}, {all: {many: span, join: {id: id}, value: {sql: "%1$s"}}}]}
                """;
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, model.formatted(sql))) {
            database.execute("""
                    CREATE TABLE span(id int PRIMARY KEY, start int, "end" int, "escape" int);
                    INSERT INTO span VALUES (1, 1, 7, 7)""");
            fixture.serve().assertHeldEqualsSql();
            database.execute("UPDATE span SET \"end\" = 9, \"escape\" = 9");
            fixture.assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aJoinOfNoColumnsIsLeftToTheForeignKeys(Database.Kind kind) {
        String model = "documents: {a: {from: parcel, fields: [{n: {count: %s, join: {}}}]}}";
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, "")) {
            assertThat(fixture.model(model.formatted("event"))
                            .check()
                            .model()
                            .shapes()
                            .get(0)
                            .fields()
                            .get(0)
                            .ownColumns())
                    .hasToString("[id]");
            assertThatThrownBy(fixture.model(model.formatted("parcel"))::check)
                    .hasMessageContaining("no foreign key joins parcel to parcel");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            fields: ["*"]                         | [id, seller_id, note, secret]
            fields: "id, note"                    | in brackets: [id, note]
            fields: [seller.name]                 | `name: {one: seller, value: name}`
            fields: [parcel.note]                 | did you mean note?
            fields: [id], where: note = "fragile" | single quotes: 'fragile'
            """)
    void aHabitFromSqlIsToldWhatToWrite(String options, String hint) {
        try (Database database = Parcels.fill(Database.sqlite());
                EngineFixture fixture =
                        new EngineFixture(database, "documents: {a: {from: parcel, %s}}".formatted(options))) {
            assertThatThrownBy(fixture::check).hasMessageContaining(hint);
        }
    }

    @ParameterizedTest
    @EnumSource
    void namesThatNeedQuotesWork(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, """
                        documents:
                          no:
                            from: order
                            fields:
                              - no
                              - 2024
                              - 'it''s "%s" ?': 'a"b''?%s'
                              - größe: {many: Line Item, order: '"select" desc', limit: 1, fields: [select, n, k0]}
                              - t: {sum: Line Item.n, where: '"select" > parent."no"'}
                        """)) {
            database.execute("""
                    CREATE TABLE "Order"("no" integer PRIMARY KEY, "2024" text, "a""b'?%s" text);
                    CREATE TABLE "Line Item"("order" integer REFERENCES "Order", "select" integer, n integer, k0 text);
                    INSERT INTO "Order" VALUES (1, 'x', 'y');
                    INSERT INTO "Line Item" VALUES (1, 5, 6, 'z'), (1, 7, 8, 'z')""");
            fixture.serve().assertEqualsSql();
            database.execute("DELETE FROM \"Line Item\" WHERE n = 8; UPDATE \"Order\" SET \"a\"\"b'?%s\" = 'w'");
            fixture.assertHeldEqualsSql();
            assertThat(fixture.read("no", "1").json()).isEqualTo("""
                            {"no":1,"2024":"x","it's \\"%s\\" ?":"w","größe":[{"select":5,"n":6,"k0":"z"}],"t":6}""");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDocumentMayHaveHundredsOfFields(Database.Kind kind) {
        String fields =
                IntStream.range(0, 300).mapToObj(i -> "{f" + i + ": note}").collect(joining(", "));
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(
                        database, "documents: {wide: {from: parcel, fields: [%s]}}".formatted(fields))) {
            assertThat(fixture.serve().assertEqualsSql()).isZero();
        }
    }

    @Test
    void aCounterNeedsAKeyThatCanBeWritten() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, "counters: {hits: {table: host, column: hits}}")) {
            database.execute("CREATE TABLE host(ports int[] PRIMARY KEY, hits bigint)");
            assertThatThrownBy(fixture::check).hasMessageContaining("cannot be written as a key");
        }
    }

    private static String where(String condition) {
        return "documents:\n  shape:\n    from: parcel\n    fields: [id]\n    where: |\n      %s\n"
                .formatted(condition);
    }
}
