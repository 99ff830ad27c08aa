package dev.readshape.bench.changes;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import io.debezium.engine.format.Json;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Properties;

/** Embedded Debezium in a JVM of its own. It turns each event into JSON, counts it, and does nothing else with it. */
final class DebeziumMain implements DebeziumEngine.ChangeConsumer<ChangeEvent<String, String>> {
    private final DataOutputStream receipts;
    private long rows;

    private DebeziumMain(DataOutputStream receipts) {
        this.receipts = receipts;
    }

    /** Takes the database's URL, the poll interval in milliseconds, and the loopback port that wants receipts. */
    public static void main(String[] args) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[2]))) {
            socket.setTcpNoDelay(true);
            DebeziumEngine.create(Json.class)
                    .using(settings(URI.create(args[0]), args[1]))
                    .notifying(
                            new DebeziumMain(new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()))))
                    .build()
                    .run();
        }
        // The engine returns only when it has failed, and it has logged why.
        System.exit(1);
    }

    @Override
    public void handleBatch(
            List<ChangeEvent<String, String>> changes, RecordCommitter<ChangeEvent<String, String>> committer)
            throws InterruptedException {
        long nowNanos = System.nanoTime();
        if (!changes.isEmpty()) {
            ChangeEvent<String, String> last = changes.get(changes.size() - 1);
            rows += changes.size();
            try {
                new Receipt(rows, nowNanos, last.value()).write(receipts);
                receipts.flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            // The last position covers the batch, and marking every record would slow Debezium down.
            committer.markProcessed(last);
        }
        committer.markBatchFinished();
    }

    private static Properties settings(URI database, String pollMillis) {
        Properties settings = new Properties();
        settings.setProperty("name", "bench");
        settings.setProperty("topic.prefix", "bench");
        settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        settings.setProperty("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
        settings.setProperty("database.hostname", database.getHost());
        settings.setProperty("database.port", Integer.toString(database.getPort()));
        settings.setProperty("database.user", database.getUserInfo());
        settings.setProperty("database.dbname", database.getPath().substring(1));
        settings.setProperty("plugin.name", "pgoutput");
        settings.setProperty("publication.autocreate.mode", "filtered");
        settings.setProperty("table.include.list", "public.event");
        settings.setProperty("snapshot.mode", "no_data");

        settings.setProperty("max.batch.size", "8192");
        settings.setProperty("max.queue.size", "32768");
        settings.setProperty("poll.interval.ms", pollMillis);
        settings.setProperty("converter.schemas.enable", "false");
        settings.setProperty("extended.headers.enabled", "false");
        return settings;
    }
}
