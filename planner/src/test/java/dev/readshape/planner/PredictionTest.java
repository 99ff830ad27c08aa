package dev.readshape.planner;

import static dev.readshape.planner.Models.at;
import static dev.readshape.planner.Models.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.data.Percentage.withPercentage;

import dev.readshape.engine.Status;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.store.PagePool;
import dev.readshape.examples.shipments.Generator;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.value.Key;
import dev.readshape.planner.evidence.Footprint;
import dev.readshape.planner.measure.Measurement;
import dev.readshape.planner.measure.Measurer;
import dev.readshape.testkit.Database;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a plan predicts, against what the database and a real engine then do. */
class PredictionTest {
    private static final String FORUM = """
            CREATE TABLE member(id int PRIMARY KEY, name text NOT NULL);
            CREATE TABLE tag(id int PRIMARY KEY, label text NOT NULL);
            CREATE TABLE post(id int PRIMARY KEY, member_id int NOT NULL REFERENCES member, title text, hidden int NOT NULL, day date NOT NULL);
            CREATE TABLE post_tag(post_id int REFERENCES post, tag_id int REFERENCES tag, PRIMARY KEY (post_id, tag_id));
            CREATE TABLE n(i int PRIMARY KEY);
            WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 9000) INSERT INTO n SELECT i FROM c;
            INSERT INTO member SELECT i, 'member ' || i FROM n WHERE i <= 700;
            INSERT INTO tag SELECT i, 'tag ' || i FROM n WHERE i <= 40;
            INSERT INTO post SELECT i, CASE WHEN i % 4 = 0 THEN 1 ELSE 1 + i * 31 % 700 END, substr('a title that varies a good deal in length', 1, i % 41),
              CASE WHEN i % 5 = 0 THEN 1 ELSE 0 END, '2001-01-01' FROM n;
            UPDATE post SET day = CURRENT_DATE WHERE id % 3 = 0;
            INSERT INTO post_tag SELECT p.i, 1 + (p.i + t.i) % 40 FROM n p JOIN tag ON tag.id <= p.i % 7 JOIN n t ON t.i = tag.id;
            CREATE INDEX post_by_member ON post(member_id, id);
            CREATE INDEX post_tag_by_tag ON post_tag(tag_id);
            ANALYZE""";

