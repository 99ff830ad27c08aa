package dev.readshape.writes.counter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import org.junit.jupiter.api.Test;

class KeyCountsTest {
    private static final long VERSION = 1;
    private static final int LONG_KEY_CHARS = 30_000;
    private static final Key BUSY = Key.of(Value.of(1));

    private final KeyCounts keyCounts = new KeyCounts();

    @Test
    void aKeyCountOutlastsItsRoundUntilTheDocumentsChange() {
        KeyCount first = round(VERSION, BUSY);
        assertThat(round(VERSION, BUSY)).isSameAs(first);
        assertThat(round(VERSION + 1, BUSY)).isNotSameAs(first);
    }

    @Test
    void aFewLongKeysAreEnoughToReachTheLimit() {
        KeyCount first = round(VERSION, BUSY);
        for (int i = 0; i <= KeyCounts.MOST_KEPT_BYTES / LONG_KEY_CHARS; i++) {
            round(VERSION, Key.of(Value.of(i + "k".repeat(LONG_KEY_CHARS))));
        }
        assertThat(round(VERSION, BUSY)).isNotSameAs(first);
    }

    private KeyCount round(long version, Key key) {
        keyCounts.startRound(version);
        KeyCount keyCount = keyCounts.get(key);
        keyCounts.endRound();
        return keyCount;
    }
}
