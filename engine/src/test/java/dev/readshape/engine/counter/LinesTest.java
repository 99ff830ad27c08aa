package dev.readshape.engine.counter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import org.junit.jupiter.api.Test;

class LinesTest {
    private static final long VERSION = 1;
    private static final int LONG_KEY_CHARS = 30_000;
    private static final Key BUSY = Key.of(Value.of(1));

    private final Lines lines = new Lines();

    @Test
    void aLineOutlastsItsRoundUntilTheDocumentsChange() {
        Line first = round(VERSION, BUSY);
        assertThat(round(VERSION, BUSY)).isSameAs(first);
        assertThat(round(VERSION + 1, BUSY)).isNotSameAs(first);
    }

    @Test
    void aFewLongKeysAreEnoughToReachTheLimit() {
        Line first = round(VERSION, BUSY);
        for (int i = 0; i <= Lines.MOST_KEPT_BYTES / LONG_KEY_CHARS; i++) {
            round(VERSION, Key.of(Value.of(i + "k".repeat(LONG_KEY_CHARS))));
        }
        assertThat(round(VERSION, BUSY)).isNotSameAs(first);
    }

    private Line round(long version, Key key) {
        lines.startRound(version);
        Line line = lines.get(key);
        lines.endRound();
        return line;
    }
}
