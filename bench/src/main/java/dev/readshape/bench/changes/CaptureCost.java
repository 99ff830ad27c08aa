package dev.readshape.bench.changes;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.examples.shipments.Generator;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.ReadshapeProcess;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** What {@code setup} costs the application's own writes: the same inserts and updates, with capture and without. */
public final class CaptureCost implements Comparison {
    private static final int ROWS_PER_TRANSACTION = 100;
    private static final String INSERT =
            "INSERT INTO event SELECT tracking_no, ?, 'in_transit', 'Hub', created_at FROM shipment WHERE tracking_no = ?";
    private static final String UPDATE = "UPDATE shipment SET weight_g = ? WHERE tracking_no = ?";

    @Override
    public String name() {
        return "capture";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int shipments = bench.scale(30_000);
        for (Database.Kind kind : Database.Kind.values()) {
            try (Database captured = generate(kind, shipments);
                    Database plain = generate(kind, shipments);
                    ReadshapeProcess readshape =
                            new ReadshapeProcess().model(Shipments.model()).source(captured)) {
                readshape.run("setup").orThrow();
                bench.contest(
                                Metric.rate("Inserts into " + kind, "rows/s"),
                                Metric.rate("Updates in " + kind, "rows/s"))
                        .readshape(trial(captured, shipments))
                        .peer("Without capture", trial(plain, shipments), 0.5, 0.5)
                        .run();
            }
        }
    }

    private static Database generate(Database.Kind kind, int shipments) throws SQLException {
        Database database = kind.create();
        new Generator(shipments, 1).fill(database.jdbcUrl());
        if (kind == Database.Kind.SQLITE) {
            database.execute("PRAGMA journal_mode = WAL");
        }
        return database;
    }

    private static Trial trial(Database database, int shipments) {
        AtomicInteger nextValue = new AtomicInteger(Shipments.EVENTS_PER_SHIPMENT + 1);
        return () -> {
            int value = nextValue.getAndIncrement();
            return List.of(
                    rowsPerSecond(database, INSERT, value, shipments),
                    rowsPerSecond(database, UPDATE, value, shipments));
        };
    }

    private static double rowsPerSecond(Database database, String sql, int value, int shipments) throws SQLException {
        try (Connection connection = database.connect();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            connection.setAutoCommit(false);
            Stopwatch stopwatch = Stopwatch.start();
            long written = 0;
            for (int number = 1; number <= shipments; number++) {
                statement.setInt(1, value);
                statement.setString(2, Shipments.trackingNo(number));
                statement.addBatch();
                if (number % ROWS_PER_TRANSACTION == 0 || number == shipments) {
                    written += IntStream.of(statement.executeBatch()).sum();
                    connection.commit();
                }
            }
            Trial.check(written == shipments, "only " + written + " rows were written");
            return shipments / stopwatch.seconds();
        }
    }
}
