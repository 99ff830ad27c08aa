package dev.readshape.bench.queries;

import com.google.common.collect.Iterators;
import dev.readshape.bench.queries.Operation.Call;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/** One read with its drawn calls. Both sides go through them in the same order, and each turn goes on where the last stopped. */
final class Endpoint {
    private static final int MOST_FIRST_CALLS = 200;

    final String name;
    /** With repeats, as often as their keys are popular. */
    final List<Call> calls;
    /** Calls that are held back until the server is warm, so that their parameters are new to it. */
    final List<Call> firstCalls;
    /** The other calls, each once. */
    final List<Call> earlyCalls;

    private final Map<Side, Iterator<Call>> places = new HashMap<>();

    Endpoint(List<Call> calls) {
        this.calls = calls;
        name = calls.get(0).operation().name();
        List<Call> distinct = new ArrayList<>(new LinkedHashSet<>(calls));
        Collections.shuffle(distinct, new Random(1));
        int heldBack = Math.min(MOST_FIRST_CALLS, (distinct.size() + 3) / 4);
        firstCalls = distinct.subList(0, heldBack);
        earlyCalls = distinct.subList(heldBack, distinct.size());
    }

    Iterator<Call> callsOf(Side side) {
        return places.computeIfAbsent(side, absent -> Iterators.cycle(calls));
    }

    /** A few calls, which are others each time. */
    List<Call> sample() {
        return ThreadLocalRandom.current()
                .ints(10, 0, calls.size())
                .mapToObj(calls::get)
                .distinct()
                .toList();
    }
}
