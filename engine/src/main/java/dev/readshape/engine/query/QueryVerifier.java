package dev.readshape.engine.query;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.fetch.TableRanges;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.engine.memory.FetchedGroups;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.KeptAnswers;
import dev.readshape.engine.memory.PendingFill;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compares what queries are answered from with the source: each group of their views, and the answers that are kept. One thread. */
public final class QueryVerifier {
    /** Each answer from the source costs its query again. */
    private static final int MOST_SOURCE_ANSWERS = 200;

    /** No shape's name has a space. */
    private static final String ADOPTED = "the proxy";

    private final QueryParts parts;
    private final boolean repair;
    private final VerifyProgress progress;

    /** A view is compared once, however many queries read it. */
    private final Map<HeldView, Tally> views = new HashMap<>();

    private static final class Tally {
        final List<Verification.Difference> examples = new ArrayList<>();
        long compared;
        long skipped;
        long different;

        /** Takes whether the two agree, if that is known. Returns whether they differ. */
        boolean count(Optional<Boolean> agree, Supplier<Verification.Difference> difference) {
            compared += agree.isPresent() ? 1 : 0;
            skipped += agree.isPresent() ? 0 : 1;
            boolean differ = !agree.orElse(true);
            if (differ && different++ < Verification.MOST_EXAMPLES) {
                examples.add(difference.get());
            }
            return differ;
        }
    }

    public QueryVerifier(QueryParts parts, boolean repair, VerifyProgress progress) {
        this.progress = progress;
        this.parts = parts;
        this.repair = repair;
    }

    public Verification verify(HeldShape shape) {
        progress.begin(shape.viewSet().shape().name());
        List<Tally> tallies = new ArrayList<>();
        shape.views().forEach(view -> tallies.add(views.computeIfAbsent(view, absent -> groups(shape, view))));
        tallies.add(answers(shape));
        return sum(shape.viewSet().shape().name(), tallies);
    }

    /** Their views alone, since only their readers' own sessions could give the answers that are kept. */
    public Verification verifyAdopted(List<HeldShape> shapes) {
        progress.begin(ADOPTED);
        Map<HeldView, Tally> tallies = new HashMap<>();
        shapes.forEach(shape -> shape.views()
                .forEach(view -> tallies.put(view, views.computeIfAbsent(view, absent -> groups(shape, view)))));
        return sum(ADOPTED, List.copyOf(tallies.values()));
    }

    private Verification sum(String name, List<Tally> tallies) {
        long different = tallies.stream().mapToLong(tally -> tally.different).sum();
        return new Verification(
                name,
                tallies.stream().mapToLong(tally -> tally.compared).sum(),
                tallies.stream().mapToLong(tally -> tally.skipped).sum(),
                different,
                repair ? different : 0,
                tallies.stream()
                        .flatMap(tally -> tally.examples.stream())
                        .limit(Verification.MOST_EXAMPLES)
                        .toList(),
                null);
    }

    private Tally groups(HeldShape shape, HeldView held) {
        Tally tally = new Tally();
        if (parts.memory.locked(held::mode) == HeldView.Mode.LOADING) {
            tally.skipped++;
            return tally;
        }
        for (int from = 0; from < PackedMap.SCANNED; ) {
            List<Key> keys = new ArrayList<>();
            int start = from;
            from = parts.memory.locked(
                    () -> held.scan(start, Verification.KEYS_PER_CHECK, (key, group) -> keys.add(key)));
            compare(shape, held, keys, tally);
        }
        // A complete view claims that a key which it lacks has no rows.
        if (held.view() instanceof TableView view && parts.memory.locked(held::mode) == HeldView.Mode.COMPLETE) {
            TableRanges ranges = TableRanges.all(view);
            Value after = Value.NULL;
            do {
                progress.check();
                Set<Key> keys;
                try (SnapshotRead snapshot = parts.fetcher.snapshotReads().open(shape.viewSet())) {
                    Value end = ranges.findEnd(snapshot, after);
                    keys = ranges.readKeys(snapshot, after, end, null);
                    after = end;
                }
                Fetcher.batches(parts.memory.locked(
                                () -> keys.stream().filter(held::isKnownEmpty).toList()))
                        .forEach(absent -> compare(shape, held, absent, tally));
            } while (!after.isNull());
        }
        return tally;
    }

