package dev.readshape.sqlite;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.JdbcSource;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.sqlite.SQLiteErrorCode;

/** An SQLite file that other processes write to. */
final class SqliteSource extends JdbcSource {
    private static final Pattern OWN_WORDS = Pattern.compile("\\[\\w+][^(]*\\((.*)\\)", Pattern.DOTALL);

    private final SqliteFile file;
    private final Dialect dialect = new SqliteDialect();
    /** Stands in for transaction ids: a snapshot read sees all that was polled before it began. */
    private final AtomicLong polls = new AtomicLong();

    SqliteSource(SqliteFile file) {
        super(file);
        this.file = file;
    }

    /** SQLite's own words, without the driver's additions. */
    static String message(SQLException failure) {
        String message =
                String.valueOf((failure.getCause() instanceof SQLException cause ? cause : failure).getMessage());
        Matcher inner = OWN_WORDS.matcher(message);
        return inner.matches() ? inner.group(1) : message;
    }

    SqliteFile file() {
        return file;
    }

    /** Changes with the schema and with the file. */
    String schemaStamp(Connection connection) throws SQLException {
        int generation = file.generation();
        return schemaVersion(connection) + " file " + generation;
    }

    /** Reading the schema table also makes the connection load a schema that another has changed. */
    static String schemaVersion(Connection connection) throws SQLException {
        return Jdbc.one(
                connection,
                "SELECT 'schema ' || schema_version, (SELECT 1 FROM sqlite_schema) FROM pragma_schema_version",
                row -> row.getString(1));
    }

    /** Call after reading the changes that are to have this id. */
    long nextTransactionId() {
        return polls.incrementAndGet();
    }

    @Override
    public String description() {
        return "sqlite:" + file.path();
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public WriteDialect writes() {
        return new SqliteWrites(this);
    }

    @Override
    public Catalog catalog() {
        return withConnection(connection -> {
            connection.setAutoCommit(false);
            return new SqliteCatalog(
                    this,
                    SqliteTables.read(connection).stream()
                            .filter(table -> !table.name().isOwn())
                            .toList(),
                    new SqliteSemantics(SqliteTables.binaryCollation(connection)));
        });
    }

    @Override
    public <T> T probe(Probe.Access access, Duration limit, Function<Probe, T> work) {
        return withConnection(connection -> new SqliteProbe(this, connection, limit).run(access, work));
    }

    @Override
    public Capture capture(String instance) {
        return new SqliteCapture(this, instance);
    }

    @Override
    public ReadshapeException translate(SQLException failure) {
        String message = message(failure);
        int code = failure.getErrorCode();
        if (code != SQLiteErrorCode.SQLITE_ERROR.code && code != SQLiteErrorCode.SQLITE_TOOBIG.code) {
            return new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "%s is not available: %s".formatted(file.path(), message),
                    "check that it is an SQLite database, that it and its folder are writable, and that no transaction is stuck",
                    failure);
        }
        if (message.startsWith("no such ") || message.matches("(?s)table .* has no column named .*")) {
            return new ReadshapeException(
                    ErrorCode.SHAPE_BROKEN,
                    "the source refused a query: " + message,
                    "check that the schema still fits the model",
                    failure);
        }
        return new ReadshapeException(
                ErrorCode.QUERY_FAILED,
                "the source could not compute this: " + message,
                "correct the value, or guard the model's expression against it",
                failure);
    }

    @Override
    public void bind(PreparedStatement statement, int index, Value value) throws SQLException {
        if (value.isNull()) {
            statement.setObject(index, null);
        } else if (value.isInteger()) {
            statement.setLong(index, value.asLong());
        } else if (value.isText()) {
            statement.setString(index, value.asText());
        } else if (value.isBytes()) {
            statement.setBytes(index, value.asBytes());
        } else {
            statement.setDouble(index, value.asDouble());
        }
    }

    @Override
    protected Snapshot takeSnapshot(Connection connection, Collection<Table> tables) throws SQLException {
        long polled = polls.get();
        file.forbidWrites(connection);
        if (!tables.isEmpty()) {
            schemaVersion(connection); // Begins the transaction now, in the lull that the pool has waited for.
        }
        return transactionId -> transactionId <= polled;
    }

    @Override
    protected CellReader readerOf(ResultSet result, int column, ColumnType type) {
        return SqliteSource::readCell;
    }

    static void readCell(ResultSet row, int column, Buffer out) throws SQLException {
        Object value = row.getObject(column);
        if (value instanceof String text) {
            CellWriter.text(text, out);
        } else if (value instanceof Double real) {
            CellWriter.real(real, out);
        } else if (value instanceof Number integer) {
            CellWriter.integer(integer.longValue(), out);
        } else if (value instanceof byte[] blob) {
            CellWriter.bytes(blob, out);
        } else {
            CellWriter.nothing(out);
        }
    }
}