    private static final String FORUM_MODEL = """
            documents:
              posts:
                from: post
                where: hidden = 0
                fields: [title, {by: {one: member, value: name}}, {tags: {many: tag, through: post_tag, value: label}}]
              recent:
                from: post
                keep: 30d after day
                fields: [title, {by: {one: member, value: name}}, {tags: {count: post_tag}}]
              members:
                from: member
                fields: [name, {latest: {many: post, order: id desc, limit: 3, fields: [title]}}]
            lists:
              written: {from: post, partition: member_id, fields: [{by: {one: member, value: name}}]}
              newest: {from: post, order: title, keep: 30d after day, fields: [day, {tags: {count: post_tag}}]}
            """;

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void theParcelServiceIsPredictedWithinFifteenPercent(Database.Kind kind, @TempDir Path folder) throws SQLException {
        try (Database database = kind.create()) {
            new Generator(6000, 1).fill(database.jdbcUrl());
            ModelSpec model = Models.parse(Shipments.model());
            try (Source source = Models.open(database)) {
                Map<String, Object> plan = Planner.plan(model, source);
                double processed = number(
                        Measurer.measure(model, Models.evidence(source)).toJson(),
                        "patterns.tracking.single.processed");
                assertThat(number(plan, "shapes.tracking.records_per_read")).isCloseTo(processed, withPercentage(15));
                assertMemory(plan, Models.served(model, source, folder), model);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void skewFiltersLinksKeepAndListsArePredictedToo(Database.Kind kind, @TempDir Path folder) {
        try (Database database = kind.create()) {
            database.execute(FORUM);
            ModelSpec model = Models.parse(FORUM_MODEL + "workload: {patterns: {page: {read: members, rate: 1/s}}}");
            try (Source source = Models.open(database)) {
                Map<String, Object> plan = Planner.plan(model, source);
                assertThat(at(plan, "notes").toString()).doesNotContain("could not be sampled");
                assertThat(at(plan, "advice.page.verdict"))
                        .as("its index exists")
                        .isEqualTo("keep");
                assertThat(number(plan, "shapes.posts.documents")).isCloseTo(7200, withPercentage(10));
                assertThat(number(plan, "shapes.recent.documents")).isCloseTo(3000, withPercentage(10));
                assertThat(number(plan, "shapes.posts.worst_fan_out"))
                        .isCloseTo(
                                (double)
                                        database.number("SELECT count(*) FROM post WHERE member_id = 1 AND hidden = 0"),
                                withPercentage(15));
                assertMemory(plan, Models.served(model, source, folder), model);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void queriesArePlannedAndMeasured(Database.Kind kind, @TempDir Path folder) {
        try (Database database = kind.create()) {
            database.execute(FORUM);
            ModelSpec model = Models.parse("""
                    queries:
                      page: SELECT p.id, title, m.name FROM post p JOIN member m ON m.id = p.member_id WHERE p.member_id = :member ORDER BY p.id DESC LIMIT :size
                      byline: SELECT name FROM member WHERE :id = id
                      named: SELECT id FROM tag WHERE upper(label) = :label
                      tagged: {sql: "SELECT count(*) FROM post_tag WHERE tag_id = :tag", defaults: {tag: 3}}
                      titled: SELECT id FROM post WHERE title = :title
                      lucky: SELECT id FROM post ORDER BY random() LIMIT 1
                    workload:
                      limits: {reads: 1000/s}
                      patterns:
                        page: {read: page, rate: 5/s}
                        byline: {read: byline, rate: 2000/s}
                        named: {read: named, rate: 1/s}
                        tagged: {read: tagged, rate: 1/s}
                        titled: {read: titled, rate: 1/s, with: [a title]}
                        lucky: {read: lucky, rate: 1/s}
                        publish: {write: post, rate: 1/s}
                    """);
            try (Source source = Models.open(database)) {
                Map<String, Object> plan = Planner.plan(model, source);
                assertThat(at(plan, "queries.page.strategy")).isEqualTo("maintained");
                assertThat(at(plan, "queries.titled.statements").toString()).contains("CREATE INDEX", "title");
                assertThat(at(plan, "advice.byline.verdict")).isEqualTo("shape");
                assertThat(number(plan, "advice.lucky.records_per_read")).isEqualTo(9000);
                assertThat(at(plan, "advice.lucky.verdict"))
                        .as("heavy, but passed")
                        .isEqualTo("keep");
                assertThat(number(plan, "layouts.split.source_ops_per_s"))
                        .as("lucky and publish")
                        .isEqualTo(2);
                assertThat(number(plan, "patterns.publish.split.ops_per_s"))
                        .as("the table, page and titled")
                        .isEqualTo(3);

                Map<String, Object> measured =
                        Measurer.measure(model, Models.evidence(source)).toJson();
                Map.of(
                                "byline",
                                1L,
                                "named",
                                1L,
                                "tagged",
                                1L,
                                "titled",
                                database.number("SELECT count(*) FROM post WHERE title = 'a title'"))
                        .forEach((name, rows) -> assertThat(List.of("single", "split"))
                                .as(name)
                                .allMatch(layout ->
                                        number(measured, "patterns.%s.%s.returned".formatted(name, layout)) == rows));
                assertThat(number(measured, "patterns.page.split.returned")).isBetween(1.0, 20.0);
                assertThat(at(measured, "patterns.named.single.steps").toString())
                        .doesNotContain("TAG ");
                assertThat(at(measured, "patterns.lucky.notes").toString()).contains("it is passed");

                assertThat(number(plan, "layouts.split.memory_bytes"))
                        .isCloseTo(
                                Models.served(model, source, folder).views().stream()
                                        .mapToDouble(view -> (double) view.memoryBytes())
                                        .sum(),
                                withPercentage(15));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void aWorkloadsSizesBeatThoseOfASmallOrEmptyDatabase(Database.Kind kind) {
        try (Database database = kind.create()) {
            database.execute("CREATE TABLE item(id int PRIMARY KEY, name text)");
            String model = "documents: {items: {from: item, fields: [name]}}\n";
            ModelSpec sized = Models.parse(model + "workload: {tables: {item: {rows: 1000000, bytes: 80}}}");
            try (Source source = Models.open(database)) {
                assertThat(number(Planner.plan(Models.parse(model), source), "shapes.items.memory_bytes"))
                        .isZero();
                assertThat(number(Planner.plan(sized, source), "shapes.items.memory_bytes"))
                        .isBetween(20e6, 80e6);
                database.execute(
                        "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 1000) INSERT INTO item SELECT i, 'name' FROM c");
                assertThat(number(Planner.plan(sized, source), "shapes.items.memory_bytes"))
                        .isCloseTo(
                                1000 * number(Planner.plan(Models.parse(model), source), "shapes.items.memory_bytes"),
                                withPercentage(0.1));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void aTableThatIsStillEmptyTakesMemoryAtItsPlannedSize(Database.Kind kind) {
        try (Database database = kind.create()) {
            database.execute("""
                    CREATE TABLE item(id int PRIMARY KEY);
                    CREATE TABLE review(id int PRIMARY KEY, item_id int REFERENCES item, words text);
                    INSERT INTO item VALUES (1), (2)""");
            ModelSpec model = Models.parse("""
                    documents: {items: {from: item, fields: [{reviews: {many: review, value: words}}]}}
                    queries: {said: "SELECT words FROM review WHERE item_id = :item"}
                    workload: {tables: {review: {rows: 1000000, bytes: 80}}}
                    """);
            try (Source source = Models.open(database)) {
                Map<String, Object> plan = Planner.plan(model, source);
                assertThat(List.of("shapes.items", "queries.said"))
                        .allSatisfy(name -> assertThat(number(plan, name + ".memory_bytes"))
                                .as(name)
                                .isBetween(10e6, 80e6));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void shapesFromViewsArePlannedAndMeasured(Database.Kind kind, @TempDir Path folder) {
        try (Database database = kind.create()) {
            database.execute(FORUM + """
                    ; CREATE VIEW shown AS SELECT id, member_id, title FROM post WHERE hidden = 0;
                    CREATE VIEW signed AS SELECT p.id, m.name FROM post p JOIN member m ON m.id = p.member_id;
                    CREATE VIEW drawn AS SELECT id, random() AS luck FROM post""");
            String maintained = """
                    lists:
                      written: {from: shown, key: id, partition: member_id, fields: [title]}
                    documents:
                      posts: {from: shown, key: id, fields: [title]}
                    """;
            ModelSpec model = Models.parse(maintained + """
                      bylines: {from: signed, key: id, fields: [name]}
                      lots: {from: drawn, key: id, fields: [luck]}
                    workload:
                      patterns:
                        maintained: {read: posts, rate: 1/s}
                        cached: {read: bylines, rate: 1/s}
                        passed: {read: lots, rate: 1/s}
                        listed: {read: written, rate: 1/s}
                        rename: {write: member, rate: 1/s}
                    """);
            try (Source source = Models.open(database)) {
                Map<String, Object> plan = Planner.plan(model, source);
                assertThat(at(plan, "notes").toString()).doesNotContain("could not be sampled");
                assertThat(Stream.of("maintained", "cached", "passed")
                                .map(name -> number(plan, "advice." + name + ".share_from_memory")))
                        .containsExactly(1.0, 0.5, 0.0);
                assertThat(number(plan, "shapes.lots.memory_bytes")).isZero();
                assertThat(at(plan, "advice.listed.statements"))
                        .as("a view takes no index")
                        .isEqualTo(List.of());
                assertThat(number(plan, "patterns.rename.split.ops_per_s"))
                        .as("the table and bylines")
                        .isEqualTo(2);

                Measurement measured = Measurer.measure(model, Models.evidence(source));
                assertThat(measured.patterns())
                        .allSatisfy(result -> assertThat(result.notes()).isEmpty());
                assertThat(number(measured.toJson(), "patterns.rename.split.processed"))
                        .isEqualTo(2);

                ModelSpec loaded = Models.parse(maintained);
                assertMemory(plan, Models.served(loaded, source, folder), loaded);
            }
        }
    }

    @Test
    void theFootprintIsThatOfTheEnginesMap() {
        PackedMap map = new PackedMap(new PagePool());
        Random random = new Random(1);
        double records = 0;
        for (int count = 1; count <= 3000; count++) {
            byte[] key =
                    ByteBuffer.allocate(4 + random.nextInt(300)).putInt(count).array();
            byte[] value = new byte[random.nextInt(50)];
            map.put(new Key(key), value);
            records += Footprint.recordBytes(key.length, value.length);
            assertThat(records + Footprint.indexBytes(count)).isEqualTo((double) map.bytes());
        }
    }

    private static void assertMemory(Map<String, Object> plan, Status status, ModelSpec model) {
        for (ShapeSpec spec : model.shapes()) {
            Status.ShapeStatus shape = status.shapes().stream()
                    .filter(each -> each.name().equals(spec.name().value()))
                    .findFirst()
                    .orElseThrow();
            assertThat(number(plan, "shapes." + shape.name() + ".memory_bytes"))
                    .as(shape.name())
                    .isCloseTo((double) shape.memoryBytes(), withPercentage(15));
        }
    }
}
