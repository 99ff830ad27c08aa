package dev.readshape.tests.scripted;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks that each answer is that of a committed moment, no earlier than any answer or sync that came before it. */
final class Oracle {
    private final History history;
    private final Map<BitSet, Map<String, String>> answers = new HashMap<>();

    /** The transactions that some answer or sync has shown. It outlasts restarts. */
    private final BitSet shown = new BitSet();

    Oracle(History history) {
        this.history = history;
    }

    /** What an answer to a read that starts now must include. */
    BitSet shown() {
        return (BitSet) shown.clone();
    }

    void noteSynced(BitSet visibleBefore) {
        shown.or(visibleBefore);
    }

    void check(Question question, BitSet shownBefore, String answer) {
        // No answer can show a transaction that wrote nothing, even where it shows the next one in the log.
        List<BitSet> allowed = history.moments().stream()
                .filter(moment ->
                        shownBefore.stream().filter(history::hasWrites).allMatch(moment::get))
                .toList();
        // Several moments may give the same answer, which then shows only what they have in common.
        BitSet common = null;
        for (BitSet moment : allowed) {
            if (expected(question, moment).equals(answer)) {
                common = common == null ? (BitSet) moment.clone() : common;
                common.and(moment);
            }
        }
        if (common == null) {
            boolean wasRight = history.moments().stream()
                    .anyMatch(moment -> expected(question, moment).equals(answer));
            throw new AssertionError("%s %s.%nIt gave %s%nAlready shown: %s%n%s"
                    .formatted(
                            question.name(),
                            wasRight ? "went back in time" : "is that of no committed moment",
                            answer,
                            describe(shownBefore),
                            allowed.stream()
                                    .map(moment -> "After " + describe(moment) + ": " + expected(question, moment))
                                    .collect(joining("\n"))));
        }
        shown.or(common);
    }

    private String expected(Question question, BitSet moment) {
        return answers.computeIfAbsent(moment, absent -> new HashMap<>())
                .computeIfAbsent(question.name(), absent -> question.expected().apply(history.state(moment)));
    }

    private static String describe(BitSet moment) {
        int gap = moment.nextClearBit(1);
        return "all up to T" + (gap - 1)
                + moment.stream()
                        .filter(id -> id > gap)
                        .mapToObj(id -> ", T" + id)
                        .collect(joining());
    }
}
