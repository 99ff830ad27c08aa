package dev.readshape.proxy.adopt;

import dev.readshape.proxy.text.ScannedStatement;
import dev.readshape.proxy.wire.Bind;
import dev.readshape.proxy.wire.RowDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The source has run a statement for a session with this context. So such sessions may run it, and get these columns. */
public final class Permit {
    /** The values of one call. The Bind is null for a statement that came as text. */
    public record Call(ScannedStatement statement, @Nullable Bind bind) {}

    final TrackedStatement statement;
    final SessionContext context;
    volatile @Nullable MemoryRoute route;
    volatile boolean isRevoked;

    /** The call that earned it, until its rows have been asked for. */
    @Nullable
    Call first;

    private final List<Integer> types;
    private final RowDescription columns;

    /** The types are those that the source chose for each slot that is bound. */
    public Permit(
            TrackedStatement statement,
            SessionContext context,
            List<Integer> types,
            RowDescription columns,
            Call first) {
        this.statement = statement;
        this.context = context;
        this.types = types;
        this.columns = columns;
        this.first = first;
    }

    public boolean holdsFor(SessionContext present) {
        return context.equals(present) && !isRevoked;
    }

    /** A prepared statement may keep it for long, so it lets go of its route. */
    void revoke() {
        isRevoked = true;
        route = null;
    }

    public List<Integer> types() {
        return types;
    }

    public RowDescription columns() {
        return columns;
    }

    /** Null while the statement is passed. */
    public @Nullable MemoryRoute route() {
        return route;
    }
}
