package dev.readshape.server.tenant;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The holder of a signed token that has been verified. */
public final class Tenant {
    private static final Duration LONGEST_WAIT = Duration.ofDays(1);

    private final Map<String, Object> claims;
    private final Instant expiry;

    Tenant(Map<String, Object> claims, Instant expiry) {
        this.claims = claims;
        this.expiry = expiry;
    }

    /** The same whether or not there is such a shape or path. */
    public static ReadshapeException forbidden() {
        return new ReadshapeException(
                ErrorCode.FORBIDDEN, "this token may not read that", "read a shape that has `access` in the model");
    }

    /** A failure of the server's own may name its source, its SQL or another tenant's value. */
    public static ReadshapeException redacted(ReadshapeException failure) {
        return switch (failure.code()) {
            case INVALID_ARGUMENT, UNAUTHORIZED, FORBIDDEN, NOT_FOUND, METHOD_NOT_ALLOWED, CONFLICT, TOO_LARGE ->
                failure;
            default ->
                new ReadshapeException(
                        failure.code(),
                        "the server cannot answer this now",
                        "try again; with READSHAPE_TOKEN, the same call gives the cause",
                        failure);
        };
    }

    /** How long the token lasts, as far as any wait needs to know. */
    public Duration timeLeft() {
        Duration left = Duration.between(Instant.now(), expiry);
        return left.compareTo(LONGEST_WAIT) > 0 ? LONGEST_WAIT : left;
    }

    public void requireUnexpired() {
        if (!Instant.now().isBefore(expiry)) {
            throw new ReadshapeException(
                    ErrorCode.UNAUTHORIZED, "the token has expired", "get a new one, and send that");
        }
    }

    /** Empty unless it is text, a whole number or a truth value. Dots lead into objects, where no claim has them in its name. */
    Optional<String> claim(String name) {
        Object value = claims.get(name);
        if (value == null) {
            value = claims;
            for (String step : name.split("\\.", -1)) {
                value = value instanceof Map<?, ?> members ? members.get(step) : null;
            }
        }
        return value instanceof String || value instanceof Long || value instanceof Boolean
                ? Optional.of(value.toString())
                : Optional.empty();
    }
}
