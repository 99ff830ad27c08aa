package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.Explanation;
import java.util.Map;
import java.util.TreeMap;

/** How the queries of several seeds were answered. */
final class QueryTally {
    private final Map<String, Integer> strategies = new TreeMap<>();
    private int changedAnswers;
    private int changedFromMemory;

    void add(Explanation explanation) {
        strategies.merge(
                explanation.strategy() + (explanation.reason() == null ? "" : ": " + explanation.reason()),
                1,
                Integer::sum);
    }

    /** Counts the first read of an answer that a write has changed. No cache can give that from memory. */
    void addChangedAnswer(boolean fromMemory) {
        changedAnswers++;
        changedFromMemory += fromMemory ? 1 : 0;
    }

    int changedAnswers() {
        return changedAnswers;
    }

    int changedFromMemory() {
        return changedFromMemory;
    }

    @Override
    public String toString() {
        return "%d of %d changed answers came from memory".formatted(changedFromMemory, changedAnswers)
                + strategies.entrySet().stream()
                        .map(entry -> "%n%5d %s".formatted(entry.getValue(), entry.getKey()))
                        .collect(joining());
    }
}
