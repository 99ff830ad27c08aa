package dev.readshape;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Database.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReadshapeTest {
    private static final String MODEL = """
            source: ${SHOP}
            documents:
              item:
                from: item
                fields:
                  - name
                  - shop_id
                  - price
                  - addedAt: added_at
                  - stars: {many: review, order: id, limit: 1, value: stars}
                  - notes: {many: review, order: id, limit: 1, value: note}
                search: [name]
              review: {from: review, key: [item_id, id], fields: [stars]}
            lists:
              items: {from: item, partition: shop_id, order: name, fields: [name, price, {order: id}]}
            appends:
              reviews: {table: review, fields: [id, item_id, stars, note]}
            counters:
              views: {table: item, column: views, flush: 1h}
            """;
    private static final String AWKWARD = "Pot, \"big\" (a\\b).or";

    record Item(String name, int shopId, BigDecimal price, Instant addedAt, List<Integer> stars) {}

    record Name(String name) {}

    record Review(int id, int itemId, int stars, String note) {}

    @TempDir
    Path folder;

    private Database database;
    private Builder builder;
    private Readshape readshape;

    @AfterEach
    void close() {
        readshape.close();
        database.close();
    }

    @ParameterizedTest
    @EnumSource
    void readsDocumentsAsRecordsOrJson(Kind kind) {
        open(kind);
        Documents<Item> items = readshape.documents("item", Item.class);
        Documents<String> reviews = readshape.documents("review", String.class);

        assertThat(items.get(1))
                .contains(new Item(
                        "Kettle", 7, new BigDecimal("19.99"), Instant.parse("2030-01-01T10:00:00Z"), List.of(5)));
        assertThat(items.get(9)).isEmpty();
        assertThat(items.get("not a number")).isEmpty();
        assertThat(readshape.documents("review", byte[].class).get(1, 2).orElseThrow())
                .asString(UTF_8)
                .isEqualTo("{\"stars\":3}");
        assertThat(reviews.getAll(List.of(List.of(1, 2), List.of(2, 2), List.of("1", 1L))))
                .containsExactly(Optional.of("{\"stars\":3}"), Optional.empty(), Optional.of("{\"stars\":5}"));
        assertThat(items.more("stars", Integer.class, 0, 5, 1)).containsExactly(5, 3);
        assertThat(items.more("notes", String.class, 0, 5, 1)).containsExactly("\"Très bien\"", null);
    }

    @Test
    void aRecordThatDoesNotFitIsAnErrorAndNotAZero() {
        record Misspelt(String nmae) {}
        record TooNarrow(int price) {}
        open(Kind.SQLITE);

        assertThatThrownBy(() -> readshape.documents("item", Misspelt.class).get(1))
                .isInstanceOf(ReadshapeException.class)
                .hasMessageContaining("nmae");
        assertThatThrownBy(() -> readshape.documents("item", TooNarrow.class).get(1))
                .hasMessageContaining("19.99");
    }

    @ParameterizedTest
    @EnumSource
    void queriesListsAndSearches(Kind kind) {
        record Total(long n, BigDecimal top) {}
        open(kind);
        Rows<Name> all = readshape.list("items", Name.class);
        Rows<Name> shop = all.partition(7);

        assertThat(shop.query(Query.all())).extracting(Name::name).containsExactly("Kettle", AWKWARD);
        assertThat(shop.query(Query.all().eq("name", AWKWARD))).hasSize(1);
        assertThat(all.query(
                        Query.all().in("name", List.of(AWKWARD, "Blue kettle")).gt("order", 2)))
                .containsExactly(new Name("Blue kettle"));
        assertThat(all.query(Query.all()
                        .ilike("name", "*KETTLE")
                        .order("price.desc")
                        .offset(1)
                        .limit(1)))
                .containsExactly(new Name("Kettle"));
        assertThat(all.count(Query.all().gte("price", new BigDecimal("19.99")).limit(1)))
                .isEqualTo(2);
        assertThat(readshape
                        .list("items", Total.class)
                        .partition(7)
                        .query(Query.all().select("n:count()", "top:price.max()")))
                .containsExactly(new Total(2, new BigDecimal("19.99")));
        assertThatThrownBy(() -> all.partition(List.of())).hasMessageContaining("empty");

        Documents<Name> names = readshape.documents("item", Name.class);
        assertThat(names.search("kett*")).hasSize(2);
        assertThat(readshape
                        .documents("item", String.class)
                        .search("kettle", Query.all().select("shop:shop_id").order("price.desc")))
                .extracting(Hit::document)
                .containsExactly("{\"shop\":8}", "{\"shop\":7}");
        assertThat(names.count("kettle")).isEqualTo(2);
        assertThat(names.count("kettle", Query.all().gt("price", 20).offset(20_000)))
                .isEqualTo(1);
        assertThat(names.search("kettle", Query.all().eq("shop_id", 8)))
                .singleElement()
                .satisfies(hit -> {
                    assertThat(hit.document()).isEqualTo(new Name("Blue kettle"));
                    assertThat(names.get(hit.key())).contains(hit.document());
                });
    }

    @ParameterizedTest
    @EnumSource
    void appendsCountsAndFlushesOnClose(Kind kind) {
        open(kind);
        Review review = new Review(3, 2, 4, "Fine");
        Counter views = readshape.counter("views");

        assertThat(readshape.append("reviews", review)).isEqualTo(1);
        assertThat(readshape.documents("item", Item.class).get(2).orElseThrow().stars())
                .containsExactly(4);
        assertThat(readshape.append("reviews", List.of(review, Map.of("id", 4, "item_id", 2, "stars", 1))))
                .isEqualTo(1);
        assertThat(views.increment(1)).isEqualTo(1);
        assertThat(views.incrementByAsync(10, 1).join()).isEqualTo(11);
        assertThat(views.get(1)).hasValue(11);
        assertThat(views.get(9)).isEmpty();

        readshape.close();
        assertThat(database.number("SELECT views FROM item WHERE id = 1")).isEqualTo(11);
        assertThatThrownBy(() -> views.get(1)).isInstanceOf(IllegalStateException.class);
        builder.teardown();
        assertThatThrownBy(builder::open).isInstanceOf(ReadshapeException.class);
    }

    @Test
    void syncsAndTellsSubscribers() throws InterruptedException {
        open(Kind.POSTGRES);
        Documents<Item> items = readshape.documents("item", Item.class);
        BlockingQueue<Changes> heard = new LinkedBlockingQueue<>();
        items.subscribe(heard::add);

        database.execute("UPDATE review SET stars = 1 WHERE id = 1");
        readshape.sync();
        assertThat(items.get(1).orElseThrow().stars()).containsExactly(1);
        Changes changes = heard.take();
        assertThat(changes.keys()).containsExactly(List.of("1"));
        assertThat(changes.includes(1)).isTrue();
        assertThat(changes.includes(2)).isFalse();

        readshape.close();
        assertThatThrownBy(() -> items.get(1)).isInstanceOf(IllegalStateException.class);
        Await.until(
                "its threads have ended",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("readshape-")));
    }

    @Test
    void keepsItsBudgetWithinTheJvmsDirectMemory() {
        open(Kind.SQLITE);
        long limit = 64 << 20;

        assertThat(readshape.status().memoryBudgetBytes()).isBetween(limit / 8, limit / 2);
        assertThatThrownBy(builder.memoryBytes(limit)::open)
                .isInstanceOfSatisfying(
                        ReadshapeException.class,
                        failure -> assertThat(failure.hint()).contains("MaxDirectMemorySize"));
    }

    private void open(Kind kind) {
        database = kind.create();
        database.execute("""
                CREATE TABLE item (
                    id int PRIMARY KEY, shop_id int, name text, price numeric, added_at timestamptz,
                    views int NOT NULL DEFAULT 0);
                CREATE TABLE review (id int PRIMARY KEY, item_id int REFERENCES item, stars int, note text);
                INSERT INTO item (id, shop_id, name, price, added_at) VALUES
                    (1, 7, 'Kettle', 19.99, '2030-01-01T10:00:00Z'), (2, 7, '%s', 5, NULL), (3, 8, 'Blue kettle', 25, NULL);
                INSERT INTO review VALUES (1, 1, 5, 'Très bien'), (2, 1, 3, NULL);
                """.formatted(AWKWARD));
        try {
            builder = Readshape.model(Files.writeString(folder.resolve("readshape.yaml"), MODEL))
                    .variable("SHOP", database.url());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        readshape = builder.setup().open();
        assertThat(readshape.awaitReady(Duration.ofMinutes(1))).isTrue();
    }
}
