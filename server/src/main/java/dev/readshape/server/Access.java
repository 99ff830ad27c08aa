package dev.readshape.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.tenant.SignedTokens;
import dev.readshape.server.tenant.Tenant;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Who may use the server: whoever has its token or a signed one, or where it takes neither, whoever is on this machine. */
public final class Access {
    private static final String ANY_ORIGIN = "*";
    private static final Pattern ORIGIN = Pattern.compile("[a-z][a-z\\d+.-]*://([a-z\\d_.-]+|\\[[\\da-f:.]+])(:\\d+)?");

    private final byte @Nullable [] token;
    private final @Nullable SignedTokens signedTokens;
    private final Set<String> origins;

    public Access(@Nullable String token) {
        this(token, List.of());
    }

    public Access(@Nullable String token, List<String> origins) {
        this(token, null, origins);
    }

    /** An empty token is none. Web pages from the origins may call the server too; {@code *} stands for all. */
    public Access(@Nullable String token, @Nullable SignedTokens signedTokens, List<String> origins) {
        this.signedTokens = signedTokens;
        this.token = token == null || token.isBlank() ? null : token.strip().getBytes(UTF_8);
        this.origins = origins.stream().map(Access::normalOrigin).collect(Collectors.toUnmodifiableSet());
        if (!needsToken() && this.origins.contains(ANY_ORIGIN)) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "with no token, allowing every origin would let any web page read every document",
                    "name the origins, or set READSHAPE_TOKEN");
        }
    }

    public boolean needsToken() {
        return token != null || signedTokens != null;
    }

    /** Returns null for whoever may use everything, and throws an {@link ErrorCode#UNAUTHORIZED} for a wrong token. */
    public @Nullable Tenant identify(byte[] offered) {
        // It takes the same time wherever the first difference is.
        if (!needsToken() || MessageDigest.isEqual(offered, token)) {
            return null;
        }
        if (signedTokens == null) {
            throw new ReadshapeException(
                    ErrorCode.UNAUTHORIZED, "the token is wrong", "give the value of READSHAPE_TOKEN");
        }
        return signedTokens.verify(new String(offered, UTF_8));
    }

    public boolean allowsAnyOtherOrigin() {
        return !origins.isEmpty();
    }

    /** Whether pages from this origin have been let in. If so, it is safe to repeat in a header. */
    public boolean allowsOrigin(String origin) {
        return origins.contains(origins.contains(ANY_ORIGIN) ? ANY_ORIGIN : origin)
                && ORIGIN.matcher(origin).matches();
    }

    /** Refuses an address that others can reach, unless there is a token. */
    public void checkListening(Address address) {
        if (!needsToken() && !address.resolve().getAddress().isLoopbackAddress()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "listening on %s would let anyone who can reach it read every document".formatted(address),
                    "set READSHAPE_TOKEN to a long random secret, or listen on 127.0.0.1");
        }
    }

    /** As a browser sends it: in lower case, with no slash at the end and no default port. */
    private static String normalOrigin(String given) {
        String origin = given.strip()
                .toLowerCase(Locale.ROOT)
                .replaceFirst("/$", "")
                .replaceFirst("^(?:(http://.*):80|(https://.*):443)$", "$1$2");
        if (!origin.equals(ANY_ORIGIN) && !ORIGIN.matcher(origin).matches()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    given + " is not an origin",
                    "write a scheme and a host, such as https://shop.example or http://localhost:3000");
        }
        return origin;
    }
}
