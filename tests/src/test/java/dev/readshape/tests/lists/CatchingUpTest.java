package dev.readshape.tests.lists;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.list.Answer;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.PartitionSnapshot;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A partition's columns follow small changes from their deltas alone, and still agree with SQL. */
class CatchingUpTest {
    /** The table has no key, so that rows can be alike. */
    private static final String SCHEMA = """
            CREATE TABLE parcel(seller int NOT NULL, tariff text, weight int, sent timestamptz);
            CREATE TABLE band(tariff text PRIMARY KEY, rate numeric);
            INSERT INTO band VALUES ('air', 1.50), ('road', 0.75);
            INSERT INTO parcel SELECT 1 + i % 2, (ARRAY['air', 'road', 'sea'])[1 + i % 3], i % 701, now()
            FROM generate_series(1, 4000) i""";

    private static final String MODEL = """
            lists:
              billing:
                from: parcel
                partition: seller
                keep: 30d after sent
                order: weight
                fields: [tariff, weight, sent, {rate: {one: band, join: {tariff: tariff}, value: rate}}]""";

    private static final String REPORT =
            "select=tariff,n:count(),priced:rate.count(),grams:weight.sum(),total:rate.sum()&sent=gte.";
    private static final String REPORT_SQL = """
            SELECT array_to_json(array_agg(report)) FROM (
              SELECT tariff, count(*) AS n, count(rate) AS priced, sum(weight) AS grams, sum(rate) AS total
              FROM parcel LEFT JOIN band USING (tariff) WHERE seller = %d AND sent >= '%s' GROUP BY 1 ORDER BY 1) report""";

    private final String since = LocalDate.now(ZoneOffset.UTC).minusDays(10).toString();
    private final Database database = Database.Kind.POSTGRES.create();
    private final EngineFixture fixture = new EngineFixture(database, MODEL);

    @BeforeEach
    void serve() {
        database.execute(SCHEMA);
        fixture.serve();
        checkAfter("SELECT 1");
    }

    @AfterEach
    void close() {
        fixture.close();
        database.close();
    }

    @Test
    void aLongReadKeepsItsMomentUntilAGroupThatItNeedsChanges() {
        HeldShape shape = ((ShapeState.Held) fixture.engine().list("billing").shapeState()).shape();
        Key seller = shape.layout().keyParser().parse(List.of("1")).orElseThrow();
        Key other = shape.layout().keyParser().parse(List.of("2")).orElseThrow();
        PartitionSnapshot moment = new PartitionSnapshot(shape, List.of(seller, other));
        Supplier<List<String>> rates = () -> {
            List<String> found = new ArrayList<>();
            assertThat(moment.keys())
                    .allMatch(key -> shape.layout()
                            .rows()
                            .forEach(
                                    new Cursor(),
                                    moment,
                                    key,
                                    row -> found.add(row.get(3).json())));
            return found;
        };
        List<String> before =
                database.column("SELECT coalesce(rate::text, 'null') FROM parcel LEFT JOIN band USING (tariff)");

        checkAfter("DELETE FROM parcel WHERE weight < 300; INSERT INTO band VALUES ('rail', 1)");
        assertThat(rates.get()).containsExactlyInAnyOrderElementsOf(before);
        checkAfter("UPDATE band SET rate = 9 WHERE tariff = 'air'");
        assertThatThrownBy(rates::get).isInstanceOf(PartitionSnapshot.Outdated.class);
    }

    @Test
    void aMomentFromBeforeALargeTransactionEndsWithIt() {
        HeldShape shape = ((ShapeState.Held) fixture.engine().list("billing").shapeState()).shape();
        Key seller = shape.layout().keyParser().parse(List.of("1")).orElseThrow();
        long before = new PartitionSnapshot(shape, List.of(seller)).stamp();
        checkAfter("INSERT INTO parcel SELECT 2, 'air', i, now() FROM generate_series(1, 70000) i");
        assertThat(shape.stamps().everythingChangedSince(before)).isTrue();
        assertThat(new PartitionSnapshot(shape, List.of(seller)).stamp())
                .isEqualTo(shape.stamps().now());
    }

