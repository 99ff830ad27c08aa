package dev.readshape.postgres;

import java.sql.ResultSet;
import dev.readshape.plan.source.Source;
import java.sql.PreparedStatement;
import java.util.Map;
import java.sql.SQLException;
import dev.readshape.plan.source.TimeLimit;
import java.sql.Connection;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.ColumnType;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import dev.readshape.plan.source.Sql;
import java.util.List;

/**
 * Runs a query and takes the snapshots around it in one round trip. Each statement of such a transaction takes its locks before
 * its snapshot, so a table that has been rewritten does not look empty.
 */
final class SingleReads {
    

    /** For a session that runs nothing else. A wait for a lock is short, and is repeated without the connection. */
    static final List<String> SETTINGS = List.of(
            "default_transaction_read_only = on",
            "lock_timeout = '20ms'",
            "statement_timeout = " + TimeLimit.OF_A_READ.toMillis());

    private static final int MOST_TEXTS = 1000;

    private final PostgresSource source;
    /** The driver finds a prepared statement by its text, which is quick only for one that it has hashed before. */
    private final Map<String, List<String>> texts = new ConcurrentHashMap<>();

    SingleReads(PostgresSource source) {
        this.source = source;
    }

    Optional<Source.SingleRead> run(Connection connection, Sql sql, List<ColumnType> columns, boolean withEarlierSnapshot)
            throws SQLException {
        if (texts.size() > MOST_TEXTS) {
            texts.clear();
        }
        String text = texts.computeIfAbsent(sql.text(), SingleReads::withSnapshots).get(withEarlierSnapshot ? 1 : 0);
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            statement.setMaxRows(Source.MOST_SINGLE_READ_ROWS + 1);
            for (int i = 0; i < sql.parameters().size(); i++) {
                source.bind(statement, i + 1, sql.parameters().get(i));
            }
            statement.execute();
            Snapshot before = withEarlierSnapshot ? snapshot(statement) : null;
            List<Row> rows = source.rows(statement.getResultSet(), columns);
            statement.getMoreResults();
            return rows.size() > Source.MOST_SINGLE_READ_ROWS ? Optional.empty() : Optional.of(new Source.SingleRead(before, rows, snapshot(statement)));
        }
    }

    private static List<String> withSnapshots(String query) {
        String followed = query + "\n;" + PostgresSnapshot.QUERY;
        return List.of(followed, PostgresSnapshot.QUERY + ";" + followed);
    }

    private static Snapshot snapshot(PreparedStatement statement) throws SQLException {
        ResultSet row = statement.getResultSet();
        row.next();
        Snapshot snapshot = PostgresSnapshot.of(row);
        statement.getMoreResults();
        return snapshot;
    }

    
}
