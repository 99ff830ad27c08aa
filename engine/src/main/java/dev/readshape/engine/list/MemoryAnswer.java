package dev.readshape.engine.list;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Undecided;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;

/** Runs a query over a table. All that can fail happens before the first row. */
final class MemoryAnswer implements Answer {
    /** A query's rows in order, at least up to its page's end. The total counts only where it was asked for. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Ordered(int[] rows, int total) {
        static Ordered of(RowSelection rows, long wanted, Comparator<Integer> order) {
            return new Ordered(rows.first(wanted, order), rows.size);
        }
    }

    private final ListTable table;
    private final PinnedTables pins;
    private final RowEncoder encoder;
    private final Vector[] outputs;
    private final int[] page;
    private final Heading heading;
    private int written;
    private boolean pinned;

    /** Throws {@link Undecided} or {@link PackedColumn.Unranked} where it needs the database. */
    MemoryAnswer(ListTable table, ListQuery query, boolean fromMemory, boolean counted, PinnedTables pins) {
        this.table = table;
        this.pins = pins;
        Function<Expr, Vector> vectors;
        Ordered ordered;
        long wanted = query.wantedRows();
        if (query.grouping() != null) {
            Grouping grouping =
                    new Grouping(table, RowSelection.upTo(table.rows()).where(query.filter(), table), query.grouping());
            Map<Integer, Vector> computed = new HashMap<>();
            vectors = output -> computed.computeIfAbsent(ListQuery.index(output), grouping::vector);
            ordered = Ordered.of(RowSelection.upTo(grouping.size()), wanted, comparator(query, vectors));
        } else {
            vectors = column -> table.column(ListQuery.index(column));
            Comparator<Integer> order = comparator(query, vectors);
            ordered = query.inListOrder()
                    ? inListOrder(table, query.filter(), wanted, counted, order)
                    : Ordered.of(RowSelection.upTo(table.rows()).where(query.filter(), table), wanted, order);
        }
        encoder = query.encoder();
        outputs = query.plan().outputs().stream()
                .map(Plan.Output::value)
                .map(vectors)
                .toArray(Vector[]::new);
        int offset = query.page().offset();
        int end = (int) Math.min(wanted, ordered.rows().length);
        page = Arrays.copyOfRange(ordered.rows(), Math.min(offset, end), end);
        heading = new Heading(
                fromMemory, offset, page.length, counted ? OptionalLong.of(ordered.total()) : OptionalLong.empty());
    }

    @Override
    public Heading heading() {
        return heading;
    }

    @Override
    public long retainedBytes() {
        return (long) page.length * Integer.BYTES
                + Arrays.stream(outputs).mapToLong(Vector::ownBytes).sum();
    }

    @Override
    public void linger() {
        pins.add(table);
        pinned = true;
    }

    @Override
    public void close() {
        if (pinned) {
            pinned = false;
            pins.remove(table);
        }
    }

    @Override
    public boolean next(Buffer out) {
        for (int start = out.length(); written < page.length; written++) {
            if (out.length() - start > PIECE_BYTES) {
                return true;
            }
            encoder.beginRow(written == 0, out);
            for (int output = 0; output < outputs.length; output++) {
                outputs[output].encode(page[written], output, encoder, out);
            }
            encoder.endRow(out);
        }
        encoder.end(page.length == 0, out);
        return false;
    }

    /** The page is most often among the rows that the table remembers as its first. */
    private static Ordered inListOrder(
            ListTable table, Expr filter, long wanted, boolean counted, Comparator<Integer> order) {
        int[] leading = table.leadingRows(wanted, order);
        int tried = Math.min(leading.length, ListOrder.roomFor(wanted));
        RowSelection early = new RowSelection(Arrays.copyOf(leading, tried)).where(filter, table);
        if (tried == table.rows() || (early.size >= wanted && !counted)) {
            return new Ordered(early.toArray(), early.size);
        }
        boolean sorted = leading.length == table.rows();
        RowSelection all =
                (sorted ? new RowSelection(leading.clone()) : RowSelection.upTo(table.rows())).where(filter, table);
        return sorted || early.size >= wanted
                ? new Ordered((sorted ? all : early).toArray(), all.size)
                : Ordered.of(all, wanted, order);
    }

    private static Comparator<Integer> comparator(ListQuery query, Function<Expr, Vector> vectors) {
        Plan.Order[] order = query.page().order().toArray(Plan.Order[]::new);
        Vector[] terms =
                Arrays.stream(order).map(Plan.Order::value).map(vectors).toArray(Vector[]::new);
        return (a, b) -> {
            int sign = 0;
            for (int i = 0; sign == 0 && i < terms.length; i++) {
                boolean aIsNull = terms[i].isNull(a);
                boolean bIsNull = terms[i].isNull(b);
                sign = aIsNull || bIsNull
                        ? order[i].compareNulls(aIsNull, bIsNull)
                        : order[i].compareValues(terms[i].compare(a, b));
            }
            return sign;
        };
    }
}