    @Test
    void smallChangesNeedNoScan() {
        Random random = new Random(1);
        long scans = figure("partitionScans");
        for (int step = 0; step < 60; step++) {
            checkAfter(Stream.generate(() -> smallChange(random))
                    .limit(1 + random.nextInt(4))
                    .collect(joining(";")));
        }
        assertThat(figure("partitionScans")).isEqualTo(scans);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE parcel SET weight = weight + 1 WHERE tariff = 'sea'",
                "INSERT INTO parcel VALUES (1, 'air', 1, now()); UPDATE band SET rate = 2.125 WHERE tariff = 'air'",
                "TRUNCATE parcel; INSERT INTO parcel VALUES (1, 'air', 1, now()), (2, 'sea', NULL, now())"
            })
    void whatTheLogCannotTellIsScanned(String change) {
        long scans = figure("partitionScans");
        checkAfter(change);
        assertThat(figure("partitionScans")).isGreaterThan(scans);
        checkAfter("INSERT INTO parcel VALUES (1, 'road', 5, now())");
    }

    @Test
    void anAnswerUnderWayKeepsItsMoment() {
        Map<String, List<String>> all = Map.of("sent", List.of("gte." + since));
        String before = Listed.of(fixture.engine(), "billing", List.of("1"), "sent=gte." + since)
                .json();
        try (Answer answer =
                fixture.engine().list("billing").query(List.of("1"), all, false).join()) {
            checkAfter("INSERT INTO parcel VALUES (1, 'rail', 1, now())");
            checkAfter("DELETE FROM parcel WHERE weight = 2");
            assertThat(json(answer)).isEqualTo(before);
        }
    }

    private static String smallChange(Random random) {
        int weight = random.nextInt(12);
        String one = "ctid = (SELECT min(ctid) FROM parcel WHERE weight = %d)".formatted(weight);
        return switch (random.nextInt(7)) {
            case 0 -> "INSERT INTO parcel SELECT * FROM parcel WHERE " + one;
            case 1 -> "INSERT INTO parcel VALUES (1, 'rail', %d, now() - interval '40 days')".formatted(weight);
            case 2 -> "DELETE FROM parcel WHERE " + one;
            case 3 -> "UPDATE parcel SET seller = 3 - seller WHERE " + one;
            case 4 -> "UPDATE parcel SET sent = now() - interval '%d days' WHERE %s".formatted(random.nextInt(60), one);
            case 5 -> "UPDATE parcel SET tariff = nullif('road', tariff) WHERE " + one;
            default -> "INSERT INTO parcel VALUES (%d, 'air', %d, now())".formatted(1 + random.nextInt(2), weight);
        };
    }

    private void checkAfter(String change) {
        database.execute(change);
        fixture.settle();
        for (int seller = 1; seller <= 2; seller++) {
            assertThat(Listed.of(fixture.engine(), "billing", List.of("" + seller), REPORT + since)
                            .json())
                    .as(change)
                    .isEqualTo(database.string(REPORT_SQL.formatted(seller, since)));
        }
        checkPage("", "", 0, 20);
        checkPage("&tariff=eq.air", "AND tariff = 'air'", 3, 5);
        checkPage("&weight=gt.600", "AND weight > 600", 0, 5);
        checkPage("", "", 150 * (change.length() % 8), 10);
    }

    private void checkPage(String filter, String condition, int offset, int limit) {
        String query = "select=weight,tariff&sent=gte.%s&offset=%d&limit=%d%s".formatted(since, offset, limit, filter);
        String sql = """
                SELECT coalesce(array_to_json(array_agg(page)), '[]') FROM (SELECT weight, tariff FROM parcel
                WHERE seller = 1 AND sent >= '%s' %s ORDER BY weight, tariff OFFSET %d LIMIT %d) page""";
        String expected = database.string(sql.formatted(since, condition, offset, limit));
        for (boolean counted : List.of(false, true)) {
            Map<String, List<String>> parameters = new QueryStringDecoder(query, false).parameters();
            assertThat(json(fixture.engine()
                            .list("billing")
                            .query(List.of("1"), parameters, counted)
                            .join()))
                    .as(query)
                    .isEqualTo(expected);
        }
    }

    private static String json(Answer answer) {
        Buffer json = new Buffer();
        for (boolean more = true; more; ) {
            more = answer.next(json);
        }
        return json.toString();
    }

    private long figure(String name) {
        return fixture.status("billing").figures().get(name);
    }
}
