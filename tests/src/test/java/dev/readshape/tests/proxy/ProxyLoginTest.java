package dev.readshape.tests.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.proxy.ProxyOptions;
import dev.readshape.server.Address;
import dev.readshape.server.Tls;
import dev.readshape.testkit.Certificate;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.Outcome;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.TempFolder;
import dev.readshape.testkit.Unchecked;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The database checks each login, with and without TLS on either side. */
class ProxyLoginTest {
    private static final String PASSWORD = "pässword 1";
    private static Certificate ofSource;
    private static Certificate ofProxy;
    private static PostgresServer server;

    @BeforeAll
    static void launch() throws IOException {
        ofSource = new Certificate();
        ofProxy = new Certificate();
        server = PostgresServer.launch(Map.of(
                "ssl",
                "on",
                "ssl_cert_file",
                ofSource.file().toString(),
                "ssl_key_file",
                ofSource.keyFile().toString(),
                "fsync",
                "off"));
        Files.writeString(
                server.dataFolder().resolve("pg_hba.conf"), "host all postgres all trust\nhost all all all md5\n");
        server.restart();
        try (Database database = server.newDatabase()) {
            database.execute(
                    "CREATE ROLE app LOGIN PASSWORD '%1$s'; SET password_encryption = md5; CREATE ROLE old LOGIN PASSWORD '%1$s'"
                            .formatted(PASSWORD));
        }
    }

    @AfterAll
    static void shutDown() {
        server.close();
        ofSource.close();
        ofProxy.close();
    }

    @ParameterizedTest(name = "TLS to the source: {0}, the proxy''s certificate: {1}")
    @CsvSource({"disable, none", "disable, own", "verify-full, none", "verify-full, own", "require, source's"})
    void scramWorksUnderEachClientsDefaults(String sourceMode, String certificate) throws SQLException {
        try (Proxied proxied = proxied("?sslmode=%s&sslrootcert=%s".formatted(sourceMode, ofSource.file()))) {
            Certificate shown = certificate.equals("own") ? ofProxy : ofSource;
            proxied.tls = certificate.equals("none") ? null : new Tls(shown.file(), shown.keyFile());
            proxied.start();
            String isEncrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
            String options = certificate.equals("source's")
                    ? " channel_binding=require"
                    : certificate.equals("own") ? " sslmode=require" : "";
            for (String role : certificate.equals("source's") ? List.of("app") : List.of("app", "old")) {
                assertThat(psql(proxied, Loopback.HOST, "user=" + role + options, PASSWORD, isEncrypted)
                                .orThrow())
                        .isEqualTo(sourceMode.equals("disable") ? "f\n" : "t\n");
                assertThat(psql(proxied, Loopback.HOST, "user=" + role, "wrong", "")
                                .stderr())
                        .contains("password authentication failed");
            }
            String url = "jdbc:postgresql://%s:%s/%s".formatted(Loopback.HOST, proxied.port(), proxied.database.name());
            try (Connection connection = DriverManager.getConnection(url, "app", PASSWORD)) {
                assertThat(proxied.held(() -> Jdbc.strings(connection, "SELECT name FROM author WHERE id = ?", 1)))
                        .containsExactly("Ada");
            }
            if (proxied.tls != null) {
                try (Connection direct =
                        DriverManager.getConnection(url + "?sslmode=require&sslNegotiation=direct", "app", PASSWORD)) {
                    assertThat(Jdbc.strings(direct, "SELECT current_user::text"))
                            .containsExactly("app");
                }
            }
            assertThatThrownBy(() ->
                            DriverManager.getConnection(url, "app", "wrong").close())
                    .hasMessageContaining("password authentication failed");
            assertThat(proxied.fixture.log().toString()).doesNotContain(PASSWORD);
        }
    }

    /** The proxy logs in itself here, so it must derive its key from the same bytes as the source did. */
    @Test
    void aPasswordIsPreparedAsTheSourceDoes() throws SQLException {
        try (Proxied proxied = proxied("?sslmode=require")) {
            proxied.tls = new Tls(ofProxy.file(), ofProxy.keyFile());
            proxied.start().database.execute("CREATE ROLE unusual LOGIN");
            Function<byte[], String> logIn =
                    password -> psql(proxied, Loopback.HOST, "user=unusual sslmode=require", password, "SELECT 1")
                            .stdout();
            List<String> refused = new ArrayList<>();
            // Mapped, normalized, mapped to nothing, prohibited, unassigned in Unicode 3.2, and written from right to
            // left.
            for (String password : List.of(
                    "a\u00a0b\u00ad",
                    "a\u200bb",
                    "a\u1680b",
                    "\u2168a\u0308",
                    "\u00ad",
                    "\u0007\u2168",
                    "a\u0340",
                    "\u2168\ud83d\ude00",
                    "\ud83c\udd30",
                    "\u0627\u00a01",
                    "\ufb1d",
                    "\u05d0\u2122\u05d0",
                    "\ufe8d\u00a0\u0627")) {
                proxied.database.execute("ALTER ROLE unusual PASSWORD '%s'".formatted(password));
                if (!logIn.apply(password.getBytes(UTF_8)).equals("1\n")) {
                    refused.add(HexFormat.of().formatHex(password.getBytes(UTF_8)));
                }
            }
            proxied.database.execute("ALTER ROLE unusual PASSWORD 'p\ufffdss'");
            String withOtherBytes = logIn.apply("päss".getBytes(ISO_8859_1));

            proxied.database.execute("CREATE DATABASE latin TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'");
            try (Connection latin =
                    DriverManager.getConnection(proxied.database.jdbcUrl().replace(proxied.database.name(), "latin"))) {
                Jdbc.execute(latin, "ALTER ROLE unusual PASSWORD 'päss'");
            }
            assertThat(List.of(refused, withOtherBytes, logIn.apply("päss".getBytes(ISO_8859_1))))
                    .containsExactly(List.of(), "", "1\n");
        }
    }

