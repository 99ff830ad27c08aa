package dev.readshape.engine;

import org.jspecify.annotations.Nullable;

/**
 * Whether an engine should be sent requests. A migration breaks a shape on every server at once, so one broken shape
 * does not make a server unready while another can answer.
 *
 * @param cause why not: {@link #LOADING}, or the kind of a {@link Status.Problem}; null where it is ready
 */
public record Readiness(@Nullable String cause, int brokenShapes) {
    public static final String LOADING = "loading";

    public boolean isReady() {
        return cause == null;
    }
}
