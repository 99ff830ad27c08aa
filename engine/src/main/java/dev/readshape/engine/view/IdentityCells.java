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
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The cells that tell a group's rows apart, for a stream that says what a row is now but not what it was. */
public final class IdentityCells {
    private final int[] cells;

    IdentityCells(int[] cells) {
        this.cells = cells;
    }

    /** The identity of the row that starts here. */
    public Key of(byte[] rows, int row) {
        return of(cell -> new Value(rows, Cells.skip(rows, row, cell)));
    }

    Key of(IntFunction<Value> row) {
        Buffer identity = new Buffer();
        for (int cell : cells) {
            Value value = row.apply(cell);
            // A row whose key is 7 can replace one whose key is 7.0, and no trigger tells.
            boolean integral =
                    value.isReal() && value.asDouble() == (double) (long) value.asDouble() && value.asDouble() < 0x1p63;
            (integral ? Value.of((long) value.asDouble()) : value).writeTo(identity);
        }
        return new Key(identity.toArray());
    }

    IntStream cells() {
        return Arrays.stream(cells);
    }

    /** The group's rows that have these identities. */
    Map<Key, byte[]> find(byte[] group, int width, Set<Key> identities) {
        Map<Key, byte[]> held = new HashMap<>();
        for (int row = Group.FIRST_ROW; row < group.length && held.size() < identities.size(); ) {
            int end = Cells.skip(group, row, width);
            Key identity = of(group, row);
            if (identities.contains(identity)) {
                held.put(identity, Arrays.copyOfRange(group, row, end));
            }
            row = end;
        }
        return held;
    }

    /**
     * The net effect of upserts on a group, which may already include them, each with the very row that it removes. Unknown
     * deltas stay as they are.
     */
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
        Map<Key, byte[]> held = find(group, width, latest.keySet());
        List<Delta> resolved = new ArrayList<>();
        latest.forEach((identity, delta) -> {
            if (!Arrays.equals(held.get(identity), delta.added())) {
                resolved.add(new Delta(delta.transactionId(), held.get(identity), delta.added(), false));
            }
        });
        return resolved;
    }
}
