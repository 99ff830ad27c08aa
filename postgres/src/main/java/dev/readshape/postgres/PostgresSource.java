package dev.readshape.postgres;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.JdbcSource;
import dev.readshape.plan.source.OversizedValueException;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.ReadGuard;
import dev.readshape.plan.source.SingleRead;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.SqlWork;
import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.Tasks;
import dev.readshape.plan.work.Waits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGResultSetMetaData;
import org.postgresql.core.Field;
import org.postgresql.util.PSQLException;

/**
 * A PostgreSQL database. Values are read as text, so that queries and the stream share one decoder. Only timestamps,
 * which are slow to print, come in binary once a statement has been repeated.
 */
final class PostgresSource extends JdbcSource {
    static final String LOCK_NOT_AVAILABLE = "55P03";
    static final String OBJECT_IN_USE = "55006";
    private static final String READ_ONLY_TRANSACTION = "25006";

    /** Classes of SQLSTATE. */
    private static final List<String> COMPUTATION_STATES = List.of("21", "22", "2F", "38", "39", "54", "P0");

    private static final List<String> REFUSAL_STATES = List.of("0A", "3F", "42");

    /** The server is out of reach, out of resources, or starting or stopping. It has refused nothing. */
    private static final List<String> OUTAGE_STATES = List.of("08001", "08003", "08006", "53", "57");

    private static final int OLDEST_VERSION = 14;
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(10);
    private static final long LONGEST_LOCK_PAUSE_MILLIS = 50;

    final ServerPool pool;
    final ControlConnection inspections;
    final ControlConnection marks;
    final SlotHost slotHost;
    final SingleReads singleReads = new SingleReads(this);
    final BlockingReads blockingReads;

    /** What a pooled connection was given on its first use. */
    private record Prepared(UnaryOperator<Connection> settings, RowLimit limit) {}

    private final PostgresUrl url;

    private final Dialect dialect = new PostgresDialect();
    private final Map<PGConnection, Prepared> prepared = Collections.synchronizedMap(new WeakHashMap<>());
    private final AtomicReference<String> defaultsStamp = new AtomicReference<>("");

    private PostgresSource(PostgresUrl url, ServerPool pool) {
        super(pool);
        this.pool = pool;
        this.url = url;
        inspections = new ControlConnection(url, this::controlFailed);
        marks = new ControlConnection(url, this::controlFailed);
        slotHost = new SlotHost(this, url);
        blockingReads = new BlockingReads(new ControlConnection(url, this::controlFailed));
    }

    static PostgresSource at(PostgresUrl url) {
        Properties properties = url.properties();
        properties.setProperty("binaryTransfer", "false");
        properties.setProperty("binaryTransferEnable", "TIMESTAMP,TIMESTAMPTZ");
        properties.setProperty("binaryTransferDisable", "POINT,BOX"); // The driver asks for these whatever it is told.
        return new PostgresSource(url, new ServerPool(url.jdbcUrl(), properties));
    }

    /** The server's major version. It costs no round trip. */
    static int version(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseMajorVersion();
    }

    /** The server's own words, without the driver's additions. */
    static String message(SQLException failure) {
        if (failure instanceof PSQLException known && known.getServerErrorMessage() != null) {
            return String.valueOf(known.getServerErrorMessage().getMessage());
        }
        return failure.getCause() instanceof SQLException cause ? message(cause) : String.valueOf(failure.getMessage());
    }

    static boolean hasState(ReadshapeException failure, String state) {
        return state.equals(stateBehind(failure));
    }

    static @Nullable String stateBehind(RuntimeException failure) {
        return failure.getCause() instanceof SQLException cause ? cause.getSQLState() : null;
    }

    /** Whether the SQL is to blame, rather than the state of the server. */
    static boolean isMistake(SQLException failure) {
        return isOneOf(failure, COMPUTATION_STATES)
                || isOneOf(failure, REFUSAL_STATES)
                || READ_ONLY_TRANSACTION.equals(failure.getSQLState());
    }

    private static boolean isOneOf(SQLException failure, List<String> states) {
        return states.stream().anyMatch(String.valueOf(failure.getSQLState())::startsWith);
    }

    /** Whether a value or a row has passed the gigabyte that the server can hold in one piece. */
    private static boolean isTooLarge(SQLException failure) {
        return "54000".equals(failure.getSQLState())
                || message(failure).startsWith("invalid memory alloc request size");
    }

