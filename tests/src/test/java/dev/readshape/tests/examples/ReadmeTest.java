package dev.readshape.tests.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadmeTest {
    @ParameterizedTest
    @CsvSource({"movies, SQLITE, 5", "movies, POSTGRES, 5", "news, SQLITE, 7", "news, POSTGRES, 7"})
    void everyCommandPrintsWhatTheReadmeShows(String example, Database.Kind kind, int commands) throws IOException {
        Path folder = Path.of(System.getProperty("readshape.root"), "examples", example);
        List<MatchResult> exchanges = Pattern.compile("(?m)^\\$ (.*)\\n(.*)")
                .matcher(Files.readString(folder.resolve("README.md")))
                .results()
                .toList();
        assertThat(exchanges).hasSize(commands);

        try (Database database = kind.create()) {
            database.execute(Files.readString(folder.resolve("schema.sql")));
            try (Served served = new Served(database, Files.readString(folder.resolve("readshape.yaml")))) {
                for (MatchResult exchange : exchanges) {
                    assertThat(Curl.parse(exchange.group(1)).send(served.http()))
                            .as(exchange.group(1))
                            .isEqualTo(exchange.group(2));
                }
                served.fixture().assertEqualsSql();
            }
        }
    }
}
