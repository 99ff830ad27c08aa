package dev.readshape;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.testkit.Database;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassPathTest {
    @Test
    void anApplicationGetsNoServerAndNoSinkClients() {
        List<String> entries = List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));

        assertThat(entries).anyMatch(entry -> entry.contains("lucene-core"));
        assertThat(entries)
                .map(entry -> Path.of(entry).getFileName().toString())
                .noneMatch(jar -> jar.matches(".*(netty|kafka|mongo|bson|jedis|lettuce|picocli).*"));
    }

    @Test
    void aModelWithSinksNamesTheDependencyThatItNeeds(@TempDir Path folder) throws IOException {
        try (Database database = Database.sqlite()) {
            database.execute("CREATE TABLE item (id int PRIMARY KEY)");
            Path model = Files.writeString(
                    folder.resolve("readshape.yaml"),
                    "documents: {item: {from: item, fields: [id]}}\nsinks: {cache: {redis: 'redis://127.0.0.1:1', documents: [item]}}");
            Builder builder = Readshape.model(model).source(database.url());

            assertThatThrownBy(builder::setup).hasMessageContaining("needs a redis client");
            assertThatThrownBy(builder::open).hasMessageContaining("needs a redis client");
        }
    }
}
