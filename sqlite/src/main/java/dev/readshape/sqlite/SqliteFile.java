package dev.readshape.sqlite;

import dev.readshape.plan.source.ConnectionPool;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteOpenMode;

/**
 * Every connection to one database file, held only while the file is in use.
 *
 * <p>SQLite removes the WAL when the last connection closes, provided that it may write. One that stayed open would keep
 * the WAL of an application that has stopped, and SQLite would apply it to whichever file next has this name. Opening
 * first and closing last each lock the file for a moment, so the connections stay for as long as writes keep coming.
 */
final class SqliteFile implements ConnectionPool {
    static final int BUSY_TIMEOUT_MILLIS = 5000;

    private static final System.Logger LOG = System.getLogger(SqliteFile.class.getName());
    private static final Duration HOLD = Duration.ofMillis(400);
    private static final Duration WATCH_PERIOD = Duration.ofMillis(20);
    private static final Duration DRAIN_WAIT = Duration.ofSeconds(3);
    private static final int MOST_IDLE_CONNECTIONS = 12;

    private final Path path;
    private final Deque<Connection> idle = new ArrayDeque<>();
    private final Set<Connection> lent = new HashSet<>();
    private final Set<Connection> readOnly = ConcurrentHashMap.newKeySet();
    private final Worker watcher = new Worker("sqlite-file", Duration.ofHours(1), this::watch);
    private final ReadPace pace = new ReadPace(this::state);
    private FileState state;
    /** The last state in which the path led to the file that the connections have open. */
    private FileState held;

    private long changedNanos = System.nanoTime();
    private long changedByOthersNanos = changedNanos;
    private long openedNanos;
    private boolean openedAlone;
    private int ownWriters;
    private int generation;
    /** No connection is lent until all have been closed. Those to two files must not share one WAL index. */
    private boolean draining;

    private boolean closed;

    SqliteFile(Path path) {
        this.path = path;
        state = FileState.of(path);
        held = state;
        watcher.start();
    }

    Path path() {
        return path;
    }

    ReadPace pace() {
        return pace;
    }

    /** Looks at the files, without opening them. */
    synchronized FileState state() {
        FileState now = FileState.of(path);
        if (!now.looksLike(state)) {
            changedNanos = System.nanoTime();
            if (ownWriters == 0) {
                noteWriteByOthers(state.wal(), now.wal());
            }
            if (!Objects.equals(now.key(), state.key())) {
                noteReplaced();
                draining = isOpen();
                lent.forEach(SqliteFile::interrupt);
            } else if (now.wal() == null && state.wal() == null) {
                // It may have been overwritten in place, which a connection with cached pages would not notice.
                draining = isOpen();
            }
            state = now;
            held = draining ? held : now;
        }
        return now.withAge(System.nanoTime() - changedNanos);
    }

    /** Rises whenever the path is found to hold another database. */
    synchronized int generation() {
        return generation;
    }

    /** For a database that was overwritten in place, which only its contents reveal. */
    synchronized void noteReplaced() {
        generation++;
    }

    /** Whether nobody else has been seen to write for this long. */
    synchronized boolean isQuietFor(Duration duration) {
        state();
        return Waits.hasPassed(changedByOthersNanos + duration.toNanos());
    }

    /** Call with the write lock. Changes count as Readshape's own until {@link #endOwnWrite}. */
    synchronized void beginOwnWrite() {
        state();
        ownWriters++;
    }

    synchronized void endOwnWrite() {
        state();
        ownWriters--;
    }

    @Override
    public Lease borrow() throws SQLException {
        pace.awaitLull();
        return lend();
    }

    /** Holds until the connection comes back. Even a {@code SELECT} can write, as through a full-text index's functions. */
    void forbidWrites(Connection connection) throws SQLException {
        readOnly.add(connection);
        Jdbc.execute(connection, "PRAGMA query_only = true");
    }

    private synchronized Lease lend() throws SQLException {
        state();
        for (long deadline = Waits.deadline(DRAIN_WAIT); draining; Waits.on(this, deadline)) {
            if (lent.isEmpty()) {
                release();
                break;
            }
            if (Waits.hasPassed(deadline)) {
                throw new SQLException("it has been replaced, and a query is still reading the old file");
            }
        }
        if (closed) {
            throw new SQLException("the source is closed");
        }
        Connection connection = idle.isEmpty() ? open() : idle.pop();
        lent.add(connection);
        return new Lease() {
            @Override
            public Connection connection() {
                return connection;
            }

            @Override
            public void close() throws SQLException {
                takeBack(connection);
            }
        };
    }

