package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PaceTest {
    private static final long A_SECOND_NANOS = 1_000_000_000;

    private static Batch awaitedBy(int waiters) {
        Batch batch = new Batch(0, new Output());
        batch.add(new byte[0], 0, 0);
        assertThat(IntStream.range(0, waiters).mapToObj(batch::await).toList()).noneMatch(CompletableFuture::isDone);
        return batch;
    }

    @Test
    void aLoneClientNeverWaitsForCompany() {
        Pace pace = new Pace(Duration.ofDays(1));
        pace.committed(System.nanoTime() - A_SECOND_NANOS, 1);
        assertThat(pace.patienceNanos(awaitedBy(0)))
                .isGreaterThan(Duration.ofHours(1).toNanos());
        assertThat(pace.patienceNanos(awaitedBy(1))).isZero();
    }

    @Test
    void lingeringEndsWhenAllAreBackOrSoonAfter() {
        Pace pace = new Pace(Duration.ofDays(1));
        pace.committed(System.nanoTime() - A_SECOND_NANOS, 64);
        assertThat(pace.patienceNanos(awaitedBy(63))).isLessThanOrEqualTo(2_000_000);
        assertThat(pace.changesWith(64)).isTrue();
        assertThat(pace.patienceNanos(awaitedBy(64))).isZero();
    }
}
