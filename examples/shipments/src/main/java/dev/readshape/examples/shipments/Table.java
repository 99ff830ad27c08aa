package dev.readshape.examples.shipments;

import static java.util.stream.Collectors.toMap;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** The tables and the columns that are written. A row is those columns' values as text, the same for both databases. */
enum Table {
    SELLER("id, name"),
    TARIFF("code, name"),
    TARIFF_BAND("tariff, max_g, price"),
    CONTRACT("seller_id, valid_from, discount"),
    SHIPMENT("tracking_no, seller_id, tariff, weight_g, destination, created_at"),
    EVENT("tracking_no, seq, state, location, at");

    private static final int BATCH_ROWS = 1_000;

    private final String columns;

    Table(String columns) {
        this.columns = columns;
    }

    /** The table and its columns, as {@code INSERT INTO} and {@code COPY} take them. */
    String target() {
        return name().toLowerCase(Locale.ROOT) + " (" + columns + ")";
    }

    /** A row by its columns' names, as an append takes it. */
    Map<String, String> named(List<String> row) {
        List<String> names = List.of(columns.split(", "));
        return IntStream.range(0, names.size()).boxed().collect(toMap(names::get, row::get));
    }

    void insert(Connection connection, Iterator<List<String>> rows) throws SQLException {
        String sql = "INSERT INTO " + target() + " VALUES (" + columns.replaceAll("\\w+", "?") + ")";
        try (PreparedStatement insert = connection.prepareStatement(sql)) {
            long count = 0;
            while (rows.hasNext()) {
                List<String> row = rows.next();
                for (int i = 0; i < row.size(); i++) {
                    // OTHER lets PostgreSQL read the text as the column's own type, as SQLite does anyway.
                    insert.setObject(i + 1, row.get(i), Types.OTHER);
                }
                insert.addBatch();
                if (++count % BATCH_ROWS == 0) {
                    insert.executeBatch();
                }
            }
            insert.executeBatch();
        }
    }
}
