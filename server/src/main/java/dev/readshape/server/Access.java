package dev.readshape.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Who may use the server: whoever has the token, or with no token, whoever is on this machine. */
public final class Access {
    private final byte @Nullable [] token;

    /** An empty token is none. */
    public Access(@Nullable String token) {
        this.token = token == null || token.isBlank() ? null : token.strip().getBytes(UTF_8);
    }

    public boolean needsToken() {
        return token != null;
    }

    /** Takes the same time wherever the first difference is. */
    public boolean accepts(byte[] offered) {
        return token == null || MessageDigest.isEqual(offered, token);
    }

    /** Refuses an address that others can reach, unless there is a token. */
    public void checkListening(Address address) {
        if (token == null && !address.resolve().getAddress().isLoopbackAddress()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "listening on %s would let anyone who can reach it read every document".formatted(address),
                    "set READSHAPE_TOKEN to a long random secret, or listen on 127.0.0.1");
        }
    }
}
