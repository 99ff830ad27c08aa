package dev.readshape.postgres;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Source;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.PGStream;
import org.postgresql.ssl.NonValidatingFactory;

/** A source as a proxy needs it: where its clients' own sessions go, and who else stands before it. Any thread. */
public final class ProxiedSource implements AutoCloseable {
    private static final String APPLICATION = "readshape proxy";
    private static final String OTHERS = """
            SELECT count(*) FROM pg_stat_get_activity(NULL) a JOIN pg_database d ON d.oid = datid
            WHERE application_name = '%s' AND datname = current_database() AND pid <> pg_backend_pid()""".formatted(APPLICATION);

    private final PostgresSource source;
    private final Properties properties;
    private final @Nullable SSLContext tls;

    /** Other proxies know of this one by it. */
    private @Nullable Connection presence;

    private volatile @Nullable InetSocketAddress server;
    private volatile boolean isEncrypted;

    /** Throws unless the source is PostgreSQL. */
    public ProxiedSource(Source any) {
        if (!(any instanceof PostgresSource postgres)) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "only PostgreSQL can have a proxy",
                    "leave out --proxy, and declare queries in the model");
        }
        source = postgres;
        properties = source.url().properties();
        tls = mode().equals("disable") ? null : tlsContext(properties);
        server = source.url().onlyServer().orElse(null);
        try {
            countOtherProxies();
        } catch (ReadshapeException e) {
            // The engine reports a source that is down, and a later call finds it.
        }
    }

    /** The host and the port that Readshape itself last reached. Empty until it has found the primary among several. */
    public Optional<InetSocketAddress> server() {
        return Optional.ofNullable(server);
    }

    /** Whether a session is to ask for TLS. */
    public boolean asksForTls() {
        return tls != null && (isEncrypted || !mode().equals("allow"));
    }

    /** Whether it is to end if it gets none. */
    public boolean needsTls() {
        return List.of("require", "verify-ca", "verify-full").contains(mode());
    }

    /** It checks the server as the source's URL says, and never shows Readshape's own certificate. */
    public SSLEngine newTlsEngine(InetSocketAddress peer) {
        SSLEngine engine = requireNonNull(tls).createSSLEngine(peer.getHostString(), peer.getPort());
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setProtocols(TlsParameters.allowed(parameters.getProtocols(), properties));
        parameters.setEndpointIdentificationAlgorithm(mode().equals("verify-full") ? "HTTPS" : null);
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** Reads the catalog afresh. */
    public ProxiedCatalog catalog() {
        return ProxiedCatalog.read(source);
    }

    /** It blocks. */
    public synchronized int countOtherProxies() {
        try {
            Connection connection = presence == null ? connect() : presence;
            return Jdbc.one(connection, OTHERS, row -> row.getInt(1));
        } catch (SQLException e) {
            close();
            throw source.translate(e);
        }
    }

    @Override
    public synchronized void close() {
        Connection open = presence;
        presence = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (SQLException e) {
            throw source.translate(e);
        }
    }

    private Connection connect() throws SQLException {
        Properties named = source.url().properties();
        named.setProperty("ApplicationName", APPLICATION);
        named.setProperty("socketTimeout", Long.toString(ControlConnection.PATIENCE.toSeconds()));
        Connection connection = source.url().connect(named);
        presence = connection;
        PGStream stream = DriverInternals.stream(connection);
        server = InetSocketAddress.createUnresolved(
                stream.getHostSpec().getHost(), stream.getHostSpec().getPort());
        isEncrypted = stream.getSocket() instanceof SSLSocket;
        return connection;
    }

    private String mode() {
        return properties.getProperty(TlsParameters.MODE);
    }

    private static SSLContext tlsContext(Properties properties) {
        String factory = properties.getProperty("sslfactory", VerifyingSocketFactory.class.getName());
        if (!factory.equals(VerifyingSocketFactory.class.getName())
                && !factory.equals(NonValidatingFactory.class.getName())) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the proxy cannot use the source's sslfactory",
                    "name the authority with sslrootcert instead");
        }
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            TrustManager trust = properties.containsKey(TlsParameters.ROOT)
                    ? RootCertificates.trustManager(properties)
                    : new NonValidatingFactory.NonValidatingTM();
            context.init(new KeyManager[0], new TrustManager[] {trust}, null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_MODEL,
                    "sslrootcert or sslcrl cannot be used: " + e.getMessage(),
                    "give files in PEM",
                    e);
        }
    }
}
