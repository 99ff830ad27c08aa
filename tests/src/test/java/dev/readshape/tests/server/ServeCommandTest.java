package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Await;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.Outcome;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.ReadshapeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code serve} in a process of its own. */
class ServeCommandTest {
    private static final String MODEL = "source: ${DATABASE_URL}\n" + Shop.MODEL;

    private final String redisPort = Integer.toString(Loopback.freePort());

    @Test
    void encryptsBothPortsAndTheSource() throws IOException {
        try (PostgresServer postgres = PostgresServer.launch(Map.of("fsync", "off"));
                ReadshapeProcess readshape = new ReadshapeProcess().model(MODEL)) {
            Database database = postgres.newDatabase();
            database.execute(Shop.TABLES + "; CREATE ROLE shop SUPERUSER LOGIN PASSWORD 'p@ss word'");
            String sourceCertificate = requireTlsAndScram(postgres);
            String url = "postgresql://shop:p%%40ss%%20word@localhost:%s/%s?sslmode=verify-full&sslrootcert="
                    .formatted(postgres.port(), database.name());
            String certificate = certify(readshape.folder());

            assertThat(readshape
                            .env("DATABASE_URL", url + certificate)
                            .run("setup")
                            .status())
                    .as("with the wrong root")
                    .isEqualTo(1);
            readshape.env("DATABASE_URL", url + sourceCertificate).run("setup").orThrow();
            readshape
                    .env("READSHAPE_TOKEN", Shop.TOKEN)
                    .start("serve", "--resp", redisPort, "--tls-cert", certificate, "--tls-key", "server.key");
            List<String> curl = List.of(
                    "curl",
                    "-sf",
                    "--noproxy",
                    "*",
                    "--cacert",
                    certificate,
                    "https://localhost:" + readshape.port() + "/ready");
            readshape.server().await("it is ready", () -> Child.run(curl).status() == 0);

            // Until it is read, an on-demand shape has nothing to compare.
            Child.run(List.of(
                            "curl",
                            "-sf",
                            "--noproxy",
                            "*",
                            "--cacert",
                            certificate,
                            "--oauth2-bearer",
                            Shop.TOKEN,
                            "https://localhost:" + readshape.port() + "/v1/documents/names/a"))
                    .orThrow();
            database.execute("UPDATE shelf SET label = 'Secret'");
            readshape
                    .run("verify", "--http", readshape.address(), "--tls-cert", certificate)
                    .orThrow();
            assertThat(Child.run(List.of(
                                    "redis-cli",
                                    "--tls",
                                    "--cacert",
                                    certificate,
                                    "-p",
                                    redisPort,
                                    "-a",
                                    Shop.TOKEN,
                                    "GET",
                                    "shelves:x:1"))
                            .orThrow())
                    .contains("Secret");
            assertThat(readshape
                            .run("status", "--http", readshape.address(), "--tls-cert", certificate)
                            .orThrow())
                    .containsPattern("items +document +serving +3 ")
                    .containsPattern("reviews +list ")
                    .containsPattern("views +counter .*increments 0");
            assertThat(readshape
                            .run("status", "--http", readshape.address(), "--tls-cert", sourceCertificate)
                            .status())
                    .isEqualTo(1);
            assertThat(readshape.http().isOk("/live")).as("without TLS").isFalse();
            assertThat(readshape.stop().stderr()).doesNotContain("p@ss", "p%40ss", Shop.TOKEN, "SEVERE");
        }
    }

    @Test
    void survivesAFloodInASmallHeapAndFlushesCountersOnStopping() throws IOException {
        try (Database database = Database.sqlite();
                ReadshapeProcess readshape = new ReadshapeProcess().model(MODEL).source(database)) {
            database.execute(Shop.TABLES);
            readshape.run("setup").orThrow();
            Path temporary = Files.createDirectory(readshape.folder().resolve("tmp"));
            readshape
                    .env("READSHAPE_JAVA_OPTS", "-Xmx256m -Djava.io.tmpdir=" + temporary)
                    .serve("--resp", redisPort);
            Await.until("a kill would leave no file", () -> temporary.toFile().list().length == 0);

            String unfinished =
                    "POST /v1/documents/items HTTP/1.1\r\nContent-Length: 4000000\r\n\r\n" + " ".repeat(3_900_000);
            List<Wire> flood = Stream.generate(() -> new Wire(readshape.port()).send(unfinished))
                    .limit(100)
                    .toList();
            assertThat(readshape.http().get("/v1/documents/items/a").body()).isEqualTo(Shop.APPLE);
            flood.forEach(Wire::close);

            assertThat(Wire.exchange(Integer.parseInt(redisPort), "INCRBY views:a 5\r\n"))
                    .isEqualTo(":5\r\n");
            Outcome stopped = readshape.stop();
            assertThat(stopped.status()).isZero();
            assertThat(stopped.stderr()).doesNotContain("SEVERE");
            assertThat(database.number("SELECT views FROM item WHERE code = 'a'"))
                    .isEqualTo(5);
            assertThat(temporary).isEmptyDirectory();
        }
    }

    @Test
    void refusesHalfOfTlsAndAKeyThatDoesNotFit() throws IOException {
        try (ReadshapeProcess readshape = new ReadshapeProcess()) {
            String certificate = certify(readshape.folder());
            certify(Files.createDirectory(readshape.folder().resolve("other")));
            Outcome half = readshape.run("serve", "--tls-cert", certificate);
            assertThat(half.status()).isEqualTo(2);
            assertThat(half.stderr()).contains("--tls-key");
            assertThat(readshape
                            .run("serve", "--tls-cert", certificate, "--tls-key", "other/server.key")
                            .stderr())
                    .contains("is not the key of");
        }
    }

    /** Returns the path of the source's certificate. */
    private static String requireTlsAndScram(PostgresServer postgres) throws IOException {
        Path data = postgres.dataFolder();
        String certificate = certify(data);
        Files.setOwner(data.resolve("server.key"), Files.getOwner(data));
        Files.setPosixFilePermissions(data.resolve("server.key"), PosixFilePermissions.fromString("rw-------"));
        Files.writeString(
                data.resolve("pg_hba.conf"),
                "host all postgres 127.0.0.1/32 trust\nhostssl all shop 127.0.0.1/32 scram-sha-256\n");
        postgres.configure(Map.of("ssl", "on"));
        postgres.restart();
        return certificate;
    }

    /** Writes {@code server.key}, and returns the path of its certificate for localhost. */
    private static String certify(Path folder) {
        String command =
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost"
                        + " -addext subjectAltName=DNS:localhost -keyout server.key -out server.crt";
        Child.run(new ProcessBuilder(command.split(" ", -1)).directory(folder.toFile()))
                .orThrow();
        return folder.resolve("server.crt").toString();
    }
}
