package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.Status;
import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Network;
import dev.readshape.server.api.Api;
import dev.readshape.server.resp.Commands;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.Loopback;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;

/** A server in this process whose source is set up for any model over {@code item} and {@code review}, but not for {@code shelf}. */
final class Reloading implements AutoCloseable {
    static final int ITEMS = 40;

    private static final String WIDEST = """
            documents:
              items: {from: item, fields: [name, note, {stars: {many: review, value: stars}}]}
              coded: {from: item, key: code, fields: [name]}
              review: {from: review, fields: [stars]}
            counters: {views: {table: item, column: views}}
            """;

    final Database database;
    final EngineFixture fixture;
    final Http http;
    final int httpPort;
    final int redisPort;
    private final Network network = new Network(new Access(null));

    Reloading(Database.Kind kind, String model) {
        database = kind.create();
        database.execute("""
                CREATE TABLE item(id int PRIMARY KEY, code text NOT NULL UNIQUE, name text, note text,
                    views bigint NOT NULL DEFAULT 0, likes bigint NOT NULL DEFAULT 0);
                CREATE TABLE review(id int PRIMARY KEY, item_id int NOT NULL REFERENCES item, stars int NOT NULL);
                CREATE TABLE shelf(id int PRIMARY KEY, label text);
                WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
                INSERT INTO item(id, code, name, note) SELECT i, 'c' || i, 'name' || i, 'note' || i FROM n;
                INSERT INTO review VALUES (1, 1, 5), (2, 1, 4);
                INSERT INTO shelf VALUES (1, 'top')""".formatted(ITEMS));
        fixture = new EngineFixture(database, WIDEST);
        fixture.setup();
        fixture.model(model).start().awaitReady();
        Address any = new Address(Loopback.HOST, 0);
        httpPort = Api.listen(network, any, fixture.engine()).port();
        redisPort = Commands.listen(network, any, fixture.engine()).port();
        http = new Http(httpPort);
    }

    /** The model may be wrong. */
    Http.Response tryReload(String model) {
        fixture.write(model);
        return http.post("/v1/reload", "");
    }

    String reload(String model) {
        fixture.model(model);
        return http.post("/v1/reload", "").orThrow();
    }

    String get(String path) {
        return http.get("/v1/" + path).orThrow();
    }

    String fromMemory(String path) {
        Http.Response response = http.get("/v1/" + path);
        assertThat(response.header("Readshape-Served-From"))
                .as("%s: %s", path, response.body())
                .isEqualTo("memory");
        return response.orThrow();
    }

    String post(String path) {
        return http.post("/v1/" + path, "").orThrow();
    }

    Status status() {
        return fixture.engine().status();
    }

    @Override
    public void close() {
        network.close();
        List<String> log = fixture.log();
        fixture.close();
        database.close();
        assertThat(log).noneMatch(line -> line.startsWith("SEVERE"));
    }
}
