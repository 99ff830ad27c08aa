package dev.readshape.engine.counter;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Inbox;
import dev.readshape.plan.work.Worker;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * The one thread that answers for all counters. It takes the calls that have gathered, reads each of their keys once,
 * works out the answers in order, and journals one sum for each key. While that is being synced it takes the next round.
 */
final class Teller {
    private static final int MOST_WAITING_KEYS = 200_000;
    private static final int ROUND_KEYS = 4096;
    private static final Duration UPKEEP_PERIOD = Duration.ofSeconds(1);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);

    private final BookKeeper books;
    private final Collection<Counter> counters;
    private final Clock clock;
    private final Inbox<Errand<?>> inbox =
            new Inbox<>("increments", MOST_WAITING_KEYS, Errand::weight, errand -> errand.future, Errand::fail);
    private final Worker worker = new Worker("counters", UPKEEP_PERIOD, this::step);
    private CompletableFuture<?> lastRound = CompletableFuture.completedFuture(true);

    Teller(BookKeeper books, Collection<Counter> counters, Clock clock) {
        this.books = books;
        this.counters = counters;
        this.clock = clock;
    }

    void start() {
        worker.start();
    }

    <T> CompletableFuture<T> submit(Errand<T> errand) {
        return submit(errand, Runnable::run);
    }

    <T> CompletableFuture<T> submit(Errand<T> errand, Executor starter) {
        try {
            if (inbox.add(errand)) {
                starter.execute(worker::wake);
            }
        } catch (ReadshapeException e) {
            errand.fail(e);
        }
        return errand.future;
    }

    void close() {
        ReadshapeException stopping = new ReadshapeException(
                ErrorCode.OVERLOADED, "the server is stopping", "nothing was changed; try again");
        inbox.close(STOP_PATIENCE).forEach(errand -> errand.fail(stopping));
        worker.close();
    }

    private boolean step() {
        // Only between rounds, since a value that has been read may predate the flushes that this forgets.
        counters.forEach(counter -> counter.flusher().retireServed());
        List<Errand<?>> errands = inbox.take(ROUND_KEYS);
        if (errands.isEmpty()) {
            return false;
        }
        Map<Counter, Sheet> sheets = new HashMap<>(4);
        for (Errand<?> errand : errands) {
            errand.enter(sheets.computeIfAbsent(errand.counter, Sheet::new));
        }
        CompletableFuture<?> ready = lastRound;
        for (Sheet sheet : sheets.values()) {
            ready = CompletableFuture.allOf(ready, sheet.process(books, clock.millis()));
        }
        lastRound = ready.whenComplete((done, failure) -> {
            inbox.release(errands);
            errands.forEach(Errand::answer);
        });
        return true;
    }
}
