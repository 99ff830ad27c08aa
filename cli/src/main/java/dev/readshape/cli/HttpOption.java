package dev.readshape.cli;

import dev.readshape.server.Address;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --http}, and the certificate and token that go with it. The token is never a flag, which other users could see. */
final class HttpOption {
    @Option(names = "--http", paramLabel = "ADDR", description = "The server's HTTP address (default: 127.0.0.1:7470).")
    private String address = "127.0.0.1:7470";

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "The server's certificate, in PEM. It turns TLS on.")
    private @Nullable Path certificate;

    @Nullable
    Path certificate() {
        return certificate;
    }

    boolean isEncrypted() {
        return certificate != null || address.strip().startsWith("https://");
    }

    Address address() {
        return Address.parse(address);
    }

    @Nullable
    String token() {
        return System.getenv("READSHAPE_TOKEN");
    }
}
