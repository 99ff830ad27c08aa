package dev.readshape.engine.list;

import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.MemoryReader;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.HeadView;
import dev.readshape.engine.view.View;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.query.Columns;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Answers the first pages of one list's large partitions from their heads, at a cost that does not grow with them. */
final class FirstPages {
    /** A smaller partition's table catches up as quickly, and answers every query. */
    private static final int LEAST_PARTITION_BYTES = 64 << 10;

    /** An open head, and its partition's group at that moment. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Opened(PartitionHead head, byte[] partition) {}

    private final String list;
    private final ListShape.Parts parts;
    private final LongAdder loads = new LongAdder();

    FirstPages(String list, ListShape.Parts parts) {
        this.list = list;
        this.parts = parts;
    }

    long loadCount() {
        return loads.sum();
    }

    /** Empty unless the partition has a head, and the page lies within it. It never blocks. */
    Optional<Answer> atOnce(ListTables.Need need, ListQuery query) {
        PartitionHead head = isEarly(query) ? cached(need) : null;
        return head == null ? Optional.empty() : new Attempt(need, query, head).run(true);
    }

    /** The same, but it loads the head and the groups that its rows lead to. It blocks. */
    Optional<Answer> patiently(ListTables.Need need, ListQuery query) {
        Key partition = need.partition();
        if (partition == null || !isEarly(query)) {
            return Optional.empty();
        }
        boolean fromMemory = true;
        PartitionHead head = cached(need);
        if (head == null) {
            Opened opened = open(need, partition);
            if (opened == null) {
                return Optional.empty();
            }
            head = opened.head();
            fromMemory = load(opened, partition);
        }
        for (int round = 0; ; round++) {
            Attempt attempt = new Attempt(need, query, head);
            Optional<Answer> answer = attempt.run(fromMemory && round == 0);
            if (attempt.missing.isEmpty() || round == ListTables.MOST_FILL_ROUNDS) {
                return answer;
            }
            parts.rebuilder().fill(need.shape(), attempt.missing);
        }
    }

    private static boolean isEarly(ListQuery query) {
        return query.inListOrder() && query.wantedRows() <= HeadView.LEAST_ROWS;
    }

    private @Nullable PartitionHead cached(ListTables.Need need) {
        PartitionHead head = parts.cache().head(new TableCache.Name(list, need.partition()));
        return head != null && head.shape.equals(need.shape()) && head.group()[0] != Group.STALE ? head : null;
    }

    /** Null where the partition is not known to be large, or can have no head. */
    private @Nullable Opened open(ListTables.Need need, Key partition) {
        HeldShape shape = need.shape();
        List<Plan.Order> order = orderOverColumns(need.columns());
        if (order.isEmpty() || !HeadView.suits(shape.layout().root())) {
            return null;
        }
        return shape.memory()
                .locked(() -> {
                    byte[] group = shape.memory().isHiding() || shape.isLoading()
                            ? null
                            : shape.root().get(partition);
                    boolean large = group != null
                            && (group.length >= LEAST_PARTITION_BYTES
                                    || group[0] == Group.TOO_LARGE
                                    || group[0] == Group.DEFERRED);
                    if (group == null || !large) {
                        return Optional.<Opened>empty();
                    }
                    HeadView view = new HeadView(shape.layout().root(), order);
                    return Optional.of(new Opened(new PartitionHead(shape, view, partition).open(), group));
                })
                .orElse(null);
    }

    /** Returns whether memory was enough. */
    private boolean load(Opened opened, Key partition) {
        loads.increment();
        PartitionHead head = opened.head();
        try {
            boolean fromMemory = select(head, opened.partition());
            if (!fromMemory) {
                fetch(head, partition);
            }
            parts.cache().offer(new TableCache.Name(list, partition), head);
            return fromMemory;
        } catch (RuntimeException e) {
            head.close();
            throw e;
        }
    }

