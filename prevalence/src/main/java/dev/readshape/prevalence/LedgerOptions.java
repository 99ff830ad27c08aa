package dev.readshape.prevalence;

import java.time.Duration;
import java.util.List;

/**
 * How a ledger syncs, and when it asks for a checkpoint.
 *
 * @param syncDelay how long a record that nobody waits for may stay in memory
 * @param bufferBytes how many unsynced bytes make appends wait
 * @param checkpointBytes how much journal makes a checkpoint due; it must also have outgrown half the last checkpoint,
 *     so that a large state is not rewritten for little gain
 * @param checkpointInterval how much time makes a checkpoint due, if anything has been appended
 * @param retryDelay the pause between attempts to write to a failing disk
 */
public record LedgerOptions(
        Duration syncDelay, int bufferBytes, long checkpointBytes, Duration checkpointInterval, Duration retryDelay) {
    private static final int MAX_BUFFER_BYTES = 256 << 20;

    public LedgerOptions {
        if (bufferBytes < 1 || bufferBytes > MAX_BUFFER_BYTES) {
            throw new IllegalArgumentException("bufferBytes must be between 1 and 256 MiB, not " + bufferBytes);
        }
        if (checkpointBytes < 1) {
            throw new IllegalArgumentException("checkpointBytes must be positive, not " + checkpointBytes);
        }
        if (retryDelay.isZero()) {
            throw new IllegalArgumentException("retryDelay must be positive");
        }
        for (Duration duration : List.of(syncDelay, checkpointInterval, retryDelay)) {
            if (duration.isNegative() || duration.toDays() > 3650) {
                throw new IllegalArgumentException("A duration must be between zero and ten years, not " + duration);
            }
        }
    }

    public static LedgerOptions defaults() {
        return new LedgerOptions(Duration.ZERO, 4 << 20, 64 << 20, Duration.ofMinutes(10), Duration.ofSeconds(1));
    }

    public LedgerOptions withSyncDelay(Duration syncDelay) {
        return new LedgerOptions(syncDelay, bufferBytes, checkpointBytes, checkpointInterval, retryDelay);
    }

    public LedgerOptions withBufferBytes(int bufferBytes) {
        return new LedgerOptions(syncDelay, bufferBytes, checkpointBytes, checkpointInterval, retryDelay);
    }

    public LedgerOptions withCheckpointBytes(long checkpointBytes) {
        return new LedgerOptions(syncDelay, bufferBytes, checkpointBytes, checkpointInterval, retryDelay);
    }

    public LedgerOptions withCheckpointInterval(Duration checkpointInterval) {
        return new LedgerOptions(syncDelay, bufferBytes, checkpointBytes, checkpointInterval, retryDelay);
    }

    public LedgerOptions withRetryDelay(Duration retryDelay) {
        return new LedgerOptions(syncDelay, bufferBytes, checkpointBytes, checkpointInterval, retryDelay);
    }
}
