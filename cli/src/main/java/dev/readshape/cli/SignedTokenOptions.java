package dev.readshape.cli;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.tenant.SignedTokens;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which signed tokens a server takes. The shared secret is never a flag, which other users could see. */
final class SignedTokenOptions {
    @Option(
            names = "--jwks",
            paramLabel = "FILE_OR_URL",
            description = "Take tokens that are signed by one of these keys.")
    private @Nullable String jwks;

    @Option(names = "--jwt-audience", paramLabel = "NAME", description = "What a signed token's `aud` must hold.")
    private @Nullable String audience;

    @Option(names = "--jwt-issuer", paramLabel = "NAME", description = "What a signed token's `iss` must be.")
    private @Nullable String issuer;

    /** Empty where the server takes none. */
    Optional<SignedTokens> open() {
        String secret = System.getenv().getOrDefault("READSHAPE_JWT_SECRET", "").strip();
        if (jwks != null || !secret.isEmpty()) {
            return Optional.of(new SignedTokens(
                    new SignedTokens.Options(secret.isEmpty() ? null : secret, jwks, audience, issuer)));
        }
        if (audience != null || issuer != null) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "there is no key to verify a signed token with",
                    "add --jwks, or set READSHAPE_JWT_SECRET");
        }
        return Optional.empty();
    }
}
