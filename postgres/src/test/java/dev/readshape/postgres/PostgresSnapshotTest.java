package dev.readshape.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PostgresSnapshotTest {
    @Test
    void streamIdsAreWidenedAcrossAnEpochsEnd() {
        long epoch = 5L << 32;
        PostgresSnapshot snapshot =
                PostgresSnapshot.of("%d:%d:%d,%d".formatted(epoch - 9, epoch + 6, epoch - 9, epoch + 4), null);
        assertThat(LongStream.of(-10, -9, -1, 3, 4, 5, 6, 7)
                        .filter(offset -> snapshot.sees((epoch + offset) & 0xFFFF_FFFFL)))
                .containsExactly(-10L, -1L, 3L, 5L);
    }

    @Test
    void aSnapshotAddsWhatWasRunningOrUnstartedAndHasEnded() {
        PostgresSnapshot earlier = PostgresSnapshot.of("10:14:10,12", null);
        PostgresSnapshot later = PostgresSnapshot.of("10:17:10,15", null);
        Set<Long> asked = new TreeSet<>();
        assertThat(later.addsOnly(earlier, asked::add)).isTrue();
        assertThat(asked).containsExactly(12L, 14L, 16L);
        assertThat(later.addsOnly(earlier, id -> id != 14)).isFalse();
        assertThat(earlier.addsOnly(later, id -> false)).isTrue();
    }
}
