package dev.readshape.postgres;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CRL;
import java.security.cert.CertStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Reads the authorities and the revocation lists that a connection's parameters name. */
final class RootCertificates {
    /** Where Debian, Red Hat, and Alpine and macOS keep the system's authorities. */
    private static final List<String> BUNDLES =
            List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem");

    private RootCertificates() {}

    static X509TrustManager trustManager(Properties properties) throws IOException, GeneralSecurityException {
        String root = properties.getProperty(TlsParameters.ROOT);
        Set<TrustAnchor> anchors = new HashSet<>();
        for (Certificate each : root.equals(TlsParameters.SYSTEM) ? system() : certificates(List.of(Path.of(root)))) {
            // Java would trust an authority past its dates.
            if (each instanceof X509Certificate authority && isCurrent(authority)) {
                anchors.add(new TrustAnchor(authority, null));
            }
        }
        if (anchors.isEmpty()) {
            throw new CertificateException("there is no root certificate that is valid today");
        }
        String file = properties.getProperty(TlsParameters.CRL);
        String folder = properties.getProperty(TlsParameters.CRL_FOLDER);
        List<CRL> revocations = new ArrayList<>();
        for (Path list : files(file, folder, "r\\d+")) {
            revocations.addAll(CertificateFactory.getInstance("X.509").generateCRLs(read(list)));
        }
        PKIXBuilderParameters parameters = new PKIXBuilderParameters(anchors, null);
        parameters.setRevocationEnabled(file != null || folder != null);
        parameters.addCertStore(CertStore.getInstance("Collection", new CollectionCertStoreParameters(revocations)));
        TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
        managers.init(new CertPathTrustManagerParameters(parameters));
        return (X509TrustManager) managers.getTrustManagers()[0];
    }

    /** OpenSSL's variables come first, and Java's own store stands in where the system has no bundle. */
    private static List<Certificate> system() throws IOException, GeneralSecurityException {
        String bundle = Stream.concat(Stream.ofNullable(System.getenv("SSL_CERT_FILE")), BUNDLES.stream())
                .filter(file -> new File(file).isFile())
                .findFirst()
                .orElse(null);
        List<Path> files = files(bundle, System.getenv("SSL_CERT_DIR"), "\\d+");
        if (!files.isEmpty()) {
            return certificates(files);
        }
        TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
        managers.init((KeyStore) null);
        return List.of(((X509TrustManager) managers.getTrustManagers()[0]).getAcceptedIssuers());
    }

    /** Of the folders' files, only those count that {@code openssl rehash} has named. */
    private static List<Path> files(@Nullable String file, @Nullable String folders, String suffix) {
        Stream<File> hashed = Stream.ofNullable(folders)
                .flatMap(some -> Stream.of(some.split(File.pathSeparator, -1)))
                .flatMap(folder -> Stream.ofNullable(new File(folder).listFiles()))
                .flatMap(Stream::of)
                .filter(each -> each.isFile() && each.getName().matches("\\p{XDigit}{8}\\." + suffix));
        return Stream.concat(Stream.ofNullable(file).map(Path::of), hashed.map(File::toPath))
                .toList();
    }

    private static List<Certificate> certificates(List<Path> files) throws IOException, CertificateException {
        List<Certificate> certificates = new ArrayList<>();
        for (Path file : files) {
            certificates.addAll(CertificateFactory.getInstance("X.509").generateCertificates(read(file)));
        }
        return certificates;
    }

    private static InputStream read(Path file) throws IOException {
        return new ByteArrayInputStream(Files.readAllBytes(file));
    }

    private static boolean isCurrent(X509Certificate certificate) {
        try {
            certificate.checkValidity();
            return true;
        } catch (CertificateException e) {
            return false;
        }
    }
}
