package dev.readshape.writes.append;

import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One request's rows, on their way to the source. */
final class Submission {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final int VALUE_OVERHEAD_BYTES = 48;
    private static final int OVERHEAD_BYTES = 256;

    /** In the order given, cut wherever the next row gives other columns. */
    final List<WriteDialect.Rows> runs;

    final CompletableFuture<Append.Result> answer = new CompletableFuture<>();
    private final long deadline = Waits.deadline(PATIENCE);
    private final long weightBytes;
    private int inserted;
    private int repeated;

    Submission(List<WriteDialect.Rows> runs, int jsonBytes) {
        this.runs = runs;
        long values = 0;
        for (WriteDialect.Rows run : runs) {
            inserted += run.values().size();
            values += (long) run.values().size() * run.columns().size();
        }
        weightBytes = OVERHEAD_BYTES + jsonBytes + values * VALUE_OVERHEAD_BYTES;
    }

    /** Joins neighbours that give the same columns, so that they share a statement. Across a reload, tables may differ. */
    static List<WriteDialect.Rows> merge(List<WriteDialect.Rows> runs) {
        List<WriteDialect.Rows> merged = new ArrayList<>();
        WriteDialect.Rows last = null;
        for (WriteDialect.Rows run : runs) {
            if (last == null
                    || !last.table().name().equals(run.table().name())
                    || !last.columns().equals(run.columns())) {
                last = new WriteDialect.Rows(run.table(), run.columns(), new ArrayList<>());
                merged.add(last);
            }
            last.values().addAll(run.values());
        }
        return merged;
    }

    long weightBytes() {
        return weightBytes;
    }

    boolean hasWaitedTooLong() {
        return Waits.hasPassed(deadline);
    }

    /** Notes that the rest of the rows were repeats. */
    void insertedOnly(int rows) {
        repeated = inserted - rows;
        inserted = rows;
    }

    Append.Result result() {
        return new Append.Result(inserted, repeated);
    }
}
