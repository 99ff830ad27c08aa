package dev.readshape.engine.view;

import dev.readshape.plan.Plan;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a list's partition, in an order over the cells that the partition's own view holds. So it needs no
 * feed of its own, and follows that view's deltas. Its rows are that view's, after the cells that order them.
 */
public final class HeadView {
    /** A head has at least so many rows, or all. It starts with twice as many, so that deletes seldom exhaust it. */
    public static final int LEAST_ROWS = 256;

    private final int width;
    private final RowsView first;
    private final int[] orderCells;

    public HeadView(RowsView partitions, List<Plan.Order> order) {
        width = partitions.width();
        first = partitions.first(order, LEAST_ROWS, LEAST_ROWS);
        orderCells = first.deltaCells().subList(0, first.width() - width).stream()
                .mapToInt(partitions::cellOf)
                .toArray();
    }

    /** Whether a partition can have many rows, and a change can say which one it concerns. */
    public static boolean suits(RowsView partitions) {
        return partitions.isUnordered()
                && partitions.isEnumerable()
                && partitions.selection.table().lineage() == null;
    }

    public byte[] fetch(SnapshotRead snapshot, Key partition) {
        List<byte[]> groups = new ArrayList<>();
        first.fetch(snapshot, List.of(partition), (key, group) -> groups.add(group));
        return groups.get(0);
    }

    /** The head of a whole partition. It throws {@link Undecided} where only the database can order the rows. */
    public byte[] select(byte[] partition) {
        Subset subset = first.subset(Group.of(Group.WHOLE));
        for (int row = Group.FIRST_ROW; row < partition.length; row = Cells.skip(partition, row, width)) {
            subset.apply(new Delta(Delta.UNSEEN, null, withOrderCells(partition, row), false));
        }
        return subset.toGroup();
    }

    /** As {@link View#apply}, with the deltas of the partition's own view. */
    public byte[] apply(byte[] head, List<Delta> deltas) {
        return first.apply(
                head,
                deltas.stream()
                        .map(delta -> new Delta(
                                delta.transactionId(),
                                withOrderCells(delta.removed(), 0),
                                withOrderCells(delta.added(), 0),
                                delta.ifHeld()))
                        .toList());
    }

    /** At most so many of a head's rows, as a group of the partition's own view. It is cut unless they are all. */
    public byte[] take(byte[] head, int rows) {
        Buffer group = new Buffer().put(Group.CUT);
        int at = Group.FIRST_ROW;
        for (int taken = 0; taken < rows && at < head.length; taken++) {
            int from = Cells.skip(head, at, orderCells.length);
            at = Cells.skip(head, from, width);
            group.put(head, from, at);
        }
        group.array()[0] = at == head.length ? head[0] : Group.CUT;
        return group.toArray();
    }

    private byte @Nullable [] withOrderCells(byte @Nullable [] rows, int row) {
        if (rows == null) {
            return null;
        }
        Buffer out = new Buffer();
        for (int cell : orderCells) {
            int at = Cells.skip(rows, row, cell);
            out.put(rows, at, Cells.end(rows, at));
        }
        return out.put(rows, row, Cells.skip(rows, row, width)).toArray();
    }
}
