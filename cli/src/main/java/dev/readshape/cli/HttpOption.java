package dev.readshape.cli;

import dev.readshape.server.Address;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --http}, and the token that goes with it. The token is never a flag, which other users could see. */
final class HttpOption {
    @Option(names = "--http", paramLabel = "ADDR", description = "The server's HTTP address (default: 127.0.0.1:7470).")
    private String address = "127.0.0.1:7470";

    Address address() {
        return Address.parse(address);
    }

    @Nullable
    String token() {
        return System.getenv("READSHAPE_TOKEN");
    }
}
