package dev.readshape.sqlite;

import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Polls the change table whenever the file may have changed, and never writes. Its rows mark keys, which is right at any
 * point of a transaction, so each poll counts as a transaction of its own. A poll that reaches the end of the log is at a
 * commit, and so can bring the changed rows themselves from its snapshot.
 */
final class SqliteStream implements ChangeStream {
    private static final int POLL_ROWS = 5000;
    private static final long SHORTEST_PAUSE_NANOS = 500_000;

    /** The offset of the last change, as read after the file was seen in this state. */
    private record Mark(FileState state, long offset) {}

    private final SqliteSource source;
    private final SqliteFile file;
    private final ChangeTable log;
    private final Map<String, LoggedTable> tables;
    private final String schemaStamp;
    private final Consumer<Position> onConfirm;
    private final Semaphore wakeUps = new Semaphore(0);
    private final AtomicLong wantedOffset = new AtomicLong();
    private volatile @Nullable Position position;
    private volatile @Nullable Mark polled;
    /** Whether the last transaction that was delivered ended the log. */
    private boolean caughtUp;

    private volatile boolean closed;

    /** It ends with a gap as soon as the schema has any other stamp than this. */
    SqliteStream(
            SqliteSource source,
            ChangeTable log,
            Map<String, LoggedTable> tables,
            String schemaStamp,
            @Nullable Position after,
            Consumer<Position> onConfirm) {
        this.source = source;
        file = source.file();
        this.log = log;
        this.tables = tables;
        this.schemaStamp = schemaStamp;
        this.onConfirm = onConfirm;
        position = after;
    }

    @Override
    public Transaction next() {
        long pause = SHORTEST_PAUSE_NANOS;
        while (true) {
            if (caughtUp) {
                file.pace().rest();
            }
            wakeUps.drainPermits();
            if (closed) {
                throw source.translate(new SQLException("the stream is closed"));
            }
            FileState state = file.state();
            Mark last = polled;
            if (last == null || wantedOffset.get() > last.offset() || state.needsReadSince(last.state())) {
                Optional<Transaction> transaction = source.withConnection(connection -> poll(connection, state));
                if (transaction.isPresent()) {
                    return transaction.get();
                }
            }
            long pauseNanos = pause;
            Waits.block(() -> {
                boolean unused = wakeUps.tryAcquire(pauseNanos, TimeUnit.NANOSECONDS);
            });
            // Commits to other tables are a reason to read less, as ReadPace explains.
            boolean busy = last != null && !state.looksLike(last.state());
            pause = Math.min(pause + (busy ? pause : pause / 8), ReadPace.LONGEST_REST_NANOS);
        }
    }

    @Override
    public long mark() {
        Mark last = polled;
        if (last != null && file.state().isUnchangedSince(last.state())) {
            return last.offset();
        }
        Position reached = position;
        // No position reaches the mark of a stream that is about to end with a gap.
        long offset = source.withConnection(connection -> {
            connection.setAutoCommit(false);
            return source.schemaStamp(connection).equals(schemaStamp)
                            && (reached == null || log.contains(connection, reached))
                    ? log.last(connection).map(Position::offset).orElse(Long.MAX_VALUE)
                    : Long.MAX_VALUE;
        });
        wantedOffset.accumulateAndGet(offset, Math::max);
        wakeUps.release();
        return offset;
    }

    @Override
    public void confirm(Position upTo) {
        onConfirm.accept(upTo);
    }

    @Override
    public void close() {
        closed = true;
        wakeUps.release();
    }

    /** It reads the last row again, to see that the table is still the same one and has dropped nothing unread. */
    private Optional<Transaction> poll(Connection connection, FileState state) throws SQLException {
        connection.setAutoCommit(false);
        if (!source.schemaStamp(connection).equals(schemaStamp)) {
            // A table may have lost its triggers, and then these changes are only part of their transactions.
            throw new GapException("the schema has changed, or the file has been replaced");
        }
        Position from = position;
        Position end = from;
        List<Change> changes = new ArrayList<>();
        Buffer cells = new Buffer();
        int weightBytes = 0;
        int rows = 0;
        try (PreparedStatement query = connection.prepareStatement(
                "SELECT * FROM %s WHERE seq >= ? ORDER BY seq LIMIT %s".formatted(log.sql(), POLL_ROWS))) {
            query.setLong(1, from == null ? 0 : from.offset());
            try (ResultSet row = query.executeQuery()) {
                if (from != null && !(row.next() && from.equals(ChangeTable.positionOf(row)))) {
                    file.noteReplaced();
                    throw new GapException("the change table no longer continues from what has been applied");
                }
                int width = row.getMetaData().getColumnCount() - ChangeTable.FIRST_VALUE_COLUMN + 1;
                for (; weightBytes < Transaction.MOST_WEIGHT_BYTES && row.next(); rows++) {
                    end = ChangeTable.positionOf(row);
                    LoggedTable table = tables.get(row.getString(3));
                    if (table != null) {
                        changes.add(table.read(row, width, cells.clear()));
                        weightBytes += Transaction.CHANGE_OVERHEAD_BYTES + cells.length();
                    }
                }
            }
        }
        boolean isNews = rows > 0 || !caughtUp;
        caughtUp = rows < POLL_ROWS - 1 && weightBytes < Transaction.MOST_WEIGHT_BYTES;
        for (LoggedTable table : tables.values()) {
            if (caughtUp && table.hasIdentity()) {
                weightBytes += table.reread(changes, connection, source, Transaction.MOST_WEIGHT_BYTES - weightBytes);
            }
        }
        position = end;
        polled = caughtUp ? new Mark(state, end == null ? 0 : end.offset()) : null;
        file.pace().notePoll(rows);
        return isNews
                ? Optional.of(new Transaction(source.nextTransactionId(), changes, caughtUp, end, weightBytes))
                : Optional.empty();
    }
}
