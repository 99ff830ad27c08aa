package dev.readshape.bench.parcels;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.bench.harness.Trial;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.RedisServer;
import dev.readshape.testkit.TempFolder;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The tracking documents as Redis strings of compact JSON, ready to be loaded any number of times. */
public final class RedisCopy implements AutoCloseable {
    private static final String KEY_PREFIX = "tracking:";
    private static final int FETCH_ROWS = 10_000;

    private final TempFolder folder = new TempFolder("resp");
    private final Path commands = folder.resolve("commands");
    private final Parcels parcels;

    public RedisCopy(Parcels parcels) throws SQLException, IOException {
        this.parcels = parcels;
        try (Connection connection = parcels.database().connect();
                Statement statement = connection.createStatement();
                Writer out = Files.newBufferedWriter(commands)) {
            // The driver streams rows only inside a transaction.
            connection.setAutoCommit(false);
            statement.setFetchSize(FETCH_ROWS);
            try (ResultSet rows = statement.executeQuery(Parcels.DOCUMENTS)) {
                while (rows.next()) {
                    out.write("*3\r\n" + bulk("SET") + bulk(KEY_PREFIX + rows.getString(1)) + bulk(rows.getString(2)));
                }
            }
        }
    }

    public static String served(RedisServer redis, String trackingNo) {
        return redis.call("GET", KEY_PREFIX + trackingNo);
    }

    public void loadInto(RedisServer redis) {
        Child.run(redis.cli("--pipe").redirectInput(commands.toFile())).orThrow();
    }

    public void check(RedisServer redis) {
        String keys = redis.call("DBSIZE");
        Trial.check(Long.parseLong(keys) == parcels.shipments(), "Redis holds " + keys + " keys");
        parcels.checkSample(trackingNo -> served(redis, trackingNo));
    }

    @Override
    public void close() {
        folder.close();
    }

    private static String bulk(String text) {
        return "$" + text.getBytes(UTF_8).length + "\r\n" + text + "\r\n";
    }
}
