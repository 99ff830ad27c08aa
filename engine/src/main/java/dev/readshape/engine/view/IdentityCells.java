package dev.readshape.engine.view;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The cells that tell a view's rows apart, where the stream says what a row is now but not what it was. A delta then
 * stands for whichever held row has the same identity, so it may be applied to a group that already includes it.
 */
public final class IdentityCells {
    private final int[] cells;

    IdentityCells(int[] cells) {
        this.cells = cells;
    }

    /** The identity of the row that starts here. */
    public Key of(byte[] rows, int row) {
        Buffer identity = new Buffer();
        for (int cell : cells) {
            Value value = new Value(rows, Cells.skip(rows, row, cell));
            // A row whose key is 7 can replace one whose key is 7.0, and no trigger tells.
            boolean integral =
                    value.isReal() && value.asDouble() == (double) (long) value.asDouble() && value.asDouble() < 0x1p63;
            (integral ? Value.of((long) value.asDouble()) : value).writeTo(identity);
        }
        return new Key(identity.toArray());
    }

    /** The deltas' net effect on a group, each with the very row that it removes. Unknown ones stay as they are. */
    public List<Delta> resolve(byte[] group, int width, List<Delta> deltas) {
        Map<Key, Delta> latest = new LinkedHashMap<>();
        for (Delta delta : deltas) {
            if (delta.isUnknown()) {
                return deltas;
            }
            if (delta.removed() != null) {
                latest.put(of(delta.removed(), 0), new Delta(delta.transactionId(), delta.removed(), null, false));
            }
            if (delta.added() != null) {
                latest.put(of(delta.added(), 0), delta);
            }
        }
        Map<Key, byte[]> held = new HashMap<>();
        for (int row = Group.FIRST_ROW; row < group.length && held.size() < latest.size(); ) {
            int end = Cells.skip(group, row, width);
            Key identity = of(group, row);
            if (latest.containsKey(identity)) {
                held.put(identity, Arrays.copyOfRange(group, row, end));
            }
            row = end;
        }
        List<Delta> resolved = new ArrayList<>();
        latest.forEach((identity, delta) -> {
            if (!Arrays.equals(held.get(identity), delta.added())) {
                resolved.add(new Delta(delta.transactionId(), held.get(identity), delta.added(), false));
            }
        });
        return resolved;
    }
}
