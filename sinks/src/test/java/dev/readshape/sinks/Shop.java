package dev.readshape.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.TempFolder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A source with parcels, and a model that pushes them to a sink as a shape whose name no other test uses. */
final class Shop implements AutoCloseable {
    static final String FIELDS =
            "[code, version, note, {seller: {one: seller, value: name}}, {steps: {many: step, order: id desc, limit: 2, value: place}}]";

    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final int CODES = 120;
    private static final String EXPECTED = """
            SELECT code, json_build_object('code', code, 'version', version, 'note', note,
                'seller', (SELECT name FROM seller WHERE id = seller_id),
                'steps', to_json(ARRAY(SELECT place FROM step WHERE parcel_id = p.id ORDER BY id DESC LIMIT 2)))
            FROM parcel p WHERE NOT hidden AND created_at > now() - interval '1 day'""";

    final Database database = Database.Kind.POSTGRES.create();
    final String shape = "parcel" + COUNT.incrementAndGet();
    final TempFolder folder = new TempFolder("shop");

    Shop() {
        database.execute("""
                CREATE SEQUENCE versions;
                CREATE TABLE seller (id int PRIMARY KEY, name text);
                CREATE TABLE parcel (
                    id serial PRIMARY KEY, code text NOT NULL UNIQUE, seller_id int REFERENCES seller, note text,
                    version int DEFAULT nextval('versions'), hidden boolean NOT NULL DEFAULT false,
                    created_at timestamptz DEFAULT now());
                CREATE TABLE step (id serial PRIMARY KEY, parcel_id int REFERENCES parcel ON DELETE CASCADE, place text);
                CREATE INDEX ON step (parcel_id);
                INSERT INTO seller SELECT n, 'seller ' || n FROM generate_series(0, 4) n;
                INSERT INTO parcel (code, seller_id) SELECT 'P:é%' || n, n % 5 FROM generate_series(0, 59) n""");
    }

    static String code(int number) {
        return "P:é%" + number;
    }

    /** Writes the model, and sets the source up for it. */
    Path model(String kind, String address) {
        return model("key: code, where: NOT hidden, keep: 1d after created_at, fields: " + FIELDS, kind, address);
    }

    Path model(String options, String kind, String address) {
        Path file = folder.write("readshape.yaml", """
                source: %s
                documents:
                  %s: {from: parcel, %s}
                sinks:
                  out: {%s: "%s", documents: [%2$s]}
                """.formatted(database.url(), shape, options, kind, address));
        Instance.setUp(file, Instance.NAME);
        return file;
    }

    /** Commits transactions of every kind that can change a document. */
    void writeAtRandom(Random random, int transactions) {
        StringBuilder script = new StringBuilder();
        for (int i = 0; i < transactions; i++) {
            String change = switch (random.nextInt(9)) {
                case 0, 1 -> "INSERT INTO parcel (code, seller_id) VALUES ('%1$s', %3$d %% 5) ON CONFLICT DO NOTHING";
                case 2 -> "DELETE FROM parcel WHERE code = '%1$s'";
                case 3 ->
                    "UPDATE parcel SET code = '%2$s', version = DEFAULT WHERE code = '%1$s' AND NOT EXISTS (SELECT FROM parcel WHERE code = '%2$s')";
                case 4 -> "UPDATE parcel SET hidden = %3$d %% 3 = 0, version = DEFAULT WHERE code = '%1$s'";
                case 5 -> "UPDATE seller SET name = 'seller \"%3$d\"' WHERE id = %3$d %% 5";
                case 6 -> "DELETE FROM step WHERE id %% 7 = %3$d %% 7";
                default -> "INSERT INTO step (parcel_id, place) SELECT id, 'hub %3$d' FROM parcel WHERE code = '%1$s'";
            };
            script.append("BEGIN; ")
                    .append(change.formatted(
                            code(random.nextInt(CODES)), code(random.nextInt(CODES)), random.nextInt(1000)))
                    .append("; COMMIT;");
        }
        database.execute(script.toString());
    }

    /** Waits until the store holds what the SQL gives. */
    void assertConverges(Store store) {
        assertConverges(store, EXPECTED);
    }

    void assertConverges(Store store, String keysAndDocuments) {
        Map<String, Object> expected = new TreeMap<>();
        database.rows(keysAndDocuments).forEach(row -> expected.put(row.get(0), tree(row.get(1))));
        assertThat(expected).isNotEmpty();
        long deadline = Waits.deadline(Duration.ofSeconds(60));
        Map<String, Object> held = new TreeMap<>();
        do {
            Waits.sleep(Duration.ofMillis(100));
            held.clear();
            store.documents(shape).forEach((key, json) -> held.put(key, tree(json)));
        } while (!held.equals(expected) && !Waits.hasPassed(deadline));
        assertThat(held).isEqualTo(expected);
    }

    @Override
    public void close() {
        database.close();
        folder.close();
    }

    private static Object tree(String json) {
        return org.bson.Document.parse(json);
    }
}
