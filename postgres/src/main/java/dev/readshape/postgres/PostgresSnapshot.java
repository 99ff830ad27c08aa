package dev.readshape.postgres;

import dev.readshape.plan.source.Snapshot;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** What {@code pg_current_snapshot()} returns. Its ids have 64 bits, and the stream's only the low 32. */
final class PostgresSnapshot implements Snapshot {
    /** A commit is logged before it can be seen. A standby has no end of the log to tell. */
    static final String QUERY =
            "SELECT pg_current_snapshot(), CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_insert_lsn() END";

    private static final int MOST_ADDED = 1024;

    private final long firstUnstarted;
    private final long[] running;
    private final long offset;

    private PostgresSnapshot(long firstUnstarted, long[] running, long offset) {
        this.firstUnstarted = firstUnstarted;
        this.running = running;
        this.offset = offset;
    }

    /** Reads the row of {@link #QUERY}. */
    static PostgresSnapshot of(ResultSet row) throws SQLException {
        return of(row.getString(1), row.getString(2));
    }

    /** The snapshot is {@code xmin:xmax:running,running,...}. */
    static PostgresSnapshot of(String snapshot, @Nullable String logEnd) {
        int lastColon = snapshot.lastIndexOf(':');
        long[] running = lastColon == snapshot.length() - 1
                ? new long[0]
                : Arrays.stream(snapshot.substring(lastColon + 1).split(",", -1))
                        .mapToLong(Long::parseLong)
                        .sorted()
                        .toArray();
        return new PostgresSnapshot(
                Long.parseLong(snapshot, snapshot.indexOf(':') + 1, lastColon, 10),
                running,
                logEnd == null
                        ? Long.MAX_VALUE
                        : LogSequenceNumber.valueOf(logEnd).asLong());
    }

    @Override
    public boolean sees(long transactionId) {
        return hasEnded(firstUnstarted + (int) (transactionId - firstUnstarted));
    }

    @Override
    public boolean hasEnded(long transactionId) {
        return transactionId < firstUnstarted && Arrays.binarySearch(running, transactionId) < 0;
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public boolean addsOnly(Snapshot earlier, LongPredicate among) {
        if (!(earlier instanceof PostgresSnapshot before) || firstUnstarted - before.firstUnstarted > MOST_ADDED) {
            return false;
        }
        for (long id : before.running) {
            if (isAddedBesides(id, among)) {
                return false;
            }
        }
        for (long id = before.firstUnstarted; id < firstUnstarted; id++) {
            if (isAddedBesides(id, among)) {
                return false;
            }
        }
        return true;
    }

    private boolean isAddedBesides(long id, LongPredicate among) {
        return hasEnded(id) && !among.test(Integer.toUnsignedLong((int) id));
    }
}
