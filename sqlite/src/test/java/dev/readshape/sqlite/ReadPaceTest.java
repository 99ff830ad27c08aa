package dev.readshape.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ReadPaceTest {
    private final ReadPace pace = new ReadPace(() -> {});

    @Test
    void oneBulkWriteCausesNoRest() {
        pace.noteCommit(Duration.ofMillis(4));
        for (int poll = 0; poll < 200; poll++) {
            pace.notePoll(5000);
        }
        assertThat(pace.restNanos()).isNegative();
    }

    @Test
    void steadyCommitsCauseTheLongestRest() {
        for (int poll = 0; poll < 200; poll++) {
            for (int look = 0; look < 10; look++) {
                pace.noteCommit(Duration.ofMillis(10));
            }
            pace.notePoll(2000);
        }
        assertThat(pace.restNanos()).isEqualTo(ReadPace.LONGEST_REST_NANOS);
    }
}
