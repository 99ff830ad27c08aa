package dev.readshape.tests.search;

import dev.readshape.plan.work.Waits;
import dev.readshape.search.SearchHit;
import dev.readshape.search.SearchHits;
import dev.readshape.search.SearchQuery;
import dev.readshape.search.Searches;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Parcels with notes on their steps, served from a new database. */
final class SearchFixture implements AutoCloseable {
    static final String MODEL = """
            documents:
              parcel:
                from: parcel
                fields:
                  - town
                  - seller_id
                  - weight
                  - seller: {one: seller, value: name}
                  - steps: {many: step, fields: [note, secret]}
                search: [town, seller, steps.note]
            """;

    final Database database;
    final EngineFixture engine;

    SearchFixture(Database.Kind kind) {
        this(kind.create());
    }

    SearchFixture(Database empty) {
        database = empty;
        database.execute("""
                CREATE TABLE seller (id int PRIMARY KEY, name text);
                CREATE TABLE parcel (
                    id int PRIMARY KEY, seller_id int REFERENCES seller, town text, weight numeric, sent timestamp);
                CREATE TABLE step (
                    id int PRIMARY KEY, parcel_id int REFERENCES parcel ON DELETE CASCADE, note text, secret text);
                INSERT INTO seller VALUES (1, 'Acme'), (2, 'Birch');
                INSERT INTO parcel VALUES
                    (1, 1, 'São Paulo', 1.5, '2030-01-01 00:00:00'),
                    (2, 1, 'Oslo', 2, '2030-01-20 00:00:00'),
                    (3, 2, 'Oslofjord, near Oslo harbour', 3, NULL);
                INSERT INTO step VALUES (1, 1, 'Held at customs', 'hidden'), (2, 1, 'Released', NULL);
                """);
        engine = new EngineFixture(database, MODEL);
    }

    SearchFixture serve() {
        engine.serve();
        return this;
    }

    /** The keys of all hits, best first, after a sync. Each filter is written as in a URL. */
    List<Integer> find(String text, String... filters) {
        engine.sync();
        return keys(search(text, 0, 1000, filters));
    }

    SearchHits search(String text, int offset, int limit, String... filters) {
        return run(text, offset, limit, false, filters);
    }

    /** The same with the total. */
    SearchHits counted(String text, int offset, int limit, String... filters) {
        return run(text, offset, limit, true, filters);
    }

    private SearchHits run(String text, int offset, int limit, boolean counted, String... filters) {
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        for (String filter : filters) {
            String[] parts = filter.split("=", 2);
            parameters.computeIfAbsent(parts[0], name -> new ArrayList<>()).add(parts[1]);
        }
        return Waits.result(engine.engine()
                .feature(Searches.class)
                .search("parcel")
                .find(new SearchQuery(text, parameters, offset, limit, counted)));
    }

    static List<Integer> keys(SearchHits hits) {
        return hits.hits().stream()
                .map(SearchHit::key)
                .map(key -> (int) key.values().get(0).asLong())
                .toList();
    }

    @Override
    public void close() {
        engine.close();
        database.close();
    }
}
