package dev.readshape.plan.work;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SharedRunTest {
    private final SharedRun runs = new SharedRun();

    @Test
    void aCallerWhoJoinsDuringARunWaitsForTheNext() {
        CompletableFuture<Boolean> before = runs.join();
        runs.run(() -> assertThat(runs.join()).isNotDone());

        assertThat(before).isCompleted();
        assertThat(runs.isAwaited()).isTrue();
    }

    @Test
    void nobodyIsLeftWaitingOnceItIsClosed() {
        RuntimeException reason = new IllegalStateException("stopping");
        CompletableFuture<Boolean> before = runs.join();
        runs.close(reason);
        runs.run(() -> {});

        assertThat(List.of(before, runs.join()))
                .allSatisfy(caller -> assertThat(caller)
                        .failsWithin(Duration.ZERO)
                        .withThrowableThat()
                        .withCause(reason));
    }
}
