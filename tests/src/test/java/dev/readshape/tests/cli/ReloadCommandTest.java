package dev.readshape.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.testkit.Outcome;
import dev.readshape.testkit.ReadshapeProcess;
import org.junit.jupiter.api.Test;

class ReloadCommandTest {
    private static final String MODEL = "source: ${DATABASE_URL}\ndocuments:\n  names: {from: item, fields: [name]}\n";

    @Test
    void theCommandAndTheSignalChangeARunningServer() {
        try (Database database = Database.sqlite();
                ReadshapeProcess readshape = new ReadshapeProcess().model(MODEL).source(database)) {
            database.execute("CREATE TABLE item(id int PRIMARY KEY, name text); INSERT INTO item VALUES (1, 'a')");
            readshape.run("setup").orThrow();
            readshape.serve();
            readshape.env("READSHAPE_HTTP", readshape.address());

            readshape.model(MODEL + "  one: {from: itme, fields: [name]}\n  two: {from: item, fields: [nmae]}");
            Outcome wrong = readshape.run("reload");
            assertThat(wrong.status()).isEqualTo(2);
            assertThat(wrong.stderr()).containsSubsequence("readshape.yaml:4", "itme", "readshape.yaml:5", "nmae");

            readshape.model(MODEL + "  one: {from: item, fields: [name]}");
            assertThat(readshape.run("reload").orThrow()).isEqualTo("Reloaded: added document one.\n");
            assertThat(readshape.run("status").orThrow()).containsPattern("(?s)used by.*item.* names, one\n");

            readshape.model(MODEL + "  two: {from: item, fields: [id]}");
            readshape.server().signal("HUP");
            readshape
                    .server()
                    .await("the new shape is served", () -> readshape.http().isOk("/v1/documents/two/1"));
            assertThat(readshape.stop().status()).isZero();
        }
    }
}
