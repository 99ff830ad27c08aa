package dev.readshape.engine.follow;

import dev.readshape.plan.catalog.TableName;
import java.util.List;

/** A table that Readshape itself keeps in the source, and that capture covers like any other. */
public interface OwnTable {
    TableName name();

    /** Returns the statements that create it, which are none if it is there. */
    List<String> add(boolean dryRun);

    /** Undoes {@link #add} for this instance. */
    List<String> remove(boolean dryRun);
}
