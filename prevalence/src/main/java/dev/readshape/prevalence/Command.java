package dev.readshape.prevalence;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The only way in which state changes. Replay must give the same state, so a command uses nothing but its own fields,
 * the state and {@code now}.
 *
 * @param <S> the state
 * @param <R> the result, which leaves the lock and so must share nothing mutable with the state
 */
public interface Command<S, R extends @Nullable Object> {
    /** Refuses the command by throwing, which costs nothing. Must not change the state. Not called on replay. */
    default void validate(S state, Instant now) {}

    /** Changes the state. If it throws, the command is not journalled and the state is rebuilt from disk without it. */
    R apply(S state, Instant now);
}
