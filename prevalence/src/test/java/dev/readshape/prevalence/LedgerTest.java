package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
    @TempDir
    Path folder;

    private Ledger open(Lines lines) throws IOException {
        return Ledger.open(folder, LedgerOptions.defaults(), lines);
    }

    @Test
    void recoversTheCheckpointAndThenLaterRecords() throws IOException {
        String large = "é".repeat(700_000);
        try (Ledger ledger = open(new Lines())) {
            Lines.append(ledger, large);
            Checkpoint checkpoint = ledger.cut();
            Lines.append(ledger, "");
            checkpoint.write(Lines.content(List.of(large)));
            assertThat(ledger.whenSynced(Lines.append(ledger, large)).join()).isEqualTo(3);
        }
        Lines lines = new Lines();
        try (Ledger ledger = open(lines)) {
            assertThat(lines.all).containsExactly(large, "", large);
            assertThat(lines.restored).isEqualTo(1);
            assertThat(ledger.syncedSequence()).isEqualTo(3);
        }
        assertThat(Disk.local(folder).list())
                .containsExactlyInAnyOrder("lock", "checkpoint-000000000002", "journal-000000000002");
    }

    @Test
    void locksTheFolderUntilClosed() throws IOException {
        try (Ledger ledger = open(new Lines())) {
            Lines.append(ledger, "kept");
            assertThatThrownBy(() -> Ledger.openAfresh(folder, LedgerOptions.defaults()))
                    .isInstanceOf(FolderLockedException.class)
                    .hasMessageContaining(folder.toString());
        }
        try (Ledger ledger = open(new Lines())) {
            assertThat(ledger.appendedSequence()).isEqualTo(1);
        }
        try (Ledger ledger = Ledger.openAfresh(folder, LedgerOptions.defaults())) {
            assertThat(ledger.appendedSequence()).isZero();
        }
    }
}
