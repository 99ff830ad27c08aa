package dev.readshape.writes.counter;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.fuzz.Inputs;
import dev.readshape.prevalence.Disk;
import dev.readshape.prevalence.Forged;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** The counters' checkpoint and journal are refused with an {@link IOException}, or give journal that can be saved again. */
class CounterFilesFuzzTest {
    static Stream<byte[]> folders() throws IOException {
        Path folder = Path.of(System.getProperty("readshape.root"), "writes/src/test/resources/fixtures/counters-1");
        List<byte[]> parts = Forged.parts(Disk.local(folder));
        assertThat(Forged.recover(JournalRecord.definition(), parts).folderId()).isEqualTo("journalled");
        return Stream.of(Inputs.join(parts));
    }

    @MethodSource("folders")
    @FuzzTest
    void counters(byte[] folder) throws IOException {
        UnflushedIncrements journal;
        try {
            journal = Forged.recover(JournalRecord.definition(), Inputs.split(folder));
        } catch (IOException e) {
            return;
        }
        Output saved = new Output();
        UnflushedIncrements.CODEC.write(journal, saved);
        assertThat(UnflushedIncrements.CODEC
                        .read(new Input(saved.toByteArray()))
                        .unflushedCounters())
                .isEqualTo(journal.unflushedCounters());
    }
}
