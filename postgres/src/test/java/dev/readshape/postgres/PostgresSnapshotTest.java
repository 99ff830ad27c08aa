package dev.readshape.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PostgresSnapshotTest {
    @Test
    void streamIdsAreWidenedAcrossAnEpochsEnd() {
        long epoch = 5L << 32;
        PostgresSnapshot snapshot =
                PostgresSnapshot.parse("%d:%d:%d,%d".formatted(epoch - 9, epoch + 6, epoch - 9, epoch + 4));
        assertThat(LongStream.of(-10, -9, -1, 3, 4, 5, 6, 7)
                        .filter(offset -> snapshot.sees((epoch + offset) & 0xFFFF_FFFFL)))
                .containsExactly(-10L, -1L, 3L, 5L);
    }
}
