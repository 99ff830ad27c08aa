package dev.readshape.examples.shipments;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Creates shipments and carries them to delivery, one event to a transaction, on a thread of its own. One instance at a
 * time writes to a database, which a {@link Generator} has filled.
 */
public final class CarrierTraffic implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(CarrierTraffic.class.getName());
    private static final int SECONDS_PER_STEP = 5;

    private record Step(Parcel parcel, int seq) {}

    private final Connection connection;
    private final double eventsPerSecond;
    private final int sellers;
    private final long firstNumber;
    private final Queue<Step> underWay = new ArrayDeque<>();
    private final AtomicLong eventsWritten = new AtomicLong();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread = new Thread(this::run, "carrier-traffic");
    private long nextNumber;
    private volatile @Nullable SQLException failure;

    private CarrierTraffic(Connection connection, double eventsPerSecond) throws SQLException {
        this.connection = connection;
        this.eventsPerSecond = eventsPerSecond;
        String number = "CAST(substr(tracking_no, %d) AS bigint)".formatted(Shipments.TRACKING_PREFIX.length() + 1);
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(
                        "SELECT (SELECT max(id) FROM seller), (SELECT max(" + number + ") FROM shipment)")) {
            result.next();
            sellers = result.getInt(1);
            firstNumber = result.getLong(2) + 1;
        }
        connection.commit();
        nextNumber = firstNumber;
    }

    /** Returns once the first shipment is committed. */
    public static CarrierTraffic start(String jdbcUrl, double eventsPerSecond) throws SQLException {
        if (!Double.isFinite(eventsPerSecond) || eventsPerSecond <= 0) {
            throw new IllegalArgumentException("events per second must be above 0: " + eventsPerSecond);
        }
        Connection connection = Shipments.connect(jdbcUrl);
        try {
            CarrierTraffic traffic = new CarrierTraffic(connection, eventsPerSecond);
            traffic.writeEvent();
            traffic.thread.setDaemon(true);
            traffic.thread.start();
            return traffic;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** The first shipment created: one to watch, since it takes a step about every five seconds. */
    public String firstTrackingNo() {
        return Shipments.trackingNo(firstNumber);
    }

    public long eventsWritten() {
        return eventsWritten.get();
    }

    /** Stops after the current transaction, and throws the failure if one had ended the traffic before. */
    @Override
    public void close() throws SQLException {
        closed.countDown();
        try (connection) {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        SQLException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    private void run() {
        long startNanos = System.nanoTime();
        try {
            while (!closed.await(startNanos + nextDueNanos() - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                writeEvent();
            }
        } catch (SQLException e) {
            failure = e;
            LOG.log(System.Logger.Level.WARNING, "Carrier traffic has stopped: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private long nextDueNanos() {
        return (long) (eventsWritten.doubleValue() * 1e9 / eventsPerSecond);
    }

    private void writeEvent() throws SQLException {
        Instant now = Instant.now();
        Step step = underWay.size() < eventsPerSecond * SECONDS_PER_STEP ? createShipment(now) : underWay.remove();
        Table.EVENT.insert(
                connection, List.of(step.parcel().eventRow(step.seq(), now)).iterator());
        connection.commit();
        eventsWritten.incrementAndGet();
        if (step.seq() < Shipments.EVENTS_PER_SHIPMENT) {
            underWay.add(new Step(step.parcel(), step.seq() + 1));
        }
    }

    private Step createShipment(Instant now) throws SQLException {
        Parcel parcel = Parcel.of(firstNumber, nextNumber++, sellers);
        Table.SHIPMENT.insert(connection, List.of(parcel.shipmentRow(now)).iterator());
        return new Step(parcel, 1);
    }
}
