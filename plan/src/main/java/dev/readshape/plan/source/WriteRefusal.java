package dev.readshape.plan.source;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The database's reason for not taking a write. Other writes may well succeed. */
public final class WriteRefusal extends RuntimeException {
    /** What stood in the way. */
    public enum Reason {
        DUPLICATE,
        FOREIGN_KEY,
        /** A type, a constraint or a trigger. */
        VALUE,
        /** Another transaction, so that the same write may work later. */
        LOCKED
    }

    private final Reason reason;

    public WriteRefusal(Reason reason, String message, @Nullable SQLException cause) {
        super(message, cause, true, false);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
