package dev.readshape.postgres;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.work.Patience;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A logical replication connection. It always starts from the slot's own position and skips what has been applied.
 * Meeting the last applied commit again proves that the source's history is still the same one.
 */
final class PostgresStream implements ChangeStream {
    /** It commits locally, so that an absent synchronous standby cannot hold it up. */
    static final String MARK = """
            SELECT pg_logical_emit_message(true, 'readshape', '') - '0/0', set_config('synchronous_commit', 'local', true)""";

    private static final System.Logger LOG = System.getLogger(PostgresStream.class.getName());
    private static final String UNDEFINED_OBJECT = "42704";
    private static final String OUT_OF_MEMORY = "53200";

    private final PostgresSource source;
    private final String slot;
    private final String publication;
    private final PgOutput decoder;
    private final AtomicReference<@Nullable Runnable> rewatch = new AtomicReference<>();
    private final BacklogPacer pacer = new BacklogPacer();
    private volatile ReplicationConnection connection;
    private volatile boolean closed;
    private LongConsumer progress = offset -> {};
    /** The commit that has yet to be met again. */
    private volatile @Nullable Position awaited;

    PostgresStream(PostgresSource source, ServerState server, String publication, PgOutput decoder)
            throws SQLException {
        this.source = source;
        slot = server.slotName();
        this.publication = publication;
        this.decoder = decoder;
        boolean makesFailOver = server.slot() != null && server.slot().canBeMadeToFailOver();
        connection = new ReplicationConnection(source.slotHost.url(), slot, publication, 0, makesFailOver);
        decoder.setEncoding(ServerEncoding.of(connection.serverEncoding(), source.marks));
    }

    /** Call before the first {@link #next}. */
    void resumeAfter(@Nullable Position after, ServerState server) {
        long confirmed = server.slot() == null ? Long.MAX_VALUE : server.slot().confirmed();
        if (after != null && confirmed > after.offset()) {
            throw new GapException("the replication slot has moved past what the data folder holds");
        }
        if (after != null && server.logEnd() < after.offset()) {
            throw diverged();
        }
        awaited = after != null && confirmed < after.offset() ? after : null;
    }

    /** The id of the server's process. */
    int sender() {
        return connection.sender();
    }

    @Override
    public Duration silence() {
        return connection.silence();
    }

    @Override
    public Transaction next() {
        Transaction transaction = read();
        Position last = awaited;
        Position end = transaction.end();
        if (last == null) {
            return transaction;
        }
        if (end != null && end.offset() >= last.offset()) {
            if (!end.equals(last)) {
                throw diverged();
            }
            awaited = null;
        }
        // Its id still matters, since no snapshot may see it yet.
        return new Transaction(transaction.id(), List.of(), true, awaited == null ? last : null, 0);
    }

    @Override
    public long mark() {
        return source.marks.run(marking -> Jdbc.one(marking, MARK, row -> row.getLong(1)));
    }

    @Override
    public Optional<Snapshot> presentSnapshot(Patience patience) {
        return source.singleReads
                .snapshot(patience)
                .or(() -> patience == Patience.BRIEF
                        ? Optional.empty()
                        : Optional.of(source.marks.run(
                                asking -> Jdbc.one(asking, PostgresSnapshot.QUERY, PostgresSnapshot::of))));
    }

    @Override
    public void onProgress(LongConsumer listener) {
        progress = listener;
    }

    @Override
    public boolean watch(List<Watch> watches, Runnable onEffect) {
        List<CapturedTable> members =
                source.inspections.run(asking -> CapturedTable.read(asking, publication, watches, false));
        rewatch.set(() -> {
            decoder.watch(watches, members);
            onEffect.run();
        });
        return true;
    }

    @Override
    public void confirm(Position position) {
        if (awaited == null) {
            connection.confirm(position.offset());
        }
    }

    @Override
    public void close() {
        closed = true;
        try {
            connection.close();
        } catch (SQLException e) {
            throw source.translate(e);
        }
    }

    /** Until the last applied commit has been met again, an offset may be one of another history. */
    private void noteProgress(long offset) {
        if (awaited == null && decoder.commitOffset() == 0) {
            progress.accept(offset);
        }
    }

    private Transaction read() {
        try {
            while (true) {
                ByteBuffer message = connection.read(this::noteProgress);
                pacer.noteMessage();
                if (decoder.commitOffset() == 0 && rewatch.get() != null) {
                    requireNonNull(rewatch.getAndSet(null)).run();
                }
                Transaction transaction = decoder.decode(message);
                if (transaction != null) {
                    return transaction;
                }
            }
        } catch (SQLException e) {
            if (UNDEFINED_OBJECT.equals(e.getSQLState())) {
                throw new ReadshapeException(
                        ErrorCode.SOURCE_NOT_READY,
                        "the change stream cannot be decoded: " + PostgresSource.message(e),
                        "run `readshape teardown` and `readshape setup`",
                        e);
            }
            ReadshapeException failure = source.translate(e);
            boolean blamesRow = failure.code() == ErrorCode.TOO_LARGE
                    || failure.code() == ErrorCode.QUERY_FAILED
                    || OUT_OF_MEMORY.equals(e.getSQLState());
            if (!blamesRow || decoder.commitOffset() == 0) {
                throw failure;
            }
            return skipTransaction(PostgresSource.message(e));
        }
    }

    /** The server would fail on the same row each time, so the stream carries on after that row's transaction. */
    private Transaction skipTransaction(String reason) {
        LOG.log(
                System.Logger.Level.WARNING,
                "the source cannot send a row of some transaction (%s); loading the shapes from the source again"
                        .formatted(reason));
        try {
            connection.close();
            connection = new ReplicationConnection(
                    source.slotHost.url(), slot, publication, decoder.commitOffset() + 1, false);
            if (closed) {
                connection.close();
            }
        } catch (SQLException e) {
            throw source.translate(e);
        }
        return decoder.abandonTransaction();
    }

    private static GapException diverged() {
        return new GapException(
                "the source's history is not the one that was followed, as after a restore from backup");
    }
}
