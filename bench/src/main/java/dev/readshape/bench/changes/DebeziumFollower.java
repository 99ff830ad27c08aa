package dev.readshape.bench.changes;

import dev.readshape.bench.harness.Trial;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;

/** Debezium capturing events. One is visible as soon as it reaches the handler, with no trip to a client counted. */
final class DebeziumFollower implements Follower, AutoCloseable {
    static final String NAME = "Debezium, capture alone";

    private static final int PATIENCE_MILLIS = 60_000;

    private final Events events;
    private final Child process;
    private final DataInputStream receipts;
    private Receipt latest = new Receipt(0, 0, "");

    DebeziumFollower(Events events, int pollMillis) throws IOException {
        this.events = events;
        Database database = events.parcels().database();
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Child started = Child.start(new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:+UseParallelGC",
                    "-XX:+UseTransparentHugePages",
                    "-XX:+AlwaysPreTouch",
                    "-Xms2g",
                    "-Xmx2g",
                    "-cp",
                    System.getProperty("java.class.path"),
                    DebeziumMain.class.getName(),
                    database.url(),
                    Integer.toString(pollMillis),
                    Integer.toString(listener.getLocalPort())));
            process = started;
            process.await("Debezium is streaming", () -> started.stderr().contains("Processing messages"));
            Socket socket = listener.accept();
            socket.setSoTimeout(PATIENCE_MILLIS);
            receipts = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        }
    }

    @Override
    public Events events() {
        return events;
    }

    @Override
    public Child process() {
        return process;
    }

    @Override
    public long awaitVisible(long number) throws IOException {
        while (latest.rows() <= number) {
            latest = Receipt.read(receipts);
        }
        return latest.nanos();
    }

    @Override
    public long catchUp() throws IOException {
        return awaitVisible(events.written() - 1);
    }

    @Override
    public void check() {
        Trial.check(
                latest.rows() == events.written() && latest.lastChange().contains(Events.mark(events.written() - 1)),
                events.written() + " events were written, and Debezium reports " + latest);
    }

    @Override
    public void close() throws IOException {
        process.close();
        receipts.close();
    }
}
