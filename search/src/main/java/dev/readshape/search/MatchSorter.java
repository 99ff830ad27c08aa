package dev.readshape.search;

import static java.util.Comparator.comparing;

import dev.readshape.engine.view.RowOrder;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first matches in an order, without holding the others. It gathers a run of them, sorts it together with
 * those kept so far, and keeps the first again. Where memory cannot compare two values, the source ranks the run's
 * distinct ones, and the ranks are sorted in their stead. One thread.
 */
final class MatchSorter {
    /** Gives each value's rank in the database's order. None is NULL, and each is a key of one part. */
    @FunctionalInterface
    interface Ranker {
        int[] ranks(ColumnType type, List<Key> values);
    }

    private static final int RUN_MATCHES = 10_000;

    /** A match, and the cells that it is sorted by: its values or their ranks, and then its key. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Sortable(Match match, byte[] cells) {}

    private final List<Plan.Order> terms;
    private final RowOrder order;
    private final int wanted;
    private final Ranker ranker;
    private final Buffer scratch = new Buffer();
    private List<Sortable> held = new ArrayList<>();
    private long heldBytes;
    private int added;
    private int rankedValues;

    /** The last of those kept, once there are enough. Nothing that comes after it is wanted. */
    private @Nullable Sortable last;

    MatchSorter(List<Plan.Order> terms, int keyParts, int wanted, Ranker ranker) {
        this.terms = terms;
        this.wanted = wanted;
        this.ranker = ranker;
        List<Plan.Order> all = new ArrayList<>(terms);
        for (int part = 0; part < keyParts; part++) {
            // Plain text's order takes any cells, numbers by value, so a tie never needs the source.
            all.add(new Plan.Order(new Expr.Input(all.size(), ColumnType.TEXT), false, false));
        }
        order = new RowOrder(all);
    }

    boolean askedSource() {
        return rankedValues > 0;
    }

    /** The match has a cell for each term. It may block. */
    void add(Match match) {
        added++;
        Sortable sortable = withKey(match, scratch.clear().put(match.cells()));
        if (isKnownToBeLate(sortable)) {
            return;
        }
        held.add(sortable);
        heldBytes += match.cells().length;
        if (held.size() == wanted + RUN_MATCHES || heldBytes > 2L * SearchLimits.MOST_VALUE_BYTES) {
            cut();
        }
    }

    /** The wanted number of matches in order, or all if there are fewer. It may block. */
    List<Candidate> first() {
        cut();
        return held.stream().map(sortable -> sortable.match().candidate()).toList();
    }

    private boolean isKnownToBeLate(Sortable sortable) {
        try {
            return last != null && order.compare(sortable.cells(), last.cells()) > 0;
        } catch (Undecided e) {
            return false;
        }
    }

    private void cut() {
        List<Match> kept;
        try {
            kept = firstOf(held);
        } catch (Undecided e) {
            kept = firstOf(ranked());
        }
        held = new ArrayList<>();
        heldBytes = 0;
        for (Match match : kept) {
            held.add(withKey(match, scratch.clear().put(match.cells())));
            heldBytes += match.cells().length;
        }
        SearchLimits.checkValueBytes(heldBytes);
        last = held.size() == wanted ? held.get(wanted - 1) : null;
    }

    private List<Match> firstOf(List<Sortable> some) {
        return some.stream()
                .sorted(comparing(Sortable::cells, order::compare))
                .limit(wanted)
                .map(Sortable::match)
                .toList();
    }

    private List<Sortable> ranked() {
        List<Row> rows = held.stream()
                .map(sortable -> new Row(sortable.cells(), 0, terms.size()))
                .toList();
        List<Map<Value, Value>> ranks = IntStream.range(0, terms.size())
                .mapToObj(term -> ranks(rows, term))
                .toList();
        List<Sortable> ranked = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            scratch.clear();
            for (int term = 0; term < terms.size(); term++) {
                Value value = rows.get(i).get(term);
                ranks.get(term).getOrDefault(value, value).writeTo(scratch);
            }
            ranked.add(withKey(held.get(i).match(), scratch));
        }
        return ranked;
    }

    /** Empty where memory can compare the term's values itself. */
    private Map<Value, Value> ranks(List<Row> rows, int term) {
        ColumnType type = terms.get(term).value().type();
        // An enum may have gained a label since the catalog was read.
        if (type.hasPlainOrder() && type.kind() != ValueKind.ENUM) {
            return Map.of();
        }
        List<Value> values = rows.stream()
                .map(row -> row.get(term))
                .filter(value -> !value.isNull())
                .distinct()
                .toList();
        Map<Value, Value> ranks = new HashMap<>();
        if (values.size() > 1) {
            int[] found = askSource(type, values);
            IntStream.range(0, found.length).forEach(i -> ranks.put(values.get(i), Value.of(found[i])));
        }
        return ranks;
    }

    private int[] askSource(ColumnType type, List<Value> values) {
        rankedValues += values.size();
        // The kept values are ranked again with each run, which must not lower the limit on matches.
        SearchLimits.checkAskedOfSource(Math.min(added, rankedValues), "order");
        try {
            return ranker.ranks(type, values.stream().map(Key::of).toList());
        } catch (ReadshapeException e) {
            // Only the database knows that a type such as point has no order.
            if (!type.kind().isComparable()
                    && (e.code() == ErrorCode.QUERY_FAILED || e.code() == ErrorCode.SHAPE_BROKEN)) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "the source cannot order values of type %s: %s".formatted(type.sql(), e.getMessage()),
                        "order by another field",
                        e);
            }
            throw e;
        }
    }

    private static Sortable withKey(Match match, Buffer values) {
        return new Sortable(match, values.put(match.candidate().key().bytes()).toArray());
    }
}