    @Override
    public void close() {
        watcher.stop();
        synchronized (this) {
            closed = true;
            state();
            lent.forEach(SqliteFile::interrupt);
            releaseIfDue();
        }
    }

    private void noteWriteByOthers(FileState.@Nullable Stat walBefore, FileState.@Nullable Stat wal) {
        changedByOthersNanos = changedNanos;
        if (wal != null && !wal.equals(walBefore)) {
            pace.noteCommit(
                    walBefore == null
                            ? Duration.ZERO
                            : Duration.between(
                                    walBefore.modified().toInstant(),
                                    wal.modified().toInstant()));
        }
    }

    private boolean isOpen() {
        return !idle.isEmpty() || !lent.isEmpty();
    }

    private Connection open() throws SQLException {
        if (!isOpen()) {
            held = state;
            openedNanos = System.nanoTime();
            openedAlone = !Files.exists(FileState.walOf(path));
            watcher.wake();
        }
        SQLiteConfig config = new SQLiteConfig();
        config.resetOpenMode(SQLiteOpenMode.CREATE);
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        config.enforceForeignKeys(true);
        return config.createConnection("jdbc:sqlite:" + path.toUri());
    }

    private void takeBack(Connection connection) throws SQLException {
        boolean reusable = false;
        try {
            if (readOnly.remove(connection)) {
                Jdbc.execute(connection, "PRAGMA query_only = false");
            }
            if (!connection.getAutoCommit()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
            reusable = true;
        } finally {
            synchronized (this) {
                if (lent.remove(connection)) {
                    if (reusable && idle.size() < MOST_IDLE_CONNECTIONS) {
                        idle.push(connection);
                    } else {
                        discard(connection);
                    }
                    releaseIfDue();
                }
            }
        }
    }

    private boolean watch() {
        synchronized (this) {
            state();
            releaseIfDue();
            if (!isOpen()) {
                return false;
            }
        }
        Waits.sleep(WATCH_PERIOD);
        return true;
    }

    /** Reads do not put it off, or a steady reader would hold the WAL for ever. */
    private void releaseIfDue() {
        boolean unused =
                Waits.hasPassed(openedNanos + HOLD.toNanos()) && Waits.hasPassed(changedNanos + HOLD.toNanos());
        if (lent.isEmpty() && (unused || draining || closed)) {
            release();
        }
    }

    private void release() {
        boolean replaced = !Objects.equals(state().key(), held.key());
        if (!idle.isEmpty() && state.wal() != null) {
            if (replaced && isWalOfOldFile()) {
                // Closing a file that has moved leaves its WAL behind.
                checkpoint("TRUNCATE");
            } else if (!replaced && openedAlone) {
                // The last close copies the WAL under an exclusive lock, and this leaves it nothing to copy.
                checkpoint("PASSIVE");
            }
        }
        while (!idle.isEmpty()) {
            discard(idle.pop());
        }
        draining = false;
        notifyAll();
    }

    /** False once anyone may have written the new file's commits to it. A rename sets the file's change time. */
    private boolean isWalOfOldFile() {
        FileState.Stat wal = state.wal();
        try {
            return wal != null
                    && (wal.equals(held.wal())
                            || wal.modified().compareTo((FileTime) Files.getAttribute(path, "unix:ctime")) < 0);
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
    }

    private void checkpoint(String mode) {
        try {
            Jdbc.execute(idle.element(), "PRAGMA wal_checkpoint(%s)".formatted(mode));
        } catch (SQLException e) {
            LOG.log(Level.WARNING, "cannot checkpoint %s: %s".formatted(path, SqliteSource.message(e)));
        }
    }

    private void discard(Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.log(Level.WARNING, "cannot close %s: %s".formatted(path, SqliteSource.message(e)));
        }
    }

    static void interrupt(Connection connection) {
        try {
            ((SQLiteConnection) connection).getDatabase().interrupt();
        } catch (SQLException e) {
            LOG.log(Level.DEBUG, "the connection has closed already", e);
        }
    }
}