    @Test
    void underPreferASourceThatFailsTheCheckIsReachedWithoutTls() {
        try (Proxied proxied =
                proxied("?sslmode=prefer&sslrootcert=" + ofProxy.file()).start()) {
            String isEncrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
            assertThat(psql(proxied, Loopback.HOST, "user=app", PASSWORD, isEncrypted)
                            .orThrow())
                    .isEqualTo("f\n");
        }
    }

    @Test
    void aQueryInPlaceOfAPasswordIsRefusedByTheSource() {
        try (Proxied proxied = proxied("").start()) {
            byte[] startup = WireClient.startup(3 << 16, "user", "old", "database", proxied.database.name());
            byte[] query = WireClient.query("SELECT 1");
            byte[] both = ByteBuffer.allocate(startup.length + query.length)
                    .put(startup)
                    .put(query)
                    .array();
            try (WireClient client = new WireClient(proxied.port(), both)) {
                assertThat(client.greeting)
                        .anyMatch(reply -> reply.contains("expected password response"))
                        .endsWith("closed");
            }
        }
    }

    /** The client connects from an address of this machine's that is not the loopback's, to a proxy of this test's own. */
    @Test
    void beyondLoopbackAClientMustBeListedAndHaveAPasswordAndEncrypt() throws IOException {
        String own = NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> address instanceof Inet4Address && !address.isLoopbackAddress())
                .map(InetAddress::getHostAddress)
                .findFirst()
                .orElse(null);
        assumeTrue(own != null, "this machine has no address but the loopback's");
        assertThatThrownBy(() -> new ProxyOptions(new Address(own, 0), List.of(), null))
                .hasMessageContaining("take no client");
        assertThatThrownBy(() -> new ProxyOptions(new Address(own, 0), List.of("10.0.0.0/33"), null))
                .hasMessageContaining("not an address");
        try (Proxied proxied = proxied("?sslmode=require")) {
            proxied.tls = new Tls(ofProxy.file(), ofProxy.keyFile());
            proxied.options =
                    new ProxyOptions(new Address(own, proxied.port()), List.of("203.0.113.0/24", "2001:db8::1"), null);
            assertThat(psql(proxied.start(), own, "user=app", PASSWORD, "").stderr())
                    .contains("no connection from this address");
            proxied.stop();
            proxied.options = new ProxyOptions(proxied.options.address(), List.of(own), null);
            assertThat(psql(proxied.start(), own, "user=app", PASSWORD, "SELECT 1")
                            .orThrow())
                    .isEqualTo("1\n");
            assertThat(psql(proxied, own, "user=app sslmode=disable", PASSWORD, "")
                            .stderr())
                    .contains("the proxy must be too");
            assertThat(psql(proxied, own, "user=postgres sslmode=require", "", "")
                            .stderr())
                    .contains("asked for no password");
        }
    }

    private static Proxied proxied(String parameters) {
        Database database = server.newDatabase();
        database.execute(Proxied.SCHEMA + "; GRANT SELECT ON author TO app");
        return new Proxied(database, database.url() + parameters, "proxy: {tables: all}");
    }

    private static Outcome psql(Proxied proxied, String host, String options, String password, String sql) {
        return psql(proxied, host, options, password.getBytes(UTF_8), sql);
    }

    private static Outcome psql(Proxied proxied, String host, String options, byte[] password, String sql) {
        try (TempFolder folder = new TempFolder("psql")) {
            ProcessBuilder psql = new ProcessBuilder(
                    PostgresServer.program("psql").toString(),
                    "-XAtw",
                    "-c",
                    sql,
                    "host=%s port=%s dbname=%s %s".formatted(host, proxied.port(), proxied.database.name(), options));
            Path file = folder.write("pgpass", "*:*:*:*:");
            Unchecked.run(() -> Files.write(file, password, StandardOpenOption.APPEND));
            Unchecked.run(() -> Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------")));
            psql.environment().put("PGPASSFILE", file.toString());
            return Child.run(psql);
        }
    }
}
