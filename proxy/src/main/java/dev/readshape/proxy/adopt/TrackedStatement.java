package dev.readshape.proxy.adopt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.ProxyStatus;
import dev.readshape.plan.work.Waits;
import dev.readshape.proxy.text.Template;
import dev.readshape.sql.Strategy;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One template, with how it is answered and how often. Any thread. */
public final class TrackedStatement {
    private static final String UNREPEATED =
            "it has not come again since the last migration, in a session that memory may answer";
    private static final String WAITING = "it is waiting to be adopted";

    /** How it was last placed, and under which state. */
    private record Verdict(
            CatalogState state, Strategy strategy, @Nullable String reason) {}

    private record Harm(CatalogState state, boolean isHarmless) {}

    private record Suspension(long untilNanos, String reason) {}

    final Template template;
    final LongAdder calls = new LongAdder();
    final LongAdder hits = new LongAdder();

    /** The calls that memory was asked for, and could not answer. */
    final LongAdder misses = new LongAdder();

    volatile boolean isRepeated;
    volatile boolean isAdopted;
    volatile boolean isForgotten;

    /** The state under which it has earned a permit that the adopter has yet to look at. */
    volatile @Nullable CatalogState waitingIn;

    private volatile @Nullable Verdict verdict;
    private volatile @Nullable Harm harm;
    private volatile @Nullable Suspension suspension;
    private volatile long sourceNanos;
    private final LongAdder totalSourceNanos = new LongAdder();

    TrackedStatement(Template template) {
        this.template = template;
    }

    /** Whether the registry has dropped it, so that its template would find another. */
    public boolean isForgotten() {
        return isForgotten;
    }

    /** Whether it is sure to write nothing, and to leave its session as it is. */
    public boolean isHarmless(CatalogState state) {
        Harm known = harm;
        if (known == null || !known.state().equals(state)) {
            known = new Harm(state, template.isHarmless(state::mayAct));
            harm = known;
            StatementCompiler.whyUnexamined(template, known.isHarmless())
                    .ifPresent(reason -> place(state, Strategy.PASSED, reason));
        }
        return known.isHarmless();
    }

    /** Whether memory may come to answer it, so that it is worth asking its session for a context. */
    public boolean isCandidate(CatalogState state) {
        if (!isHarmless(state) || !isRepeated) {
            return false;
        }
        Verdict last = verdict;
        return whySuspended() == null
                && (isAdopted || last == null || !last.state().equals(state) || last.strategy() != Strategy.PASSED);
    }

    public void countHit() {
        calls.increment();
        hits.increment();
    }

    public void countPassed(boolean wasMissed) {
        calls.increment();
        if (wasMissed) {
            misses.increment();
        }
        if (!isRepeated) {
            isRepeated = true;
        }
    }

    /** One slow call, as behind a lock, moves the mean only a little. A lost update costs nothing. */
    public void noteSourceTime(long nanos) {
        totalSourceNanos.add(nanos);
        long mean = sourceNanos;
        sourceNanos = mean == 0 || nanos < mean / 2 ? nanos : mean + (Math.min(nanos, 2 * mean) - mean) / 8;
    }

    void place(CatalogState state, Strategy strategy, @Nullable String reason) {
        verdict = new Verdict(state, strategy, reason);
    }

    /** Has it passed for a while. */
    void suspend(Duration duration, String reason) {
        suspension = new Suspension(Waits.deadline(duration), reason);
    }

    long savedMillis() {
        return (long) (hits.sum() * (sourceNanos / 1e6));
    }

    ProxyStatus.StatementStatus status(@Nullable CatalogState present) {
        // Before the verdict, which is given before the wait ends.
        boolean isWaiting = present != null && present.equals(waitingIn);
        Verdict last = verdict;
        String suspended = whySuspended();
        boolean isPlaced = suspended == null
                && last != null
                && last.state().equals(present)
                && (isAdopted || last.strategy() == Strategy.PASSED);
        long fromMemory = hits.sum();
        long all = calls.sum();
        return new ProxyStatus.StatementStatus(
                template.shown(),
                (isPlaced ? requireNonNull(last).strategy() : Strategy.PASSED).id(),
                isPlaced
                        ? requireNonNull(last).reason()
                        : requireNonNullElse(suspended, isWaiting ? WAITING : UNREPEATED),
                all,
                fromMemory,
                all == 0 ? 0 : (double) fromMemory / all,
                savedMillis(),
                totalSourceNanos.sum() / 1e6);
    }

    private @Nullable String whySuspended() {
        Suspension last = suspension;
        if (last != null && Waits.hasPassed(last.untilNanos())) {
            suspension = null;
            return null;
        }
        return last == null ? null : last.reason();
    }
}
