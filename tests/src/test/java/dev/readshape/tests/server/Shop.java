package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Limits;
import dev.readshape.server.Network;
import dev.readshape.server.api.Api;
import dev.readshape.server.resp.Commands;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.Loopback;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;

/** A small shop, served in this process on both ports. */
final class Shop implements AutoCloseable {
    static final String TOKEN = "open-sesame";
    static final String TABLES = """
            CREATE TABLE item(code text PRIMARY KEY, name text, views bigint NOT NULL DEFAULT 0);
            CREATE TABLE review(id int PRIMARY KEY, code text NOT NULL REFERENCES item, stars int NOT NULL);
            CREATE TABLE shelf(aisle text NOT NULL, place int NOT NULL, label text, PRIMARY KEY (aisle, place));
            INSERT INTO item(code, name) VALUES ('a', 'Apple'), ('b', 'Bread'), ('é/: %+', 'Odd "}],\\');
            INSERT INTO review VALUES (1, 'a', 5), (2, 'a', 4), (3, 'a', 3);
            INSERT INTO shelf VALUES ('x', 1, 'Fruit'), ('y:/%', 2, 'Rest')""";
    static final String MODEL = """
            documents:
              items:
                from: item
                fields: [name, {stars: {many: review, limit: 2, value: stars}}]
              shelves: {from: shelf, fields: [label]}
              names: {from: item, load: on-demand, fields: [name]}
            lists:
              reviews: {from: review, partition: code, fields: [id, stars]}
            counters:
              views: {table: item, key: code, column: views, flush: 1h}
            appends:
              new_reviews: {table: review, fields: [id, code, stars]}
            """;
    static final String APPLE = "{\"name\":\"Apple\",\"stars\":[5,4]}";
    static final String BREAD = "{\"name\":\"Bread\",\"stars\":[]}";

    final Database database;
    final EngineFixture fixture;
    final Network network;
    final int httpPort;
    final int redisPort;
    final Http http;

    Shop() {
        this(new Access(null), Limits.DEFAULT);
    }

    Shop(Access access, Limits limits) {
        this(Database.sqlite(), MODEL, new Network(access, limits, null));
    }

    /** It takes the database and the network as its own. */
    Shop(Database database, String model, Network network) {
        this.database = database;
        this.network = network;
        database.execute(TABLES);
        fixture = new EngineFixture(database, model).serve();
        Address any = new Address(Loopback.HOST, 0);
        httpPort = Api.listen(network, any, fixture.engine()).port();
        redisPort = Commands.listen(network, any, fixture.engine()).port();
        http = new Http(httpPort);
    }

    void commit(String sql) {
        database.execute(sql);
        fixture.sync();
    }

    /** Opens an event stream on a path under {@code /v1}. */
    Wire watch(String path) {
        Wire wire = new Wire(httpPort).send(Wire.get("/v1/" + path, "Accept: text/event-stream"));
        assertThat(wire.through("\r\n\r\n")).startsWith("HTTP/1.1 200 ").contains("Content-Type: text/event-stream");
        return wire;
    }

    /** Adds the item {@code big}, whose document takes a little over a megabyte. */
    void addBigItem() {
        commit("INSERT INTO item(code, name) VALUES ('big', hex(zeroblob(1 << 19)))");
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
