package dev.readshape.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.JsonBodies;
import dev.readshape.server.http.Exchange;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;

/** Calls a running server. */
record ServerClient(HttpOption http) {
    private static final int CONNECT_TIMEOUT_MILLIS = 5000;

    /** It waits for the answer as long as {@code patience} says, where zero is no limit. */
    <T> T call(String method, String path, Duration patience, Class<T> answer) {
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    URI.create((http.isEncrypted() ? "https://" : "http://") + http.address() + path)
                            .toURL()
                            .openConnection(Proxy.NO_PROXY);
            Path certificate = http.certificate();
            if (certificate != null) {
                trustOnly(certificate, (HttpsURLConnection) connection);
            }
            connection.setRequestMethod(method);
            connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
            connection.setReadTimeout((int) patience.toMillis());
            Optional.ofNullable(http.token())
                    .ifPresent(token -> connection.setRequestProperty("Authorization", "Bearer " + token.strip()));
            boolean succeeded = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream in = succeeded ? connection.getInputStream() : connection.getErrorStream()) {
                String body = in == null ? "" : new String(in.readAllBytes(), UTF_8);
                if (succeeded) {
                    return JsonBodies.read(answer, body);
                }
                Exchange.Failure failure = JsonBodies.read(Exchange.Failure.class, body);
                boolean wrongModel = failure.code().equals(ErrorCode.INVALID_MODEL.id());
                throw new ReadshapeException(
                        wrongModel ? ErrorCode.INVALID_MODEL : ErrorCode.SOURCE_UNAVAILABLE,
                        failure.message(),
                        failure.hint());
            }
        } catch (IOException e) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "no Readshape server answers at %s: %s".formatted(http.address(), e.getMessage()),
                    "start one with `readshape serve`, or give its address with --http and any certificate with --tls-cert",
                    e);
        }
    }

    /** A server that shows this very certificate is the right one under any name, such as 127.0.0.1. */
    private static void trustOnly(Path file, HttpsURLConnection connection) {
        try (InputStream pem = Files.newInputStream(file)) {
            Certificate certificate = CertificateFactory.getInstance("X.509").generateCertificate(pem);
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            trusted.setCertificateEntry("server", certificate);
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            connection.setSSLSocketFactory(context.getSocketFactory());
            connection.setHostnameVerifier((host, session) -> shows(session, certificate));
        } catch (IOException | GeneralSecurityException e) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "cannot read a certificate from " + file,
                    "give the server's certificate, in PEM",
                    e);
        }
    }

    private static boolean shows(SSLSession session, Certificate certificate) {
        try {
            return session.getPeerCertificates()[0].equals(certificate);
        } catch (SSLPeerUnverifiedException e) {
            return false;
        }
    }
}
