package dev.readshape.testkit;

import java.nio.file.Files;
import java.nio.file.Path;

/** A new self-signed certificate for the loopback address, in PEM files. */
public final class Certificate implements AutoCloseable {
    private final TempFolder folder = new TempFolder("certificate");

    public Certificate() {
        String command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=testkit -keyout key.pem"
                + " -out certificate.pem -addext subjectAltName=IP:" + Loopback.HOST;
        Child.run(new ProcessBuilder(command.split(" ", -1))
                        .directory(folder.path().toFile()))
                .orThrow();
        folder.write("both.pem", Unchecked.get(() -> Files.readString(keyFile()) + Files.readString(file())));
        PostgresPrograms.handOver(folder.path());
        PostgresPrograms.handOver(keyFile());
    }

    public Path file() {
        return folder.resolve("certificate.pem");
    }

    public Path keyFile() {
        return folder.resolve("key.pem");
    }

    public Path keyAndCertificateFile() {
        return folder.resolve("both.pem");
    }

    @Override
    public void close() {
        folder.close();
    }
}
