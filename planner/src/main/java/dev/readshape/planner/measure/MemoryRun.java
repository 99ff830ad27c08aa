package dev.readshape.planner.measure;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.evaluate.TimeBounds;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.memory.FetchedGroups;
import dev.readshape.engine.memory.GroupTrace;
import dev.readshape.engine.view.View;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.RowEncoder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Has the engine's own evaluator answer calls of a maintained query, from groups that are fetched for them. */
final class MemoryRun {
    private static final int MOST_FETCHED_BYTES = 64 << 20;

    /** Writes a byte for each row, and nothing else. */
    private static final class RowMarks implements RowEncoder {
        @Override
        public void beginRow(boolean first, Buffer out) {
            out.put(0);
        }

        @Override
        public void cell(int column, byte[] cells, int at, Buffer out) {}

        @Override
        public int beginJson(int column, Buffer out) {
            return 0;
        }

        @Override
        public void endRow(Buffer out) {}

        @Override
        public void end(boolean empty, Buffer out) {}
    }

    private final Probe probe;
    private final QueryLayout layout;
    private final FetchedGroups groups;
    private final TimeBounds now;
    private final Buffer answer = new Buffer();
    private int tried;

    MemoryRun(Probe probe, QueryLayout layout) {
        this.probe = probe;
        this.layout = layout;
        groups = new FetchedGroups(probe.read().snapshot());
        long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        now = new TimeBounds(micros, micros);
    }

    /** Fetches and counts for as many calls as there is time and room for. Returns those that memory answers, at least one. */
    List<Key> count(List<Key> calls, RunStatistics statistics) {
        List<Key> answered = new ArrayList<>();
        tried = RunStatistics.repeat(calls.size(), () -> groups.bytes() < MOST_FETCHED_BYTES, i -> {
            QueryLayout.Result result = fill(calls.get(i));
            if (result.ending() == QueryLayout.Ending.ANSWERED) {
                answered.add(calls.get(i));
                statistics.count((double) result.visits(), answer.length());
            }
        });
        if (answered.isEmpty()) {
            throw new CannotRunException(
                    "its calls are too large for memory, or only the database can be exact about them");
        }
        return answered;
    }

    /** How many calls were counted, whether or not memory answers them. */
    int tried() {
        return tried;
    }

    /** The call must have been counted. */
    long nanos(Key call) {
        long start = System.nanoTime();
        layout.evaluate(call, groups, () -> now, QueryLayout.MOST_VISITS, answer.clear());
        return System.nanoTime() - start;
    }

    private QueryLayout.Result fill(Key call) {
        GroupTrace trace;
        QueryLayout.Result result;
        do {
            trace = new GroupTrace(groups);
            result = layout.evaluate(call, trace, () -> now, QueryLayout.MOST_VISITS, new RowMarks(), answer.clear());
        } while (result.ending() == QueryLayout.Ending.MISSING && fetch(trace.missing()));
        return result;
    }

    /** Returns whether any group was new. */
    private boolean fetch(Map<View, Set<Key>> missing) {
        long before = groups.bytes();
        missing.forEach((view, keys) -> Fetcher.batches(keys.stream()
                        .filter(key -> !groups.of(view).containsKey(key))
                        .toList())
                .forEach(batch -> view.fetch(probe.read(), batch, (key, group) -> groups.put(view, key, group))));
        return groups.bytes() > before;
    }
}
