package dev.readshape.postgres;

import dev.readshape.plan.source.Snapshot;
import java.util.Arrays;

/** What {@code pg_current_snapshot()} returns. Its ids have 64 bits, and the stream's only the low 32. */
final class PostgresSnapshot implements Snapshot {
    private final long firstUnstarted;
    private final long[] running;

    private PostgresSnapshot(long firstUnstarted, long[] running) {
        this.firstUnstarted = firstUnstarted;
        this.running = running;
    }

    /** Reads {@code xmin:xmax:running,running,...}. */
    static PostgresSnapshot parse(String text) {
        String[] parts = text.split(":", -1);
        long[] running = parts[2].isEmpty()
                ? new long[0]
                : Arrays.stream(parts[2].split(",", -1))
                        .mapToLong(Long::parseLong)
                        .sorted()
                        .toArray();
        return new PostgresSnapshot(Long.parseLong(parts[1]), running);
    }

    @Override
    public boolean sees(long transactionId) {
        long widened = firstUnstarted + (int) (transactionId - firstUnstarted);
        return widened < firstUnstarted && Arrays.binarySearch(running, widened) < 0;
    }
}
