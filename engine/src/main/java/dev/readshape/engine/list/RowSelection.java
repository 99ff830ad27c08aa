package dev.readshape.engine.list;

import dev.readshape.plan.Expr;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Some of a table's rows, by number. One thread. */
final class RowSelection {
    /** Where a page is less than this share of the rows, it is picked out without sorting the rest. */
    private static final int TOP_SHARE = 16;

    final int[] numbers;
    int size;

    /** Takes the array as its own. */
    RowSelection(int[] numbers) {
        this.numbers = numbers;
        size = numbers.length;
    }

    static RowSelection upTo(int count) {
        int[] numbers = new int[count];
        for (int row = 0; row < count; row++) {
            numbers[row] = row;
        }
        return new RowSelection(numbers);
    }

    /** Keeps those that pass, in their order. Conditions that must all hold are applied a column at a time. */
    RowSelection where(Expr filter, ListTable table) {
        if (!(filter instanceof Expr.Junction junction)) {
            size = new ColumnTest(filter, table).narrow(numbers, size);
        } else if (junction.all()) {
            junction.children().forEach(part -> where(part, table));
        } else {
            IntPredicate test = test(filter, table);
            int kept = 0;
            for (int i = 0; i < size; i++) {
                numbers[kept] = numbers[i];
                kept += test.test(numbers[i]) ? 1 : 0;
            }
            size = kept;
        }
        return this;
    }

    /** The wanted number of them in order, or all if there are fewer. */
    int[] first(long wanted, Comparator<Integer> order) {
        Stream<Integer> candidates = Arrays.stream(numbers, 0, size).boxed();
        if (wanted * TOP_SHARE < size) {
            PriorityQueue<Integer> lastFirst = new PriorityQueue<>(order.reversed());
            for (int i = 0; i < size; i++) {
                if (lastFirst.size() <= wanted) {
                    lastFirst.add(numbers[i]);
                } else if (order.compare(numbers[i], lastFirst.element()) < 0) {
                    lastFirst.remove();
                    lastFirst.add(numbers[i]);
                }
            }
            candidates = lastFirst.stream();
        }
        return candidates
                .sorted(order)
                .limit(wanted)
                .mapToInt(Integer::intValue)
                .toArray();
    }

    int[] toArray() {
        return size == numbers.length ? numbers : Arrays.copyOf(numbers, size);
    }

    /** Negation has been pushed down to the tests of single columns, so SQL's unknown can count as false. */
    private static IntPredicate test(Expr filter, ListTable table) {
        if (!(filter instanceof Expr.Junction junction)) {
            return new ColumnTest(filter, table);
        }
        IntPredicate[] tests =
                junction.children().stream().map(part -> test(part, table)).toArray(IntPredicate[]::new);
        boolean all = junction.all();
        return row -> {
            for (IntPredicate test : tests) {
                if (test.test(row) != all) {
                    return !all;
                }
            }
            return all;
        };
    }
}
