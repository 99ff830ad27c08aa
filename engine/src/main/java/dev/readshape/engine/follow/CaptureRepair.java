package dev.readshape.engine.follow;

import dev.readshape.engine.counter.CounterSetup;
import dev.readshape.engine.source.Capture;
import dev.readshape.engine.source.Inspection;
import dev.readshape.engine.source.Watch;
import dev.readshape.engine.work.Waits;
import dev.readshape.model.error.ReadshapeException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides when to restore what {@code setup} made, and logs each statement. The supervisor's thread only. */
final class CaptureRepair {
    private static final System.Logger LOG = System.getLogger(CaptureRepair.class.getName());
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    /** What an attempt depends on. */
    private record State(String schemaStamp, Inspection.@Nullable Fault fault) {}

    private final Capture capture;
    private final CounterSetup counters;
    private @Nullable State tried;
    private boolean hadFlushTable;
    private boolean failing;
    private long retryNanos = System.nanoTime();

    CaptureRepair(Capture capture, CounterSetup counters) {
        this.capture = capture;
        this.counters = counters;
    }

    /** Returns whether it changed the source. After a failure the shapes are read through until a retry succeeds. */
    boolean run(Inspection inspection, List<Watch> watches) {
        State state = new State(inspection.schemaStamp(), inspection.fault());
        boolean hasFlushTable = inspection.tables().containsKey(counters.table().name());
        // Teardown removes capture first, so a table that has gone while capture remains was dropped by another.
        hadFlushTable = inspection.wasSetUp() && (hadFlushTable || hasFlushTable);
        if (state.equals(tried) || !Waits.hasPassed(retryNanos)) {
            return false;
        }
        try {
            // Capture comes first, since the application's writes may be failing.
            boolean changed = log(capture.mend(watches));
            if (hadFlushTable && !hasFlushTable && log(counters.add(false))) {
                log(capture.mend(watches));
                changed = true;
            }
            tried = changed ? null : state;
            failing = false;
            return changed;
        } catch (ReadshapeException e) {
            if (!failing) {
                LOG.log(Level.WARNING, "cannot mend capture yet, and will keep trying: " + e.getMessage());
            }
            failing = true;
            retryNanos = Waits.deadline(RETRY_PAUSE);
            return false;
        }
    }

    private static boolean log(List<String> statements) {
        statements.forEach(statement -> LOG.log(Level.INFO, "mended capture: " + statement));
        return !statements.isEmpty();
    }
}
