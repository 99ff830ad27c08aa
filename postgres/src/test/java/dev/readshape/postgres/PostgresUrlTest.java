package dev.readshape.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ReadshapeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresUrlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://app:hunter2@db:5433/shop                       | db:5433/shop     | hunter2
            postgres://app:hunter2%40%25+@db/shop?sslmode=require       | db/shop          | hunter2@%+
            postgresql://app:hunter2@:/#x@db/shop                       | db/shop          | hunter2@:/#x
            postgresql://app:hunter2?@db/shop                           | db/shop          | hunter2?
            jdbc:postgresql://db/shop?user=app&password=hunter2@x       | db/shop          | hunter2@x
            postgresql://app:hunter2@[::1]:1,other:2/shop               | [::1]:1,other:2/shop | hunter2
            postgresql://app:hunter2@/shop                              | localhost/shop   | hunter2
            postgresql+psycopg://app:hunter2@db/shop?keepalives=1       | db/shop          | hunter2
            postgresql://app:hunter2@/shop?host=one:1&host=two:2        | one:1,two:2/shop | hunter2
            postgresql://app:hunter2@db/x?port=7&dbname=shop            | db:7/shop        | hunter2
            host=db port = 5433 dbname=shop user=app password=hunter2   | db:5433/shop     | hunter2
            password='hunter2 \\' \\\\' user=app host=::1,b port=1,2 dbname=shop | [::1]:1,b:2/shop | hunter2 ' \\
            hostaddr=10.0.0.1 user=app password=hunter2\\ =x dbname=shop | 10.0.0.1/shop   | hunter2 =x
            """)
    void thePasswordTravelsAsAPropertyAlone(String text, String location, String password) {
        PostgresUrl url = PostgresUrl.parse(text, Map.of());
        assertThat(ConnectionString.holdsPassword(text)).isTrue();
        assertThat(url).hasToString("postgresql://" + location);
        assertThat(url.jdbcUrl()).isEqualTo("jdbc:postgresql://" + location);
        assertThat(url.properties()).containsEntry("user", "app").containsEntry("password", password);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://app:hunter2%@db/shop",
                "postgresql://app:hunter2/shop",
                "postgresql://app:hunter2?a=b@db/shop",
                "postgresql://app:12345hunter2/shop",
                "postgresql://db/shop?password=hunter2&ssl",
                "postgresql://db/shop&password=hunter2",
                "postgresql://db/shop;password=hunter2",
                "postgresql://app:hunter2@db:99999/shop",
                "host=db password='hunter2",
                "host=db password=my hunter2",
                "host=db port=hunter2"
            })
    void aMalformedUrlIsNotQuoted(String text) {
        assertThatThrownBy(() -> PostgresUrl.parse(text))
                .isInstanceOf(ReadshapeException.class)
                .hasMessage("the PostgreSQL URL is malformed")
                .hasNoCause();
    }

    @Test
    void aPasswordMayBeALongToken() {
        String token = "t".repeat(20_000);
        assertThat(PostgresUrl.parse("postgresql://app:" + token + "@db/shop").properties())
                .containsEntry("password", token);
    }

    @Test
    void libpqsNamesAndVariablesReachTheDriver() {
        Map<String, String> environment =
                Map.of("PGUSER", "app", "PGSSLMODE", "verify-full", "PGSSLROOTCERT", "a.pem", "PGREQUIREAUTH", "md5");
        String url = "postgresql://one,two/shop?channel_binding=require&connect_timeout=9&sslrootcert=system";
        assertThat(PostgresUrl.parse(url, environment).properties())
                .containsEntry("user", "app")
                .containsEntry("sslmode", "verify-full")
                .containsEntry("sslrootcert", "system")
                .containsEntry("requireAuth", "md5")
                .containsEntry("channelBinding", "require")
                .containsEntry("connectTimeout", "9")
                .containsEntry("targetServerType", "preferPrimary");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://                | far:6000/books
            postgresql:///shop           | far:6000/shop
            postgresql://db/shop         | db:6000/shop
            postgresql://db:5432         | db:5432/books
            dbname=shop port=1           | far:1/shop
            jdbc:postgresql://db/shop    | db/shop
            """)
    void theVariablesFillInTheAddressAsForTheApplication(String text, String location) {
        PostgresUrl url = PostgresUrl.parse(
                text, Map.of("PGHOST", "far", "PGPORT", "6000", "PGDATABASE", "books", "PGPASSWORD", "hunter2"));
        assertThat(url).hasToString("postgresql://" + location);
        assertThat(ConnectionString.holdsPassword(text)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            schema=My%22Shop&connection_limit=5&pgbouncer=true | currentSchema    | "My""Shop"
            target_session_attrs=read-write                    | targetServerType | primary
            ssl=require                                        | sslmode          | require
            sslaccept=strict&sslmode=require                   | sslmode          | verify-full
            sslaccept=strict                                   | sslrootcert      | system
            sslaccept=strict&sslcert=pom.xml                   | sslrootcert      | pom.xml
            """)
    void otherClientsParametersKeepTheirMeaning(String query, String name, String value, @TempDir Path home) {
        assertThat(parse(query, "PGUSER=app", home).properties()).containsEntry(name, value);
    }

    @Test
    void severalHostsTakeAPasswordFromTheFileWhereTheyShareIt(@TempDir Path folder) throws IOException {
        Path file =
                Files.writeString(folder.resolve("passwords"), "one:5432:shop:app:a\ntwo:7:*:app:a\nthree:*:*:*:b\n");
        System.setProperty("org.postgresql.pgpassfile", file.toString());
        try {
            assertThat(PostgresUrl.parse("postgresql://app@one,two:7/shop", Map.of())
                            .properties())
                    .containsEntry("password", "a");
            assertThat(PostgresUrl.parse("postgresql://app@one,three/shop", Map.of())
                            .properties())
                    .doesNotContainKey("password");
        } finally {
            System.clearProperty("org.postgresql.pgpassfile");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sslmod=verify-full", "PGHOST=elsewhere", "password=a&hunter2=b"})
    void aParameterThatTheDriverWouldPassOverIsRefused(String query) {
        assertThatThrownBy(() -> PostgresUrl.parse("postgresql://db/shop?" + query))
                .hasMessageContaining("a parameter that Readshape does not know")
                .isInstanceOfSatisfying(
                        ReadshapeException.class, e -> assertThat(e.hint()).doesNotContain("hunter2"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            user=app            | PGUSER=app         | prefer
            user=app            | PGREQUIRESSL=1     | require
            ssl=true            | PGUSER=app         | verify-full
            ssl=true            | PGSSLMODE=require  | require
            sslrootcert=system  | PGUSER=app         | verify-full
            sslmode=Disable     | PGSSLMODE=require  | disable
            """)
    void theModeFollowsFromAllThatIsSaid(String query, String variable, String mode, @TempDir Path home)
            throws IOException {
        Files.createFile(Files.createDirectory(home.resolve(".postgresql")).resolve("root.crt"));
        assertThat(parse(query, variable, home).properties()).containsEntry("sslmode", mode);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sslrootcert=system&sslmode=verify-ca  | PGUSER=app              | needs sslmode=verify-full
            sslmode=disable                       | PGSSLROOTCERT=system    | needs sslmode=verify-full
            ssl=true                              | PGSSLMODE=prefer        | ssl=true needs
            sslmode=require&ssl=disable           | PGUSER=app              | ssl must be
            ssl=1                                 | PGUSER=app              | ssl must be
            sslmode=                              | PGSSLMODE=require       | sslmode must be
            sslmode=hunter2                       | PGUSER=app              | sslmode must be
            sslmode=require&sslrootcert=gone.pem  | PGUSER=app              | sslrootcert must name a file
            sslrootcert=system                    | PGSSLCRL=gone.pem       | sslcrl must name a file
            sslmode=require&sslcrl=pom.xml        | PGUSER=app              | needs sslrootcert
            sslmode=verify-ca                     | PGUSER=app              | needs sslrootcert
            sslnegotiation=direct                 | PGUSER=app              | needs sslmode=require
            sslnegotiation=direct&sslmode=require | PGGSSENCMODE=require    | choose between
            user=app                              | PGSSLCERTMODE=require   | sslcertmode must be
            user=app                              | PGSERVICE=shop          | unset PGSERVICE
            service=shop                          | PGUSER=app              | unset PGSERVICE
            sslidentity=me.p12                    | PGUSER=app              | PEM files
            sslaccept=hunter2                     | PGUSER=app              | strict or
            host=/run/postgresql                  | PGUSER=app              | Unix socket
            user=app                              | PGHOSTADDR=10.0.0.1     | either host or hostaddr
            port=1,2                              | PGUSER=app              | one for each host
            target_session_attrs=standby          | PGUSER=app              | follows the primary
            require_auth=,                        | PGUSER=app              | require_auth must allow
            ssl_max_protocol_version=TLSv1.2      | PGSSLMINPROTOCOLVERSION=TLSv1.3 | must not be above
            sslfactory=a.Factory                  | PGSSLROOTCERT=system    | remove sslfactory
            sslfactory=org.postgresql.ssl.NonValidatingFactory | PGSSLMODE=verify-ca | remove sslfactory
            """)
    void aSecurityParameterThatWouldHaveNoEffectIsRefused(
            String query, String variable, String hint, @TempDir Path home) {
        assertThatThrownBy(() -> parse(query, variable, home))
                .isInstanceOfSatisfying(
                        ReadshapeException.class,
                        e -> assertThat(e.hint()).contains(hint).doesNotContain("hunter2"));
    }

    private static PostgresUrl parse(String query, String variable, Path home) {
        String[] nameAndValue = variable.split("=", 2);
        return PostgresUrl.parse(
                "postgresql://db/shop?" + query, Map.of(nameAndValue[0], nameAndValue[1], "HOME", home.toString()));
    }
}
