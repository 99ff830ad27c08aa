package dev.readshape.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.ReplaceOptions;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.sinks.delivery.Sinks;
import dev.readshape.testkit.MongoServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.Document;
import org.junit.jupiter.api.Test;

class MongoSinkTest extends SinkContract<MongoSinkTest.Collections> {
    record Collections(MongoServer server, MongoClient client) implements Store {
        @Override
        public String kind() {
            return "mongodb";
        }

        @Override
        public String address() {
            return "mongodb://" + server.address() + "/shop";
        }

        @Override
        public Map<String, String> documents(String shape) {
            Map<String, String> documents = new HashMap<>();
            database()
                    .getCollection(shape)
                    .find()
                    .forEach(document -> documents.put(document.remove("_id").toString(), document.toJson()));
            return documents;
        }

        @Override
        public void crash() {
            server.kill();
            server.start();
        }

        @Override
        public void empty(String shape) {
            database().drop();
        }

        @Override
        public void put(String shape, String key, String json) {
            database()
                    .getCollection(shape)
                    .replaceOne(new Document("_id", key), Document.parse(json), new ReplaceOptions().upsert(true));
        }

        @Override
        public void close() {
            client.close();
            server.close();
        }

        MongoDatabase database() {
            return client.getDatabase("shop");
        }
    }

    @Override
    Collections launch() {
        MongoServer server = MongoServer.launch();
        return new Collections(server, MongoClients.create("mongodb://" + server.address()));
    }

    @Test
    void aRejectedDocumentBlocksNothing() {
        assertRejectionBlocksNothing(
                () -> store.database()
                        .runCommand(Document.parse(
                                "{collMod: '%s', validator: {note: {$ne: 'bad'}}}".formatted(shop.shape))),
                "UPDATE parcel SET note = 'bad' WHERE id = 1");
    }

    @Test
    void numbersAndTimesAreRealOnes() {
        shop.database.execute("""
                ALTER TABLE parcel ADD UNIQUE (id, code), ADD big bigint DEFAULT 7, ADD price numeric DEFAULT 1.50,
                    ADD huge numeric DEFAULT 1234567890123456789012345678901234567.5, ADD ratio float8 DEFAULT 2,
                    ADD nan float8 DEFAULT 'NaN', ADD days date[] DEFAULT '{1969-12-31,infinity}',
                    ADD extra jsonb DEFAULT '{"n": 1, "x": 0.1, "at": "2020-01-01"}';
                UPDATE parcel SET code = 'c' || id, created_at = '2020-02-03 04:05:06.789123+00', note = '2020-01-01'""");
        String options = "key: [id, code], fields: [id, big, price, huge, ratio, nan, days, extra, created_at, note]";
        try (Instance instance = new Instance(shop.model(options, "mongodb", store.address()))) {
            instance.deliver();
            assertThat(store.database()
                            .getCollection(shop.shape, BsonDocument.class)
                            .find(new Document("id", 1))
                            .first())
                    .isEqualTo(BsonDocument.parse("""
                            {_id: {id: NumberLong(1), code: "c1"}, id: 1, big: NumberLong(7), price: NumberDecimal("1.50"),
                             huge: "1234567890123456789012345678901234567.5", ratio: 2.0, nan: NaN,
                             days: [ISODate("1969-12-31T00:00:00Z"), "infinity"],
                             extra: {n: NumberLong(1), x: NumberDecimal("0.1"), at: "2020-01-01"},
                             created_at: ISODate("2020-02-03T04:05:06.789Z"), note: "2020-01-01"}"""));
            assertThat(instance.engine
                            .feature(Sinks.class)
                            .verify(false, new VerifyProgress())
                            .get(0)
                            .different())
                    .isZero();
        }
    }

    @Test
    void namesThatMeanSomethingToMongoAreJustNames() {
        shop.database.execute("""
                ALTER TABLE parcel ADD "$extra" jsonb DEFAULT '{"$ref": "#/a", "$set": {"a.b": 1}, "": 2, "_id": [3]}'""");
        for (String fields : List.of("[{extra: $extra}]", "[$extra]")) {
            try (Instance instance =
                    new Instance(shop.model("key: code, fields: " + fields, "mongodb", store.address()))) {
                instance.deliver();
                shop.database.execute(
                        "UPDATE parcel SET \"$extra\" = \"$extra\" || jsonb_build_object('$n', txid_current())");
                instance.deliver();
                assertThat(instance.status().problem()).isNull();
                assertThat(instance.engine
                                .feature(Sinks.class)
                                .verify(false, new VerifyProgress())
                                .get(0))
                        .returns(60L, Verification::compared)
                        .returns(0L, Verification::different);
            }
        }
    }

    @Test
    void refusesACollectionThatIsSomebodyElses() {
        store.put(shop.shape, "theirs", "{}");
        assertRefused("did not write");
    }

    @Test
    void takesBackARestoredCollectionButNotAnotherOfTheSameName() {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
        }
        store.database().getCollection(shop.shape).drop();
        store.put(shop.shape, Shop.code(1), "{theirs: 1}");
        assertRefused("did not write");

        store.put(shop.shape, Shop.code(1), OLD_DOCUMENT);
        try (Instance instance = new Instance(model())) {
            shop.assertConverges(store);
            assertThat(instance.status().problem()).isNull();
        }
    }

    @Test
    void worksOverTlsWithAPassword() {
        try (MongoServer secure = MongoServer.launch(
                        "--auth",
                        "--tlsMode",
                        "allowTLS",
                        "--tlsCertificateKeyFile",
                        certificate.keyAndCertificateFile().toString(),
                        "--tlsCAFile",
                        certificate.file().toString(),
                        "--tlsAllowConnectionsWithoutCertificates");
                MongoClient first = MongoClients.create("mongodb://" + secure.address());
                MongoClient root = MongoClients.create("mongodb://root:root@" + secure.address())) {
            first.getDatabase("admin").runCommand(Document.parse("{createUser: 'root', pwd: 'root', roles: ['root']}"));
            root.getDatabase("shop")
                    .runCommand(
                            Document.parse("{createUser: 'app', pwd: '%s', roles: [{role: 'readWrite', db: 'shop'}]}"
                                    .formatted(PASSWORD)));
            String address =
                    "mongodb://app:%s@%s/shop?serverSelectionTimeoutMS=3000".formatted(PASSWORD, secure.address());
            assertSecured(address + "&tlsCAFile=" + certificate.file(), address + "&tls=true");
        }
    }
}
