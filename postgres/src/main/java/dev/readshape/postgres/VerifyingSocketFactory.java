package dev.readshape.postgres;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Properties;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import org.postgresql.ssl.LibPQFactory;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;

/**
 * The driver's TLS sockets, with libpq's rule that a root certificate is used in every mode. The driver makes one for
 * each attempt to connect, and checks the host's name itself.
 */
public final class VerifyingSocketFactory extends LibPQFactory {
    private final Properties properties;
    private @Nullable CertificateException distrust;

    public VerifyingSocketFactory(Properties properties) throws PSQLException {
        super(forKeysAlone(properties));
        this.properties = properties;
    }

    @Override
    public Socket createSocket(Socket plain, String host, int port, boolean autoClose) throws IOException {
        try {
            if (properties.getProperty(TlsParameters.ROOT) != null) {
                SSLContext context = SSLContext.getInstance("TLS");
                context.init(
                        new KeyManager[] {DriverInternals.keyManager(this)},
                        new TrustManager[] {new Verifier(RootCertificates.trustManager(properties))},
                        null);
                factory = context.getSocketFactory();
            }
        } catch (GeneralSecurityException e) {
            throw new IOException("sslrootcert or sslcrl cannot be used: " + e.getMessage(), e);
        }
        SSLSocket socket = (SSLSocket) super.createSocket(plain, host, port, autoClose);
        socket.setEnabledProtocols(TlsParameters.allowed(socket.getEnabledProtocols(), properties));
        return socket;
    }

    /** Called after the handshake. This state makes the driver try {@code prefer} again without TLS, as libpq does. */
    @Override
    public void throwKeyManagerException() throws PSQLException {
        if (distrust != null) {
            throw new PSQLException(
                    "SSL error: " + distrust.getMessage(), PSQLState.INVALID_AUTHORIZATION_SPECIFICATION);
        }
        super.throwKeyManagerException();
    }

    private static Properties forKeysAlone(Properties properties) {
        Properties unverified = new Properties(properties);
        unverified.setProperty(TlsParameters.MODE, "require");
        return unverified;
    }

    private final class Verifier implements X509TrustManager {
        private final X509TrustManager roots;

        Verifier(X509TrustManager roots) {
            this.roots = roots;
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            try {
                roots.checkServerTrusted(chain, authType);
            } catch (CertificateException e) {
                distrust = new CertificateException(
                        "the server's certificate does not pass the check against sslrootcert: "
                                + requireNonNullElse(e.getCause(), e).getMessage(),
                        e);
                if (!properties.getProperty(TlsParameters.MODE).equals("prefer")) {
                    throw distrust;
                }
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            roots.checkClientTrusted(chain, authType);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return roots.getAcceptedIssuers();
        }
    }
}