    private static String readDefaultsStamp(Connection connection) throws SQLException {
        return Jdbc.strings(connection, "SELECT " + ServerState.DEFAULTS_STAMP).get(0);
    }

    @Override
    public void connect() {
        try (ControlConnection first = new ControlConnection(url, this::controlFailed)) {
            first.run(connection -> {
                if (version(connection) < OLDEST_VERSION) {
                    throw new ReadshapeException(
                            ErrorCode.SOURCE_NOT_READY,
                            "%s runs PostgreSQL %d".formatted(url, version(connection)),
                            "upgrade it to %d or later".formatted(OLDEST_VERSION));
                }
                return defaultsStamp.compareAndSet("", readDefaultsStamp(connection));
            });
        }
    }

    @Override
    public Optional<Recalled> recall(String saved, ReadshapeException failure) {
        if (!(failure.getCause() instanceof SQLException cause && isOneOf(cause, OUTAGE_STATES))) {
            return Optional.empty();
        }
        try {
            return Optional.of(RecordedCatalog.recall(saved, failure));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    PostgresUrl url() {
        return url;
    }

    @Override
    public String description() {
        return url.toString();
    }

    @Override
    public String scope() {
        return Stream.of("user", "currentSchema", "options")
                .map(name -> url.properties().getProperty(name, ""))
                .collect(joining("\n", description() + "\n", ""));
    }

    @Override
    public Optional<String> portableUrl(String written) {
        return ConnectionString.holdsPassword(written) ? Optional.empty() : Optional.of(written);
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public WriteDialect writes() {
        return new PostgresWrites(this);
    }

    /** Once the database or the role has other settings, the sessions that began under the old ones are replaced. */
    @Override
    public Catalog catalog() {
        String stamp = withConnection(PostgresSource::readDefaultsStamp);
        if (!stamp.equals(defaultsStamp.getAndSet(stamp))) {
            inspections.disconnect();
            evictSessions();
        }
        return withConnection(connection -> new PostgresCatalog(this, connection));
    }

    @Override
    public <T> T probe(Probe.Access access, Duration limit, Function<Probe, T> work) {
        return withConnection(connection -> new PostgresProbe(this, connection, limit).run(access, work));
    }

    @Override
    public Capture capture(String instance) {
        return new PostgresCapture(this, instance);
    }

    @Override
    public void close() {
        blockingReads.close();
        inspections.close();
        marks.close();
        slotHost.close();
        singleReads.close();
        super.close();
    }

    @Override
    public <T> T withConnection(SqlWork<T> work) {
        return super.withConnection(connection -> work.run(prepare(connection, false)));
    }

    @Override
    public Optional<Snapshot> readOnce(SingleRead read, Patience patience) {
        return patience == Patience.BRIEF
                ? singleReads.read(read, patience)
                : outlastingLocks(() -> singleReads.read(read, patience));
    }

    /** Whatever has cut a control connection has probably cut the others too. */
    private ReadshapeException controlFailed(SQLException failure, boolean isLost) {
        if (isLost) {
            abortSnapshotReads();
            singleReads.evict(true);
        }
        evictSessions();
        return translate(failure);
    }

    /** Replaces the sessions that read and write rows, those in use once they come back. */
    private void evictSessions() {
        pool.evict();
        singleReads.evict(false);
    }

    private Connection prepare(Connection connection, boolean limitRows) throws SQLException {
        PGConnection key = connection.unwrap(PGConnection.class);
        Prepared known = prepared.get(key);
        if (known == null) {
            url.requirePrimary(connection);
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(true);
            known = new Prepared(SessionSettings.apply(connection, url, List.of()), RowLimit.install(connection));
            prepared.put(key, known);
            connection.setAutoCommit(autoCommit);
        }
        known.limit().setEnabled(limitRows);
        return known.settings().apply(connection);
    }

    @Override
    public SnapshotRead read(Collection<Table> tables) {
        return outlastingLocks(() -> super.read(tables));
    }

    /** Waits out a migration's lock in short attempts, holding nothing in between that reads of other tables need. */
    static <T> T outlastingLocks(Supplier<T> attempt) {
        try {
            return attempt.get();
        } catch (ReadshapeException e) {
            if (!hasState(e, LOCK_NOT_AVAILABLE)) {
                throw e;
            }
            return Tasks.aside(() -> retry(attempt));
        }
    }

    private static <T> T retry(Supplier<T> attempt) {
        long deadline = Waits.deadline(LOCK_PATIENCE);
        for (long pause = 1; ; pause = Math.min(2 * pause, LONGEST_LOCK_PAUSE_MILLIS)) {
            Waits.sleep(Duration.ofMillis(pause));
            try {
                return attempt.get();
            } catch (ReadshapeException e) {
                if (!hasState(e, LOCK_NOT_AVAILABLE) || Waits.hasPassed(deadline)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public ReadshapeException translate(SQLException failure) {
        if (isTooLarge(failure)) {
            return new ReadshapeException(
                    ErrorCode.TOO_LARGE,
                    "a value is too large for the source to send: " + message(failure),
                    OversizedValueException.HINT,
                    failure);
        }
        if (isOneOf(failure, COMPUTATION_STATES)) {
            return notComputed(failure);
        }
        return isOneOf(failure, REFUSAL_STATES)
                ? new ReadshapeException(
                        ErrorCode.SHAPE_BROKEN,
                        "the source refused a query: " + message(failure),
                        "check the role's rights, and that the schema still fits the model",
                        failure)
                : unavailable(url, failure);
    }

    /** Elsewhere these states mean that the server takes no writes, or that the slot is lost. */
    @Override
    protected ReadshapeException translateQuery(SQLException failure) {
        if (READ_ONLY_TRANSACTION.equals(failure.getSQLState())) {
            return new ReadshapeException(
                    ErrorCode.QUERY_FAILED,
                    "a query may only read: " + message(failure),
                    "take out the call that writes",
                    failure);
        }
        return isOneOf(failure, List.of("23", "55000")) ? notComputed(failure) : translate(failure);
    }

    private static ReadshapeException notComputed(SQLException failure) {
        return new ReadshapeException(
                ErrorCode.QUERY_FAILED,
                "the source could not compute this: " + message(failure),
                "correct the value, or guard the model's expression against it",
                failure);
    }

    @Override
    public void bind(PreparedStatement statement, int index, Value value) throws SQLException {
        statement.setString(index, value.isNull() ? null : value.plain());
    }

    @Override
    protected ReadGuard guard(Connection connection) throws SQLException {
        return blockingReads.guard(connection);
    }

    /** The statement's own {@code cancel} does nothing once its first rows have come. */
    @Override
    protected void cancel(Statement query) throws SQLException {
        query.getConnection().unwrap(PGConnection.class).cancelQuery();
    }

    /** A rewritten or truncated table looks empty to an older snapshot, so the locks come before the snapshot. */
    @Override
    protected Snapshot takeSnapshot(Connection connection, Collection<Table> tables) throws SQLException {
        String names = tables.stream()
                .filter(PostgresTables::isLockable)
                .map(Table::sql)
                .collect(joining(", "));
        String lock = names.isEmpty() ? "" : "LOCK " + names + " IN ACCESS SHARE MODE NOWAIT; ";
        try (PreparedStatement statement = prepare(connection, true)
                .prepareStatement("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; " + lock
                        + PostgresSnapshot.QUERY)) {
            for (boolean hasRows = statement.execute(); !hasRows; ) {
                hasRows = statement.getMoreResults();
            }
            try (ResultSet snapshot = statement.getResultSet()) {
                snapshot.next();
                return PostgresSnapshot.of(snapshot);
            }
        }
    }

    @Override
    protected CellReader readerOf(ResultSet result, int index, ColumnType type) throws SQLException {
        boolean binary = ((PGResultSetMetaData) result.getMetaData()).getFormat(index) == Field.BINARY_FORMAT;

        return (row, column, out) -> {
            byte[] value = row.getBytes(column);
            if (value == null) {
                CellWriter.nothing(out);
                return;
            }
            if (MessageInput.isOmitted(value, 0, value.length)) {
                throw new OversizedValueException();
            }
            if (binary) {
                CellWriter.timestamp(type.kind(), ByteBuffer.wrap(value).getLong(), out);
            } else {
                PostgresValues.writeSelected(type, value, 0, value.length, out);
            }
        };
    }

    /** For a server that answers, but cannot serve just now. */
    static ReadshapeException outage(String reason, String hint) {
        return new ReadshapeException(ErrorCode.SOURCE_UNAVAILABLE, reason, hint, new SQLException(reason, "08001"));
    }

    static ReadshapeException unavailable(PostgresUrl url, SQLException failure) {
        return new ReadshapeException(
                ErrorCode.SOURCE_UNAVAILABLE,
                "%s is not available: %s".formatted(url, message(failure)),
                "check that the server is running, and the address, user and password in `source`",
                failure);
    }
}
