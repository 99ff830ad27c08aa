package dev.readshape.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class AccessFrequencyTest {
    @Test
    void keysThatShareASlotAndTakeTurnsAreEachSeenAgain() {
        AccessFrequency frequency = new AccessFrequency(100_000);
        List<Integer> hashes = List.of(7 | 1 << 20, 7 | 2 << 20, 7 | 3 << 20);
        assertThat(hashes).noneMatch(frequency::missAgain);
        assertThat(hashes).allMatch(frequency::missAgain);
    }
}
