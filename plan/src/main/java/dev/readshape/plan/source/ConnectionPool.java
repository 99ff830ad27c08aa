package dev.readshape.plan.source;

import java.sql.Connection;
import java.sql.SQLException;

/** Lends a {@link JdbcSource} its connections. Any thread. */
public interface ConnectionPool extends AutoCloseable {
    /** A connection in auto-commit mode, until it is closed. Closing rolls back a transaction that was left open. */
    interface Lease extends AutoCloseable {
        Connection connection();

        @Override
        void close() throws SQLException;
    }

    Lease borrow() throws SQLException;

    @Override
    void close();
}
