package dev.readshape;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClassPathTest {
    @Test
    void anApplicationGetsNoServerAndNoSinkClients() {
        List<String> entries = List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));

        assertThat(entries).anyMatch(entry -> entry.contains("lucene-core"));
        assertThat(entries)
                .map(entry -> Path.of(entry).getFileName().toString())
                .noneMatch(jar -> jar.matches(".*(netty|kafka|mongo|bson|jedis|lettuce|picocli).*"));
    }
}
