package dev.readshape.bench.changes;

import dev.readshape.bench.parcels.Parcels;
import dev.readshape.examples.shipments.Shipments;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Appends carrier events, numbered from 0. They are scattered over all shipments, and each becomes its shipment's
 * newest, so each changes a document.
 */
final class Events implements AutoCloseable {
    /** A prime above any number of shipments, so that its multiples visit each shipment in turn. */
    private static final long STRIDE = 2_147_483_647;

    private static final String LOCATION_PREFIX = "Conveyor scanner ";

    private final Parcels parcels;
    private final Connection connection;
    private final PreparedStatement insertOne;
    private long written;

    Events(Parcels parcels) throws SQLException {
        this.parcels = parcels;
        connection = parcels.database().connect();
        insertOne = connection.prepareStatement(insertFrom("(SELECT ?::bigint)"));
    }

    /** The location of an event as JSON, which no other event has. */
    static String mark(long number) {
        return '"' + LOCATION_PREFIX + number + '"';
    }

    Parcels parcels() {
        return parcels;
    }

    long written() {
        return written;
    }

    String trackingNo(long number) {
        return Shipments.trackingNo(number * STRIDE % parcels.shipments() + 1);
    }

    /** Commits one event durably, and returns its number. */
    long writeOne() throws SQLException {
        insertOne.setLong(1, written);
        insertOne.executeUpdate();
        return written++;
    }

    /** Commits many transactions from inside the server, and returns once all of them are in the flushed log. */
    void writeMany(int transactions, int rowsEach) throws SQLException {
        String first = written + "::bigint + t * " + rowsEach;
        String numbers = "generate_series(" + first + ", " + first + " + " + (rowsEach - 1) + ")";
        String loop = """
                DO $$ BEGIN
                    FOR t IN 0..%1$d LOOP
                        %2$s;
                        IF t < %1$d THEN SET LOCAL synchronous_commit = off; END IF;
                        COMMIT;
                    END LOOP;
                END $$""".formatted(transactions - 1, insertFrom(numbers));
        try (Statement statement = connection.createStatement()) {
            statement.execute(loop);
        }
        written += (long) transactions * rowsEach;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private String insertFrom(String numbers) {
        return """
                INSERT INTO event (tracking_no, seq, state, location, at)
                SELECT '%1$s' || (n * %2$d %% %3$d + 1), %4$d + n / %3$d, 'in_transit', '%5$s' || n, now()
                FROM %6$s AS numbers (n)""".formatted(
                        Shipments.TRACKING_PREFIX,
                        STRIDE,
                        parcels.shipments(),
                        Shipments.EVENTS_PER_SHIPMENT + 1,
                        LOCATION_PREFIX,
                        numbers);
    }
}
