package dev.readshape.writes.append;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.source.WriteRefusal;
import dev.readshape.plan.source.WriteTransaction;
import dev.readshape.plan.value.Value;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Commits many requests in one transaction. A group that the database refuses is halved until the requests at fault
 * stand alone. Whole transactions are repeated, rather than savepoints, since a deferred constraint or a trigger can
 * end a transaction as a whole.
 *
 * @param onCommit takes the requests of each transaction that has committed, and its id if it is sure to have inserted
 * @param onFailure takes all others
 */
record GroupWriter(
        Source source,
        UniqueKeys uniqueKeys,
        BiConsumer<List<Submission>, OptionalLong> onCommit,
        BiConsumer<List<Submission>, ReadshapeException> onFailure) {
    static final String TRY_AGAIN = "nothing was written; try again shortly";

    /** Short, since one locked row makes each halving wait again. */
    private static final Duration GROUP_LOCK_WAIT = Duration.ofMillis(50);

    private static final Duration LONE_LOCK_WAIT = Duration.ofMillis(500);

    private static final Duration LONGEST_WAIT_FOR_QUIET = Duration.ofMillis(500);

    void write(List<Submission> group) {
        WriteTransaction.awaitQuiet(source, LONGEST_WAIT_FOR_QUIET, group::isEmpty);
        writeNow(group);
    }

    private void writeNow(List<Submission> group) {
        // The oldest come first.
        int late = (int) group.stream().takeWhile(Submission::hasWaitedTooLong).count();
        if (late > 0) {
            onFailure.accept(
                    group.subList(0, late),
                    new ReadshapeException(
                            ErrorCode.OVERLOADED, "the source is not keeping up with appends", TRY_AGAIN));
        }
        if (late < group.size()) {
            attempt(group.subList(late, group.size()));
        }
    }

    private void attempt(List<Submission> group) {
        OptionalLong id;
        try {
            id = group.size() == 1 ? commitAlone(group.get(0)) : commitTogether(group);
        } catch (RuntimeException | OutOfMemoryError e) {
            ReadshapeException failure = ReadshapeException.of(e);
            boolean mayBeOneRequest = e instanceof WriteRefusal
                    || failure.code() == ErrorCode.QUERY_FAILED
                    || failure.code() == ErrorCode.SHAPE_BROKEN;
            if (group.size() > 1 && mayBeOneRequest) {
                writeNow(group.subList(0, group.size() / 2));
                writeNow(group.subList(group.size() / 2, group.size()));
            } else {
                onFailure.accept(group, failure);
            }
            return;
        }
        onCommit.accept(group, id);
    }

    private OptionalLong commitTogether(List<Submission> group) {
        List<WriteDialect.Rows> runs = new ArrayList<>();
        group.forEach(submission -> runs.addAll(submission.runs));
        return commit(Submission.merge(runs), GROUP_LOCK_WAIT);
    }

    private OptionalLong commitAlone(Submission submission) {
        try {
            try {
                return commit(submission.runs, LONE_LOCK_WAIT);
            } catch (WriteRefusal refusal) {
                if (refusal.reason() != WriteRefusal.Reason.DUPLICATE) {
                    throw refusal;
                }
                List<List<String>> keys = keysOfRepeats(submission.runs);
                submission.insertedOnly(WriteTransaction.run(
                                source,
                                LONE_LOCK_WAIT,
                                connection -> insertUnlessRepeated(connection, submission.runs, keys))
                        .result());
                return OptionalLong.empty();
            }
        } catch (WriteRefusal refusal) {
            throw explain(submission, refusal);
        }
    }

    private OptionalLong commit(List<WriteDialect.Rows> runs, Duration lockWait) {
        return WriteTransaction.run(source, lockWait, connection -> {
                    for (WriteDialect.Rows run : runs) {
                        source.writes().insert(connection, run);
                    }
                    return true;
                })
                .id();
    }

    /**
     * A row can be a repeat only if it gives one of these keys, since others may be alike on purpose. Of a lone row the
     * source has said that it clashes, so the empty key will do.
     */
    private List<List<String>> keysOfRepeats(List<WriteDialect.Rows> runs) {
        boolean lone = runs.size() == 1 && runs.get(0).values().size() == 1;
        return lone ? List.of(List.of()) : uniqueKeys.of(runs.get(0).table());
    }

    /** Returns how many rows were new. */
    private int insertUnlessRepeated(Connection connection, List<WriteDialect.Rows> runs, List<List<String>> keys)
            throws SQLException {
        int inserted = 0;
        for (WriteDialect.Rows run : runs) {
            Set<Integer> stored = source.writes().findStored(connection, run);
            List<String> names = run.columns().stream().map(Column::name).toList();
            Set<List<Value>> seen = new HashSet<>();
            List<List<Value>> fresh = new ArrayList<>();
            for (int i = 0; i < run.values().size(); i++) {
                List<Value> row = run.values().get(i);
                boolean repeat = givesAny(keys, names, row) && (stored.contains(i) || !seen.add(row));
                if (!repeat) {
                    fresh.add(row);
                }
            }
            if (!fresh.isEmpty()) {
                source.writes().insert(connection, new WriteDialect.Rows(run.table(), run.columns(), fresh));
            }
            inserted += fresh.size();
        }
        return inserted;
    }

    private static boolean givesAny(List<List<String>> keys, List<String> names, List<Value> row) {
        return keys.stream()
                .anyMatch(key -> key.stream()
                        .mapToInt(names::indexOf)
                        .allMatch(at -> at >= 0 && !row.get(at).isNull()));
    }

    private ReadshapeException explain(Submission submission, WriteRefusal refusal) {
        return switch (refusal.reason()) {
            case LOCKED ->
                new ReadshapeException(
                        ErrorCode.SOURCE_UNAVAILABLE,
                        "another transaction holds a lock that these rows need",
                        TRY_AGAIN);
            case DUPLICATE ->
                new ReadshapeException(
                        ErrorCode.CONFLICT,
                        "a different row has the same unique key" + details(submission, refusal),
                        "nothing was written; only an identical row may be sent again");
            case FOREIGN_KEY ->
                new ReadshapeException(
                        ErrorCode.CONFLICT,
                        "a row refers to one that does not exist" + details(submission, refusal),
                        "nothing was written; add that row first");
            case VALUE ->
                new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "the source refused a row" + details(submission, refusal),
                        "nothing was written; correct the row");
        };
    }

    private String details(Submission submission, WriteRefusal refusal) {
        return submission.runs.stream()
                        .map(run -> source.writes().blame(run, refusal))
                        .filter(columns -> !columns.isEmpty())
                        .findFirst()
                        .map(columns -> " (" + String.join(", ", columns) + ")")
                        .orElse("")
                + ": " + refusal.getMessage();
    }
}
