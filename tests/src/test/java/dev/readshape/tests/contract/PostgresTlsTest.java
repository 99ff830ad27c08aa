package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Source;
import dev.readshape.testkit.Certificate;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.testkit.TempFolder;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server whose certificate {@code ca.pem} has signed, for the loopback address alone. It takes plain connections too. */
class PostgresTlsTest {
    private static final String CERTIFICATES = """
            key='-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'
            openssl req -x509 $key -subj /CN=ca -keyout ca.key -out ca.pem
            openssl req -x509 $key -subj /CN=other -keyout other.key -out other.pem
            signed='-x509 -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE'
            openssl req $signed -key "$1" -days 2 -subj /CN=server -out server.pem -addext subjectAltName=IP:127.0.0.1
            openssl req $signed -newkey rsa:2048 -nodes -days 2 -subj /CN=certified -keyout client.key -out client.pem
            printf '[ca]\\ndefault_ca=own\\n[own]\\ndatabase=index\\ndefault_md=sha256\\ndefault_crl_days=2\\n' > ca.conf
            touch index
            ca='openssl ca -config ca.conf -cert ca.pem -keyfile ca.key'
            $ca -gencrl -out empty.crl
            $ca -revoke server.pem
            mkdir revoked && $ca -gencrl -out revoked/list.crl && openssl rehash revoked
            mkdir .postgresql && cp other.pem .postgresql/root.crt
            chmod a+rx . && chmod a+r server.pem ca.pem""";

    private static TempFolder folder;
    private static Certificate key;
    private static PostgresServer server;
    private static Database database;

    @BeforeAll
    static void start() {
        folder = new TempFolder("tls");
        key = new Certificate();
        Child.run(new ProcessBuilder(
                                "sh", "-ec", CERTIFICATES, "sh", key.keyFile().toString())
                        .directory(folder.path().toFile()))
                .orThrow();
        Path rules = folder.write("hba", """
                hostssl all certified all cert
                host all secret all scram-sha-256
                hostnossl all encrypted all reject
                host all all all trust
                """);
        server = PostgresServer.launch(Map.of(
                "fsync", "off",
                "hba_file", rules.toString(),
                "ssl", "on",
                "ssl_max_protocol_version", "TLSv1.2",
                "ssl_ca_file", folder.resolve("ca.pem").toString(),
                "ssl_cert_file", folder.resolve("server.pem").toString(),
                "ssl_key_file", key.keyFile().toString()));
        database = Parcels.fill(server.newDatabase());
        database.execute("CREATE USER certified; CREATE USER encrypted; CREATE USER secret PASSWORD 'word'");
    }

    @AfterAll
    static void stop() {
        server.close();
        key.close();
        folder.close();
    }

    /** {@code $} stands for the certificates' folder. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sslmode=require                                                | encrypted
            sslmode=require&sslrootcert=$ca.pem                            | encrypted
            sslmode=require&sslrootcert=$other.pem                         | does not pass the check
            sslmode=require&sslrootcert=$ca.conf                           | cannot be used
            sslmode=verify-ca&sslrootcert=$other.pem                       | does not pass the check
            sslmode=verify-full&sslrootcert=$ca.pem                        | encrypted
            sslrootcert=system                                             | does not pass the check
            sslrootcert=$ca.pem                                            | encrypted
            sslrootcert=$other.pem                                         | plain
            sslrootcert=$other.pem&user=encrypted                          | does not pass the check
            sslmode=allow&sslrootcert=$ca.pem&user=encrypted               | encrypted
            sslmode=allow&sslrootcert=$other.pem&user=encrypted            | rejects connection
            sslmode=require&sslrootcert=$ca.pem&sslcrl=$empty.crl          | encrypted
            sslmode=require&sslrootcert=$ca.pem&sslcrl=$revoked/list.crl   | revoked
            sslmode=require&sslrootcert=$ca.pem&sslcrldir=$revoked         | revoked
            sslmode=require&ssl_min_protocol_version=TLSv1.3               | protocol_version
            sslrootcert=$ca.pem&user=certified&sslcert=$client.pem&sslkey=$client.key | encrypted
            channel_binding=require                                        | Channel binding is required
            channel_binding=require&user=secret&password=word&sslrootcert=$ca.pem    | encrypted
            channel_binding=require&user=secret&password=word&sslrootcert=$other.pem | does not pass the check
            require_auth=scram-sha-256                                     | not allowed
            require_auth=scram-sha-256&user=secret&password=word           | encrypted
            """)
    void connectsOnlyWhereLibpqWould(String query, String outcome) {
        assertThat(connect(url(query))).contains(outcome);
    }

    @Test
    void onlyVerifyFullChecksTheName() {
        String byName = url("sslrootcert=$ca.pem&sslmode=").replace(Loopback.HOST, "localhost");
        assertThat(connect(byName + "verify-ca")).isEqualTo("encrypted");
        assertThat(connect(byName + "verify-full")).contains("hostname localhost could not be verified");
    }

    @Test
    void theRootCertificateMayComeFromTheHomeFolderOrTheSystem() {
        try (ReadshapeProcess readshape = new ReadshapeProcess()
                .env("HOME", folder.path().toString())
                .env("SSL_CERT_FILE", folder.resolve("ca.pem").toString())) {
            assertThat(readshape.run("init", "--source", url("sslmode=require")).stderr())
                    .contains("does not pass the check");
            readshape.env("PGSSLROOTCERT", "system");
            readshape.run("init", "--source", database.url()).orThrow();
        }
    }

    @Test
    void everyKindOfConnectionIsEncrypted() {
        try (EngineFixture fixture = new EngineFixture(url("sslmode=require&sslrootcert=$ca.pem"), Parcels.MODEL)) {
            fixture.serve();
            Parcels.change(database);
            fixture.assertHeldEqualsSql();
            assertThat(database.rows("""
                            SELECT DISTINCT backend_type, ssl FROM pg_stat_activity JOIN pg_stat_ssl USING (pid)
                            WHERE application_name = 'readshape' ORDER BY 1""")).containsExactly(List.of("client backend", "t"), List.of("walsender", "t"));
        }
    }

    private static String url(String query) {
        return database.url() + "?" + query.replace("$", folder.path() + "/");
    }

    private static String connect(String url) {
        try (Source source = Source.open(url, Path.of(""))) {
            return source.withConnection(connection -> Jdbc.one(
                    connection,
                    "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
                    row -> row.getBoolean(1) ? "encrypted" : "plain"));
        } catch (ReadshapeException e) {
            return String.valueOf(e.getMessage()).replace("encrypted", "");
        }
    }
}
