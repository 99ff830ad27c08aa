package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Folders written in format 1, which every later release must open. Each has a checkpoint and two commands after it. */
class FormatTest {
    private static final List<String> NOTES = List.of("checkpointed", "journalled ✓", "2001-02-03T04:05:06.007Z");

    @TempDir
    Path folder;

    @Test
    void readsAPrevalence() throws Exception {
        copyFixture("prevalence-1");
        try (Prevalence<List<String>> notes = Prevalence.open(folder, Tally.DEFINITION)) {
            assertThat(notes.<List<String>>query(List::copyOf)).isEqualTo(NOTES);
        }
    }

    @Test
    void readsPartitions() throws Exception {
        copyFixture("partitions-1");
        try (Partitions<List<String>> notes = Partitions.open(folder, Tally.DEFINITION, 1)) {
            assertThat(notes.<List<String>>query("first", List::copyOf)).isEqualTo(NOTES);
            assertThat(notes.<List<String>>query("second", List::copyOf)).containsExactly("alone");
        }
    }

    private void copyFixture(String name) throws Exception {
        Disk fixture = Disk.local(
                Path.of(FormatTest.class.getResource("/fixtures/" + name).toURI()));
        for (String file : fixture.list()) {
            Files.copy(fixture.path(file), folder.resolve(file));
        }
    }
}
