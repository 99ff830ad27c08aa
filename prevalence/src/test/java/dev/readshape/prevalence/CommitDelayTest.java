package dev.readshape.prevalence;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CommitDelayTest {
    private static final long A_SECOND_NANOS = 1_000_000_000;

    private static Batch awaitedBy(int waiters) {
        Batch batch = new Batch(0, new Output());
        batch.add(new byte[0], 0, 0);
        assertThat(IntStream.range(0, waiters).mapToObj(batch::await).toList()).noneMatch(CompletableFuture::isDone);
        return batch;
    }

    @Test
    void aLoneClientNeverWaitsForCompany() {
        CommitDelay commitDelay = new CommitDelay(Duration.ofDays(1));
        commitDelay.committed(System.nanoTime() - A_SECOND_NANOS, 1);
        assertThat(commitDelay.remainingNanos(awaitedBy(0)))
                .isGreaterThan(Duration.ofHours(1).toNanos());
        assertThat(commitDelay.remainingNanos(awaitedBy(1))).isZero();
    }

    @Test
    void lingeringEndsWhenAllAreBackOrSoonAfter() {
        CommitDelay commitDelay = new CommitDelay(Duration.ofDays(1));
        commitDelay.committed(System.nanoTime() - A_SECOND_NANOS, 64);
        assertThat(commitDelay.remainingNanos(awaitedBy(63))).isLessThanOrEqualTo(2_000_000);
        assertThat(commitDelay.changesWith(64)).isTrue();
        assertThat(commitDelay.remainingNanos(awaitedBy(64))).isZero();
    }
}
