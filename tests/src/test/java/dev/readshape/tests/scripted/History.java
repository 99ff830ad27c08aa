package dev.readshape.tests.scripted;

import dev.readshape.plan.source.Snapshot;
import dev.readshape.tests.scripted.State.Write;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the scripted database has committed. As in PostgreSQL, a commit is first written to the log, and becomes visible to
 * snapshots later, perhaps after one that follows it there. The stream reads only as far as the log has been flushed. A
 * <em>moment</em> is a set of transactions, by their ids: those up to a place in the log, or those that were visible at some time.
 */
final class History {
    /** The id of every mark. It stands for the first rows too, so every snapshot sees it. */
    static final int MARK = 0;

    /**
     * A transaction in the log, or a part of one. Its offset is its place there, from 1.
     *
     * @param rewritten the table whose writes are those of a migration, which the stream does not carry; null for none
     */
    record Entry(
            int id,
            List<Write> writes,
            boolean whole,
            boolean last,
            @Nullable String rewritten) {
        /** The stream skips a transaction that touches nothing published. */
        boolean isSkipped() {
            return id != MARK && whole && writes.isEmpty();
        }

        @Override
        public String toString() {
            return id == MARK ? "a mark" : (whole ? "T" : last ? "the last part of T" : "a part of T") + id;
        }
    }

    /** What is visible at one time. */
    record Visible(BitSet ids, long offset) implements Snapshot {
        @Override
        public boolean sees(long transactionId) {
            return ids.get((int) transactionId);
        }

        @Override
        public boolean addsOnly(Snapshot earlier, LongPredicate among) {
            return ids.stream().allMatch(id -> earlier.sees(id) || among.test(id));
        }
    }

    private final List<List<Write>> transactions = new ArrayList<>();
    private final List<Entry> log = new ArrayList<>();
    private final BitSet visible = new BitSet();
    private final Set<BitSet> moments = new LinkedHashSet<>();
    private final Map<BitSet, State> states = new HashMap<>();
    private long confirmed;
    private int flushed;
    private boolean hasOpenWriter;

    History(List<Write> firstRows) {
        transactions.add(firstRows);
        makeVisible(MARK);
    }

    /** The transactions whose locks stand in the way of these writes, until they are visible. */
    synchronized List<Integer> blocking(List<Write> writes) {
        return invisible().stream()
                .filter(id -> transactions.get(id).stream()
                        .anyMatch(held -> writes.stream().anyMatch(held::conflictsWith)))
                .toList();
    }

    /** Returns the transaction's id. It is in no stream until the log is {@linkplain #flush flushed}. */
    synchronized int commit(List<Write> writes, int parts, @Nullable String rewritten) {
        int id = transactions.size();
        transactions.add(writes);
        for (int part = 0; part < parts; part++) {
            List<Write> some = writes.subList(writes.size() * part / parts, writes.size() * (part + 1) / parts);
            log.add(new Entry(id, some, parts == 1, part == parts - 1, rewritten));
        }
        BitSet logged = new BitSet();
        logged.set(0, id + 1);
        moments.add(logged);
        return id;
    }

    synchronized boolean hasWrites(int id) {
        return !transactions.get(id).isEmpty();
    }

    synchronized void flush() {
        flushed = log.size();
    }

    /** While a transaction that has written stays open, the log ends past its last commit. */
    synchronized void setHasOpenWriter(boolean open) {
        hasOpenWriter = open;
    }

    synchronized void makeVisible(int id) {
        visible.set(id);
        moments.add(visible());
    }

    /** Returns its offset. */
    synchronized int writeMark() {
        log.add(new Entry(MARK, List.of(), true, true, null));
        flush();
        return log.size();
    }

    synchronized BitSet visible() {
        return (BitSet) visible.clone();
    }

    synchronized Visible snapshot() {
        return new Visible(visible(), log.size() + (hasOpenWriter ? 1L : 0));
    }

    /** The visible migrations that have rewritten a table. */
    synchronized List<Integer> rewrites(String table) {
        return log.stream()
                .filter(entry -> table.equals(entry.rewritten()) && visible.get(entry.id()))
                .map(Entry::id)
                .toList();
    }

    synchronized List<Integer> invisible() {
        return IntStream.range(0, transactions.size())
                .filter(id -> !visible.get(id))
                .boxed()
                .toList();
    }

    synchronized List<BitSet> moments() {
        return List.copyOf(moments);
    }

    synchronized State state(BitSet moment) {
        return states.computeIfAbsent(moment, absent -> {
            State state = new State();
            moment.stream().forEach(id -> transactions.get(id).forEach(state::apply));
            return state;
        });
    }

    /** How far a stream can read. */
    synchronized int flushed() {
        return flushed;
    }

    synchronized Entry entry(int offset) {
        return log.get(offset - 1);
    }

    /** The offset after which a new stream starts. */
    synchronized int confirmed() {
        return (int) confirmed;
    }

    synchronized void confirm(long offset) {
        confirmed = Math.max(confirmed, offset);
    }
}
