package dev.readshape.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.Outcome;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Tampering;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsTest {
    private final Database database = Parcels.fill(Database.sqlite());
    private final ReadshapeProcess readshape =
            new ReadshapeProcess().source(database).model(Parcels.MODEL);

    @BeforeEach
    void aimAtTheOwnPort() {
        readshape.env("READSHAPE_HTTP", readshape.address());
    }

    @AfterEach
    void close() {
        readshape.close();
        database.close();
    }

    @Test
    void fromSetupToTeardown() {
        readshape.model(Tampering.model(database));
        assertFails(1, "run `readshape setup`", "serve");
        assertThat(readshape.run("setup", "--dry-run").orThrow()).contains("CREATE TRIGGER", "Nothing has been run");
        assertThat(triggerCount()).isZero();
        assertThat(readshape.run("setup").orThrow())
                .contains("write-ahead logging", "While the server is stopped")
                .containsPattern("^Ran \\d+ statements")
                .doesNotContain("CREATE");
        assertThat(database.rows(readshape.run("sql", "notes").orThrow())).hasSize(2);

        readshape.serve();

        assertThat(readshape.run("status").orThrow()).containsPattern("notes +document +serving +2 ");
        assertFails(1, "--data", "serve", "--http", "127.0.0.1:" + Loopback.freePort());
        assertFails(1, readshape.address(), "serve", "--data", "other");

        Tampering.changeUnseen(database);
        Outcome different = readshape.run("verify", "--repair");
        assertThat(different.status()).isEqualTo(3);
        assertThat(different.stdout()).contains("notes [1]", "fragile");
        assertThat(readshape.run("verify", "--json").orThrow()).containsPattern("\"different\": ?0");

        assertThat(readshape.stop().status()).isZero();
        assertFails(1, "start one with `readshape serve`", "status");
        readshape.run("teardown").orThrow();
        assertThat(triggerCount()).isZero();
    }

    @Test
    void setupKeepsItsStatementsForJsonAndNamesTheInstanceToServe() {
        assertThat(readshape.run("setup", "--name", "second", "--json").orThrow())
                .contains("CREATE TRIGGER");
        assertThat(readshape.run("setup", "--name", "second").orThrow())
                .contains("Capture was already set up. Next: readshape serve --name second")
                .doesNotContain("Ran ");
    }

    @Test
    void verifyFailsOnAShapeThatAMigrationHasBroken() {
        readshape.run("setup").orThrow();
        readshape.serve();
        assertThat(readshape.run("verify", "--json").orThrow()).doesNotContain("broken");

        database.execute("ALTER TABLE parcel RENAME COLUMN note TO remark");

        Outcome json = readshape.run("verify", "--json");
        assertThat(json.status()).as(json.stderr()).isEqualTo(1);
        assertThat(json.stdout())
                .containsPattern("\"tracking\"[^{]*\"notCompared\": ?\\{\"broken\": ?true")
                .contains("parcel has no column note", "sellers");
        Outcome text = readshape.run("verify");
        assertThat(text.status()).isEqualTo(1);
        assertThat(text.stdout()).contains("tracking was not compared: tracking no longer fits", "undo the migration");
    }

    @Test
    void aWrongModelListsAllItsMistakesAndChangesNothing() {
        readshape.model(Parcels.MODEL.replace("limit:", "limt:").replace("[name]", "[nmae]"));
        assertThat(assertFails(2, "readshape.yaml:8: unknown option limt\n  did you mean limit?", "setup"))
                .contains("readshape.yaml:12: seller has no column nmae\n  did you mean name?");
        assertThat(triggerCount()).isZero();
        assertThat(database.string("PRAGMA journal_mode")).isEqualTo("delete");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | serv                        | serve
            2 | sql trackign                | did you mean tracking?
            2 | setup -m missing.yaml       | there is no such file
            2 | setup --name Upper          | lower-case
            2 | serve --memory lots         | 512MB
            2 | serve --http 127.0.0.1:port | 127.0.0.1:port
            2 | setup --source mysql://db   | postgresql://
            1 | setup --source sqlite:no.db | there is no SQLite database at
            1 | setup --source sqlite:readshape.yaml | check that it is an SQLite database
            """)
    void aWrongCallNamesItsCause(int status, String arguments, String cause) {
        assertFails(status, cause, arguments.split(" ", -1));
    }

    @Test
    void aReportReplacesNothingButAReport() throws IOException {
        Path model = readshape.folder().resolve("readshape.yaml");
        Path page = Files.writeString(readshape.folder().resolve("index.html"), "<!doctype html>\n<p>Readshape</p>");
        Files.createSymbolicLink(readshape.folder().resolve("link.html"), model);
        assertFails(2, "not a report", "plan", "--html", "readshape.yaml");
        assertFails(2, "not a report", "plan", "--html", "link.html");
        assertFails(2, "not a report", "measure", "--html", "index.html");
        assertThat(model).hasContent(Parcels.MODEL);
        assertThat(page).hasContent("<!doctype html>\n<p>Readshape</p>");

        Path report = readshape.folder().resolve("report.html");
        readshape.run("plan", "--html", "report.html").orThrow();
        String first = Files.readString(report);
        readshape.run("plan", "--scale", "9", "--html", "report.html").orThrow();
        assertThat(Files.readString(report)).isNotEqualTo(first).endsWith("</html>\n");
        assertThat(readshape.run("plan", "--html", "/dev/stdout").orThrow())
                .startsWith("<!doctype html>")
                .contains("</html>");
    }

    @Test
    void aSourceThatIsDownIsNamedWithoutItsPassword() {
        String address = Loopback.HOST + ":" + Loopback.freePort();
        readshape.env("DATABASE_URL", "postgresql://app:hunter2@" + address + "/shop");
        assertThat(assertFails(1, address + "/shop is not available", "setup")).doesNotContain("hunter2");
    }

    private String assertFails(int status, String cause, String... arguments) {
        Outcome outcome = readshape.run(arguments);
        assertThat(outcome.stderr()).contains(cause).doesNotContain("Exception", "\tat ");
        assertThat(outcome.stdout()).isEmpty();
        assertThat(outcome.status()).as(outcome.stderr()).isEqualTo(status);
        return outcome.stderr();
    }

    private long triggerCount() {
        return database.number("SELECT count(*) FROM sqlite_schema WHERE type = 'trigger'");
    }
}
