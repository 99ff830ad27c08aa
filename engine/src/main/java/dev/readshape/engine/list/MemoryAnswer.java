package dev.readshape.engine.list;

import dev.readshape.engine.query.Query;
import dev.readshape.engine.value.Buffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a query over a table. All that can fail happens before the first row. */
final class MemoryAnswer implements Answer {
    /** Where a page is less than this share of the rows, it is picked out without sorting the rest. */
    private static final int TOP_SHARE = 16;

    private final RowWriter writer;
    private final Vector[] outputs;
    private final int[] page;
    private final Heading heading;
    private int written;

    /** Throws {@link Undecided} or {@link PackedColumn.Unranked} where it needs the database. */
    MemoryAnswer(ListTable table, Query query, boolean fromMemory, boolean counted) {
        IntPredicate filter = query.filter()
                .bind(condition -> new ColumnTest(
                        condition, table.columns.get(condition.column().index())));
        Function<Query.Term, Vector> vectors;
        int[] ordered;
        int total;
        long wanted = (long) query.offset() + query.limit();
        if (query.isGrouped()) {
            Grouping grouping = new Grouping(table, select(table.rows(), null, filter), query.groupColumns());
            Map<Query.Term, Vector> computed = new HashMap<>();
            vectors = term -> computed.computeIfAbsent(term, grouping::vector);
            total = grouping.size();
            ordered = first(wanted, IntStream.range(0, total).toArray(), comparator(query, vectors));
        } else {
            vectors = term -> table.columns.get(term.column());
            Comparator<Integer> order = comparator(query, vectors);
            int[] presorted = query.inListOrder() ? listOrder(table, wanted, order) : null;
            int[] rows = select(table.rows(), presorted, filter);
            total = rows.length;
            ordered = presorted == null ? first(wanted, rows, order) : rows;
        }
        writer = new RowWriter(query.outputs());
        outputs = query.outputs().stream().map(Query.Output::term).map(vectors).toArray(Vector[]::new);
        page = Arrays.copyOfRange(
                ordered, Math.min(query.offset(), ordered.length), (int) Math.min(wanted, ordered.length));
        heading = new Heading(
                fromMemory, query.offset(), page.length, counted ? OptionalLong.of(total) : OptionalLong.empty());
    }

    @Override
    public Heading heading() {
        return heading;
    }

    @Override
    public boolean next(Buffer out) {
        for (int start = out.length(); written < page.length; written++) {
            if (out.length() - start > PIECE_BYTES) {
                return true;
            }
            int row = page[written];
            writer.write(written == 0, output -> outputs[output].writeJson(row, out), out);
        }
        RowWriter.end(page.length == 0, out);
        return false;
    }

    /** The rows that pass, in the order given, if any. */
    private static int[] select(int rows, int @Nullable [] order, IntPredicate filter) {
        int[] passed = new int[rows];
        int count = 0;
        for (int i = 0; i < rows; i++) {
            passed[count] = order == null ? i : order[i];
            count += filter.test(passed[count]) ? 1 : 0;
        }
        return count == rows ? passed : Arrays.copyOf(passed, count);
    }

    /** Null where the table has none yet, and this query needs too little to make one. */
    private static int @Nullable [] listOrder(ListTable table, long wanted, Comparator<Integer> order) {
        if (table.listOrder() == null && wanted * TOP_SHARE >= table.rows()) {
            table.rememberListOrder(
                    first(table.rows(), IntStream.range(0, table.rows()).toArray(), order));
        }
        return table.listOrder();
    }

    /** At least the wanted number of rows, in order. */
    private static int[] first(long wanted, int[] rows, Comparator<Integer> order) {
        Stream<Integer> candidates = Arrays.stream(rows).boxed();
        if (wanted * TOP_SHARE < rows.length) {
            PriorityQueue<Integer> lastFirst = new PriorityQueue<>(order.reversed());
            for (int row : rows) {
                if (lastFirst.size() <= wanted) {
                    lastFirst.add(row);
                } else if (order.compare(row, lastFirst.element()) < 0) {
                    lastFirst.remove();
                    lastFirst.add(row);
                }
            }
            candidates = lastFirst.stream();
        }
        return candidates.sorted(order).mapToInt(Integer::intValue).toArray();
    }

    private static Comparator<Integer> comparator(Query query, Function<Query.Term, Vector> vectors) {
        Query.Sort[] sorts = query.order().toArray(Query.Sort[]::new);
        Vector[] terms =
                query.order().stream().map(Query.Sort::term).map(vectors).toArray(Vector[]::new);
        return (a, b) -> {
            for (int i = 0; i < terms.length; i++) {
                boolean aIsNull = terms[i].isNull(a);
                if (aIsNull != terms[i].isNull(b)) {
                    return aIsNull == sorts[i].nullsFirst() ? -1 : 1;
                }
                int sign = aIsNull ? 0 : terms[i].compare(a, b);
                if (sign != 0) {
                    return sorts[i].descending() ? -sign : sign;
                }
            }
            return 0;
        };
    }
}
