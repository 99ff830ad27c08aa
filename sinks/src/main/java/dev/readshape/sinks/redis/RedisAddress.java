package dev.readshape.sinks.redis;

import static java.util.stream.Collectors.joining;

import dev.readshape.sinks.StoreAddress;
import dev.readshape.sinks.Trust;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.SslOptions;

/** The servers to ask first, and how to talk to them and to the rest of their cluster. */
record RedisAddress(List<HostAndPort> seeds, JedisClientConfig config) {
    private static final String HINT = "write redis://user:password@host:6379/0, or rediss://…?cacert=ca.pem for TLS";
    private static final String CERTIFICATES = "cacert";
    private static final int TIMEOUT_MILLIS = 5_000;

    static RedisAddress parse(String text) {
        StoreAddress address = StoreAddress.parse(text, HINT);
        boolean tls = address.scheme().equals("rediss");
        if (!(tls || address.scheme().equals("redis"))
                || !address.path().matches("\\d{0,5}")
                || !address.options().keySet().stream().allMatch(name -> tls && name.equals(CERTIFICATES))) {
            throw new IllegalArgumentException(HINT);
        }
        DefaultJedisClientConfig.Builder config = DefaultJedisClientConfig.builder()
                .resp2()
                .timeoutMillis(TIMEOUT_MILLIS)
                .database(Integer.parseInt("0" + address.path()));
        if (!address.user().isEmpty()) {
            config.user(address.user());
        }
        if (!(address.user() + address.password()).isEmpty()) {
            config.password(address.password());
        }
        if (tls) {
            config.sslOptions(sslOptions(address.options().get(CERTIFICATES)));
        }
        return new RedisAddress(
                address.hosts().stream()
                        .map(host -> HostAndPort.from(host.matches(".*:\\d+") ? host : host + ":6379"))
                        .toList(),
                config.build());
    }

    @Override
    public String toString() {
        return seeds.stream().map(HostAndPort::toString).collect(joining(",", "redis://", "/" + config.getDatabase()));
    }

    private static SslOptions sslOptions(@Nullable String pemFile) {
        SslOptions.Builder options = SslOptions.builder();
        if (pemFile != null) {
            Trust trust = new Trust(pemFile);
            char[] noSecret = "certificates".toCharArray();
            options.truststore(() -> trust.asFile(noSecret), noSecret);
        }
        return options.build();
    }
}