    private void compare(HeldShape shape, HeldView held, List<Key> keys, Tally tally) {
        View view = held.view();
        Fetcher.isolate(
                keys,
                some -> {
                    try (PendingFill pendingFill = shape.openPendingFill()) {
                        FetchedGroups fetched =
                                progress.read(() -> parts.fetcher.groups(shape.viewSet(), Map.of(view, some)));
                        parts.fetcher.awaitStream();
                        parts.memory.runLocked(() -> {
                            pendingFill.catchUp(fetched);
                            List<Key> wrong = some.stream()
                                    .filter(key -> differs(
                                            view,
                                            key,
                                            held.get(key),
                                            fetched.of(view).get(key),
                                            tally))
                                    .toList();
                            if (repair && !wrong.isEmpty()) {
                                parts.memory.write(() -> shape.install(fetched, true));
                            }
                        });
                    }
                },
                (key, failure) -> tally.skipped++);
        progress.add(keys.size());
    }

    private static boolean differs(View view, Key key, byte @Nullable [] held, byte @Nullable [] source, Tally tally) {
        if (held == null || source == null || !Group.hasRows(held[0]) || !Group.hasRows(source[0])) {
            tally.skipped++;
            return false;
        }
        return tally.count(
                view.agree(held, source),
                () -> new Verification.Difference(
                        key.toString(),
                        Group.rows(held, view.width()).toString(),
                        Group.rows(source, view.width()).toString()));
    }

    /** The groups have been compared by now, so they can stand for the source. */
    private Tally answers(HeldShape shape) {
        Tally tally = new Tally();
        KeptAnswers kept = new KeptAnswers(shape);
        QueryLayout layout = (QueryLayout) shape.viewSet();
        MemoryAnswers memory = new MemoryAnswers(shape, parts.clock);
        int asked = 0;
        for (Key call : kept.calls()) {
            progress.check();
            progress.add(1);
            Buffer held = new Buffer();
            Buffer expected = new Buffer();
            MemoryAnswers.Origin origin = parts.memory.locked(() -> memory.copyKept(call, held));
            boolean isKnown = origin == MemoryAnswers.Origin.VIEWS;
            if (origin == MemoryAnswers.Origin.SOURCE && asked++ < MOST_SOURCE_ANSWERS) {
                isKnown = true;
                expected.put(progress.read(() -> new SourceAnswers(parts.fetcher, layout).read(call)));
            }
            // Only an answer that has stayed current since can be compared.
            boolean isComparable = isKnown
                    && parts.memory.locked(() -> {
                        Buffer still = new Buffer();
                        return memory.copyKept(call, still) == origin
                                && still.toString().equals(held.toString())
                                && (origin == MemoryAnswers.Origin.SOURCE
                                        || layout.evaluate(
                                                                call,
                                                                shape.groups(),
                                                                parts.clock::now,
                                                                QueryLayout.MOST_VISITS,
                                                                expected)
                                                        .ending()
                                                == QueryLayout.Ending.ANSWERED);
                    });
            if (origin != MemoryAnswers.Origin.NONE
                    && tally.count(
                            Optional.of(isComparable)
                                    .filter(can -> can)
                                    .map(can -> rows(held).equals(rows(expected))),
                            () -> new Verification.Difference(call.toString(), json(held), json(expected)))
                    && repair) {
                kept.remove(call);
            }
        }
        return tally;
    }

    /** A query need not fix the order of its rows. */
    private static List<String> rows(Buffer answer) {
        return json(answer).startsWith("[")
                ? JsonValues.members(answer.toArray()).stream()
                        .map(row -> row.value().plain())
                        .sorted()
                        .toList()
                : List.of(json(answer));
    }

    private static String json(Buffer answer) {
        return answer.length() == 0 ? "null" : answer.toString();
    }
}
