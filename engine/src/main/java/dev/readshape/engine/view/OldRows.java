package dev.readshape.engine.view;

import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns {@linkplain Delta.Replacement replacements} into ordinary deltas, by finding the old rows in the group that they are
 * about to change. The journal, a list's tables and the sinks then see what they would if the source had sent those rows.
 */
public final class OldRows {
    /** Stands for a row that is known not to be in the group. */
    private static final byte[] ABSENT = new byte[0];

    private static final byte[] SOUGHT = new byte[0];

    private final IdentityCells identity;

    /** The latest form of each row that some delta names. */
    private final Map<Key, byte[]> rows = new HashMap<>();

    private OldRows(IdentityCells identity) {
        this.identity = identity;
    }

    /** Leaves a replacement as it is where its row may lie past the group's cut, and leaves out one that changes nothing. */
    public static List<Delta> resolve(View view, byte[] group, List<Delta> deltas) {
        OldRows old = new OldRows(((TableView) view).replacedCells().orElseThrow());
        old.find(group, view.width(), deltas);
        List<Delta> resolved = new ArrayList<>(deltas.size());
        boolean certain = true;
        for (Delta delta : deltas) {
            certain &= delta.replacement() != null || !(delta.isUnknown() || delta.ifHeld());
            if (certain) {
                old.resolve(delta, resolved);
            } else {
                resolved.add(delta);
            }
        }
        return resolved;
    }

    private void find(byte[] group, int width, List<Delta> deltas) {
        byte[] ifNotHeld = group[0] == Group.WHOLE ? ABSENT : SOUGHT;
        for (Delta delta : deltas) {
            if (delta.replacement() != null) {
                rows.put(delta.replacement().identity(), ifNotHeld);
            }
        }
        rows.putAll(identity.find(group, width, rows.keySet()));
    }

    private void resolve(Delta delta, List<Delta> resolved) {
        Delta.Replacement replacement = delta.replacement();
        byte[] added = replacement == null ? delta.added() : replacement.added();
        if (replacement == null) {
            resolved.add(delta);
            if (delta.removed() != null) {
                rows.put(identity.of(delta.removed(), 0), ABSENT);
            }
        } else {
            byte[] known = rows.put(replacement.identity(), ABSENT);
            byte[] removed = known == ABSENT ? null : known;
            if (known == SOUGHT) {
                resolved.add(delta);
            } else if (!Arrays.equals(removed, added)) {
                resolved.add(new Delta(delta.transactionId(), removed, added, false));
            }
        }
        if (added != null) {
            rows.put(identity.of(added, 0), added);
        }
    }
}