    private static boolean select(PartitionHead head, byte[] partition) {
        try {
            Undecided.unless(Group.hasRows(partition[0]));
            head.install(head.view.select(partition), transactionId -> false);
            return true;
        } catch (Undecided e) {
            return false;
        }
    }

    private void fetch(PartitionHead head, Key partition) {
        Fetcher fetcher = parts.fetcher();
        byte[] rows;
        Snapshot snapshot;
        try (SnapshotRead read = fetcher.snapshotReads().open(head.shape.layout())) {
            snapshot = read.snapshot();
            rows = head.view.fetch(read, partition);
        } catch (ReadshapeException e) {
            if (!Fetcher.blamesKeys(e)) {
                throw e;
            }
            // The fault may lie with a row or a column that the page does not show.
            head.install(Group.of(Group.STALE), transactionId -> false);
            return;
        }
        fetcher.awaitStream();
        head.install(rows, snapshot);
    }

    /** The list's order, if it is over the table's own columns and memory can compare the first. Otherwise empty. */
    private static List<Plan.Order> orderOverColumns(Columns columns) {
        List<Plan.Order> order = columns.ownOrder().stream()
                .map(term -> new Plan.Order(
                        columns.rows()
                                .outputs()
                                .get(ListQuery.index(term.value()))
                                .value(),
                        term.descending(),
                        term.nullsFirst()))
                .toList();
        return !order.isEmpty()
                        && order.get(0).value().type().hasPlainOrder()
                        && order.stream().allMatch(term -> term.value() instanceof Expr.ColumnRef)
                ? order
                : List.of();
    }

    /** One try at a page, from the groups that are held now. */
    private static final class Attempt {
        private final ListTables.Need need;
        private final ListQuery query;
        private final PartitionHead head;
        private final Map<View, Set<Key>> missing = new HashMap<>();
        private @Nullable HeadPage page;

        Attempt(ListTables.Need need, ListQuery query, PartitionHead head) {
            this.need = need;
            this.query = query;
            this.head = head;
        }

        Optional<Answer> run(boolean fromMemory) {
            try {
                Layout.Outcome outcome = MemoryReader.read(need.shape(), new Buffer(), (cursor, groups) -> {
                    missing.clear();
                    byte[] held = head.group();
                    // Unless the filter drops one of them, the rows up to the page's end are enough.
                    boolean found = Group.hasRows(held[0])
                            && (encode(head.view.take(held, (int) query.wantedRows()), fromMemory, cursor, groups)
                                    || (missing.isEmpty()
                                            && encode(
                                                    head.view.take(held, Integer.MAX_VALUE),
                                                    fromMemory,
                                                    cursor,
                                                    groups)));
                    return found ? Layout.Outcome.FOUND : Layout.Outcome.NOT_HELD;
                });
                return outcome == Layout.Outcome.FOUND ? Optional.ofNullable(page) : Optional.empty();
            } catch (Undecided | TooLargeException e) {
                missing.clear();
                return Optional.empty();
            }
        }

        /** Returns whether these rows, and the groups that are held, give the whole page. */
        private boolean encode(byte[] rows, boolean fromMemory, Cursor cursor, Groups groups) {
            Layout layout = need.shape().layout();
            Groups withRows = (view, buffer, keyFrom) -> {
                int keyTo = buffer.length();
                if (view.equals(layout.root())) {
                    buffer.put(rows);
                    return keyTo;
                }
                int group = groups.copy(view, buffer, keyFrom);
                if (group == Groups.MISSING) {
                    missing.computeIfAbsent(view, absent -> new HashSet<>())
                            .add(new Key(Arrays.copyOfRange(buffer.array(), keyFrom, keyTo)));
                }
                return group;
            };
            HeadPage encoded = new HeadPage(query, fromMemory);
            page = encoded;
            layout.rows().forEach(cursor, withRows, Key.EMPTY, encoded);
            return missing.isEmpty() && (encoded.isFull() || rows[0] == Group.WHOLE);
        }
    }
}
