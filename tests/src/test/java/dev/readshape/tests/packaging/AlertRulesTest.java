package dev.readshape.tests.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.testkit.ReadshapeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An alert on a metric that does not exist would never fire, and nothing would say so. */
class AlertRulesTest {
    @Test
    void namesOnlyWhatAServerReports() throws IOException {
        String rules =
                Files.readString(Path.of(System.getProperty("readshape.root"), "packaging/readshape.rules.yaml"));
        List<String> series = Pattern.compile("(readshape_\\w+)(?:\\{(\\w+)[=!]~?\"([^\"]+)\"})?")
                .matcher(rules)
                .results()
                .flatMap(AlertRulesTest::starts)
                .toList();
        try (Database database = Database.Kind.POSTGRES.create();
                ReadshapeProcess readshape = new ReadshapeProcess()
                        .model("{source: '${DATABASE_URL}', documents: {items: {from: item, fields: [id]}}}")
                        .source(database)) {
            database.execute("CREATE TABLE item(id int PRIMARY KEY)");
            readshape.run("setup").orThrow();
            readshape.serve();
            assertThat(series).hasSizeGreaterThan(10);
            assertThat(readshape.http().get("/metrics").body()).contains(series);
        }
    }

    private static Stream<String> starts(MatchResult selector) {
        return selector.group(2) == null
                ? Stream.of("\n" + selector.group(1))
                : Stream.of(selector.group(3).split("\\|", -1))
                        .map(value -> "\n%s{%s=\"%s\"}".formatted(selector.group(1), selector.group(2), value));
    }
}
