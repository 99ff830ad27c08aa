package dev.readshape.postgres;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.source.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.postgresql.PGConnection;

/**
 * Makes statements run under the same settings whatever the server, the database, the role, the URL or the JVM prefer.
 * A session of our own gets them once. Behind a pooler, whose sessions the application shares, each transaction does.
 */
public final class SessionSettings {
    /**
     * Whatever changes how a value is read or printed, what a query finds, or whether a statement may finish. The stream
     * ignores row security, so queries must too, or fail. The lock timeout is below the default
     * {@code deadlock_timeout}, so that in a deadlock with the application it is Readshape that gives way.
     */
    private static final List<String> SETTINGS = List.of(
            "statement_timeout = 0",
            "idle_in_transaction_session_timeout = 0",
            "lock_timeout = '500ms'",
            "exit_on_error = off",
            "client_min_messages = error",
            "TimeZone = 'UTC'",
            "timezone_abbreviations = 'Default'",
            "DateStyle = 'ISO, MDY'",
            "IntervalStyle = postgres",
            "bytea_output = hex",
            "extra_float_digits = 3",
            "xmlbinary = base64",
            "xmloption = content",
            "array_nulls = on",
            "standard_conforming_strings = on",
            "backslash_quote = safe_encoding",
            "quote_all_identifiers = off",
            "transform_null_equals = off",
            "gin_fuzzy_search_limit = 0",
            "row_security = off",
            "jit = off");

    /** The probes keep a firewall from dropping a long query's connection, and free the locks of one that is cut off. */
    private static final List<String> OF_OWN_SESSION = List.of(
            "default_transaction_isolation = 'read committed'",
            "default_transaction_read_only = off",
            "idle_session_timeout = 0",
            "tcp_keepalives_idle = 30",
            "tcp_keepalives_interval = 10",
            "tcp_keepalives_count = 6");

    private static final int FIRST_WITH_TRANSACTION_TIMEOUT = 17;

    private SessionSettings() {}

    /**
     * Call it first on a new connection, in auto-commit mode, and from then on use what the result makes of it.
     *
     * @param more further settings, as {@code name = value}
     */
    public static UnaryOperator<Connection> apply(Connection connection, PostgresUrl url, List<String> more)
            throws SQLException {
        PGConnection driver = connection.unwrap(PGConnection.class);
        if (hasOwnSession(connection)) {
            applyToSession(connection, more);
            driver.setPrepareThreshold(url.prepareThreshold());
            return UnaryOperator.identity();
        }
        boolean standby = Jdbc.one(connection, "SELECT pg_is_in_recovery()", row -> row.getBoolean(1));
        String settings = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED" + (standby ? "; " : ", READ WRITE; ")
                + statements("SET LOCAL ", connection, more);
        return shared -> LocalSettings.around(shared, settings);
    }

    /** A pooler makes up the process id that it tells each client, since it must route their cancel requests. */
    static boolean hasOwnSession(Connection connection) throws SQLException {
        return Jdbc.one(connection, "SELECT pg_backend_pid()", row -> row.getInt(1))
                == connection.unwrap(PGConnection.class).getBackendPID();
    }

    /** Only for a connection that is known to have its session to itself. */
    static void applyToSession(Connection connection, List<String> more) throws SQLException {
        List<String> own = new ArrayList<>(OF_OWN_SESSION);
        own.addAll(more);
        Jdbc.execute(connection, statements("SET ", connection, own));
    }

    private static String statements(String verb, Connection connection, List<String> more) throws SQLException {
        List<String> all = new ArrayList<>(SETTINGS);
        if (connection.getMetaData().getDatabaseMajorVersion() >= FIRST_WITH_TRANSACTION_TIMEOUT) {
            all.add("transaction_timeout = 0");
        }
        all.addAll(more);
        return all.stream().map(verb::concat).collect(joining("; "));
    }
}
