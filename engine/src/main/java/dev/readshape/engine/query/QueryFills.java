package dev.readshape.engine.query;

import dev.readshape.engine.evaluate.Dependencies;
import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.fetch.FillQueue;
import dev.readshape.engine.fetch.Rebuilder;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.memory.GroupTrace;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.KeptAnswers;
import dev.readshape.engine.memory.MemoryReader;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** Fetches, in the background, the groups that readers' calls have lacked. Each round goes one look-up further. */
final class QueryFills implements AutoCloseable {
    private static final int MOST_WAITING = 1000;
    private static final int CALLS_AT_ONCE = 100;
    private static final int MOST_ROUNDS = 64;

    /** After fetching that has let no call be answered, a query rests for so many times as long. */
    private static final int REST_FACTOR = 20;

    private final QueryParts parts;
    private final Rebuilder rebuilder;
    private final Worker worker = new Worker("query-fill", Duration.ofMinutes(1), this::step);
    private final FillQueue waiting = new FillQueue(MOST_WAITING);
    private final Map<HeldShape, Long> restsUntil = new WeakHashMap<>();

    QueryFills(QueryParts parts, Rebuilder rebuilder) {
        this.parts = parts;
        this.rebuilder = rebuilder;
    }

    void start() {
        worker.start();
    }

    /** It never waits. Once memory is full, a call must come twice, so that a scan displaces nothing. */
    synchronized void request(HeldShape shape, Key call) {
        boolean rests = restsUntil.containsKey(shape) && !Waits.hasPassed(restsUntil.get(shape));
        if (!rests
                && waiting.hasRoom(shape)
                && (!parts.memory.isTight()
                        || new KeptAnswers(shape)
                                .isRepeated(new Key(Arrays.copyOf(call.bytes(), call.bytes().length + 1))))) {
            waiting.offer(shape, call);
            worker.wake();
        }
    }

    @Override
    public void close() {
        worker.stop();
    }

    private boolean step() {
        FillQueue.Batch batch = waiting.poll(CALLS_AT_ONCE);
        if (batch == null) {
            return false;
        }
        HeldShape shape = batch.shape();
        long start = System.nanoTime();
        if (!shape.isRetired() && !parts.memory.locked(shape::isLoading) && !fill(shape, batch.keys())) {
            synchronized (this) {
                restsUntil.put(shape, System.nanoTime() + REST_FACTOR * (System.nanoTime() - start));
                waiting.drop(shape);
            }
        }
        return true;
    }

    /** Returns whether memory now has enough for any of the calls. */
    private boolean fill(HeldShape shape, List<Key> calls) {
        List<Key> lacking = new ArrayList<>(calls);
        Map<View, Set<Key>> fetched = new HashMap<>();
        boolean anyHeld = false;
        for (int round = 0; round < MOST_ROUNDS; round++) {
            Map<View, Set<Key>> missing = new HashMap<>();
            for (Iterator<Key> each = lacking.iterator(); each.hasNext(); ) {
                QueryLayout.Ending ending = findMissing(shape, each.next(), missing);
                anyHeld |= ending == QueryLayout.Ending.ANSWERED;
                if (ending != QueryLayout.Ending.MISSING) {
                    each.remove();
                }
            }
            // One that has gone again has been evicted, or cannot be held.
            missing.forEach((view, keys) -> keys.removeIf(key ->
                    !fetched.computeIfAbsent(view, absent -> new HashSet<>()).add(key)));
            if (missing.values().stream().allMatch(Set::isEmpty)) {
                break;
            }
            rebuilder.fill(shape, missing);
        }
        return anyHeld;
    }

    private QueryLayout.Ending findMissing(HeldShape shape, Key call, Map<View, Set<Key>> missing) {
        QueryLayout layout = (QueryLayout) shape.viewSet();
        Buffer discarded = new Buffer();
        List<QueryLayout.Ending> endings = new ArrayList<>(List.of(QueryLayout.Ending.UNDECIDED));
        parts.longEvaluation.lock();
        try {
            MemoryReader.read(shape, discarded, (cursor, groups) -> {
                GroupTrace trace = new GroupTrace(groups);
                QueryLayout.Ending ending = layout.dependencies()
                        .map(dependencies -> {
                            dependencies.trace(call, trace, Dependencies.Listener.NONE);
                            return trace.missing().isEmpty() ? QueryLayout.Ending.ANSWERED : QueryLayout.Ending.MISSING;
                        })
                        .orElseGet(
                                () -> layout.evaluate(call, trace, parts.clock::now, QueryLayout.MOST_VISITS, discarded)
                                        .ending());
                if (ending == QueryLayout.Ending.MISSING) {
                    trace.missing()
                            .forEach((view, keys) -> missing.computeIfAbsent(view, absent -> new LinkedHashSet<>())
                                    .addAll(keys));
                }
                endings.set(0, ending);
                return Layout.Outcome.FOUND;
            });
        } catch (TooLargeException e) {
            // Nobody can read it.
        } finally {
            parts.longEvaluation.unlock();
        }
        return endings.get(0);
    }
}
