package dev.readshape.sinks;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The certificate authorities of a PEM file, in the forms that client libraries take. */
public final class Trust {
    private final KeyStore store;
    private final SSLContext context;

    /** Throws {@link IllegalArgumentException} where the file is unreadable, or holds no certificate. */
    public Trust(String pemFile) {
        try (InputStream pem = Files.newInputStream(Path.of(pemFile))) {
            store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("authority" + store.size(), certificate);
            }
            if (store.size() == 0) {
                throw new IOException("it is empty");
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(store);
            context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalArgumentException("name a readable PEM file of certificates in place of " + pemFile, e);
        }
    }

    public SSLContext context() {
        return context;
    }

    /** A key store of the default type, as a file would hold it. */
    public InputStream asFile(char[] password) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            store.store(bytes, password);
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }
}
