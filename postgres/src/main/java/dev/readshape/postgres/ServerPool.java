package dev.readshape.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.readshape.plan.source.ConnectionPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;

/** The connections to a database server. */
final class ServerPool implements ConnectionPool {
    private static final int MOST_CONNECTIONS = 12;
    private static final Duration CONNECTION_WAIT = Duration.ofSeconds(3);

    private record Pooled(Connection connection) implements Lease {
        @Override
        public void close() throws SQLException {
            connection.close();
        }
    }

    private final HikariDataSource pool;

    ServerPool(String jdbcUrl, Properties properties) {
        HikariConfig config = new HikariConfig();
        config.setPoolName("readshape");
        config.setJdbcUrl(jdbcUrl);
        config.setDataSourceProperties(properties);
        config.setMinimumIdle(0);
        config.setMaximumPoolSize(MOST_CONNECTIONS);
        config.setConnectionTimeout(CONNECTION_WAIT.toMillis());
        config.setValidationTimeout(CONNECTION_WAIT.dividedBy(2).toMillis());
        config.setInitializationFailTimeout(-1);
        pool = new HikariDataSource(config);
    }

    @Override
    public Lease borrow() throws SQLException {
        return new Pooled(pool.getConnection());
    }

    /** Replaces every connection, those that are lent out once they come back. */
    void evict() {
        pool.getHikariPoolMXBean().softEvictConnections();
    }

    @Override
    public void close() {
        pool.close();
    }
}
