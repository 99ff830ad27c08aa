package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A recovery for ledgers whose records are text, and whose checkpoints list the records so far. */
final class Lines implements Ledger.Recovery {
    final List<String> all = new ArrayList<>();
    int restored;

    static long append(Ledger ledger, String line) {
        return ledger.append(line.getBytes(StandardCharsets.UTF_8));
    }

    static Checkpoint.Content content(List<String> lines) {
        List<String> copy = List.copyOf(lines);
        return out -> copy.forEach(out::writeString);
    }

    @Override
    public void restore(Input checkpoint) throws IOException {
        while (!checkpoint.atEnd()) {
            all.add(checkpoint.readString());
        }
        restored = all.size();
    }

    @Override
    public void replay(long sequence, Input record) throws IOException {
        all.add(new String(record.readAllBytes(), StandardCharsets.UTF_8));
        assertThat(sequence).isEqualTo(all.size());
    }
}
