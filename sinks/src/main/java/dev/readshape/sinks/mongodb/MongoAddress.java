package dev.readshape.sinks.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.ReadPreference;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.readshape.sinks.Trust;
import java.net.URLDecoder;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection string that names a database. It adds {@code tlsCAFile}, which the Java driver lacks. */
final class MongoAddress {
    private static final String HINT =
            "write mongodb://user:password@host:27017/database, with any %, @, : or / in the password percent-encoded";
    private static final Pattern CERTIFICATES = Pattern.compile("(?i)(?<=[?&])tlsCAFile=([^&]*)");

    private final ConnectionString url;
    private final String database;
    private final @Nullable Trust trust;

    MongoAddress(String text) {
        Matcher certificates = CERTIFICATES.matcher(text.strip());
        trust = certificates.find() ? new Trust(URLDecoder.decode(certificates.group(1), UTF_8)) : null;
        try {
            url = new ConnectionString(certificates.replaceFirst("tls=true"));
        } catch (IllegalArgumentException e) {
            // Its message may quote the password.
            throw new IllegalArgumentException(HINT);
        }
        database = Optional.ofNullable(url.getDatabase()).orElseThrow(() -> new IllegalArgumentException(HINT));
    }

    String database() {
        return database;
    }

    /** A client that reads from the primary, and whose writes survive a failover. The server sees its name. */
    MongoClient connect(String name) {
        MongoClientSettings.Builder settings = MongoClientSettings.builder()
                .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(10, TimeUnit.SECONDS))
                .applyToSocketSettings(socket -> socket.readTimeout(60, TimeUnit.SECONDS))
                .applyConnectionString(url)
                .applicationName(name)
                .readPreference(ReadPreference.primary())
                .writeConcern(WriteConcern.MAJORITY)
                // The driver's own retry would leave the first attempt free to land later.
                .retryWrites(false);
        Optional.ofNullable(trust).ifPresent(own -> settings.applyToSslSettings(tls -> tls.context(own.context())));
        return MongoClients.create(settings.build());
    }

    @Override
    public String toString() {
        return "mongodb://" + String.join(",", url.getHosts()) + "/" + database;
    }
}
