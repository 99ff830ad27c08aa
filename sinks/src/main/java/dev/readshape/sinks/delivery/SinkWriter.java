package dev.readshape.sinks.delivery;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The thread that holds a sink's claim. It sends what is waiting, and each second checks that nothing was lost. */
final class SinkWriter<I> implements AutoCloseable {
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(1);
    /** Long enough that two instances with one sink take turns, and short enough to stand in for one that has died. */
    private static final Duration AFTER_DISPLACEMENT = Duration.ofSeconds(30);

    /** What it needs of the engine. Each future completes when that is done. */
    interface Feed {
        CompletableFuture<Boolean> awaitSource();

        void copyEverything();

        CompletableFuture<Boolean> caughtUp();
    }

    private final Target<I> target;
    private final SendQueue<I> outgoing;
    private final DataLossCheck lossCheck;
    private final Feed feed;
    private final Rejections<I> rejections;
    private final Worker worker = new Worker("sink", CHECK_PERIOD, this::step);
    private final LongAdder written = new LongAdder();
    private final LongAdder writtenBytes = new LongAdder();
    private final LongAdder refills = new LongAdder();
    private volatile Sink.@Nullable Writer<I> writer;
    private volatile boolean closed;
    private volatile CompletableFuture<Boolean> refill = CompletableFuture.completedFuture(true);
    private long nextCheck = System.nanoTime();
    private long nextClaim = System.nanoTime();

    SinkWriter(Target<I> target, SendQueue<I> outgoing, DataLossCheck lossCheck, Feed feed) {
        this.target = target;
        this.outgoing = outgoing;
        this.lossCheck = lossCheck;
        this.feed = feed;
        rejections = new Rejections<>(target.name());
    }

    void start() {
        worker.start();
    }

    void wake() {
        worker.wake();
    }

    Rejections<I> rejections() {
        return rejections;
    }

    Map<String, Long> figures() {
        return Map.of(
                "written", written.sum(),
                "written_bytes", writtenBytes.sum(),
                "rejected", rejections.count(),
                "refills", refills.sum());
    }

    @Override
    public void close() {
        closed = true;
        worker.close();
        outgoing.fail(target.hide(new IllegalStateException("it is closed")));
        disconnect();
        try {
            remember();
        } catch (ReadshapeException e) {
            // The next start copies everything.
        }
    }

    private boolean step() {
        try {
            if (!Waits.hasPassed(nextClaim)) {
                return false;
            }
            Sink.Writer<I> current = Optional.ofNullable(writer).orElseGet(this::claim);
            if (Waits.hasPassed(nextCheck)) {
                check(current.state());
            }
            List<Sink.Entry<I>> batch = outgoing.take();
            if (!batch.isEmpty()) {
                send(current, batch);
            }
            outgoing.sent();
            return !batch.isEmpty();
        } catch (RuntimeException | OutOfMemoryError e) {
            if (e instanceof Sink.DisplacedException) {
                nextClaim = Waits.deadline(AFTER_DISPLACEMENT);
            }
            ReadshapeException failure = target.hide(e);
            outgoing.fail(failure);
            disconnect();
            throw failure;
        } finally {
            if (closed) {
                disconnect();
            }
        }
    }

    private Sink.Writer<I> claim() {
        Sink.Writer<I> claimed = target.sink().claim();
        writer = claimed;
        nextCheck = System.nanoTime();
        // Another instance may have been ahead of this one.
        Waits.result(feed.awaitSource());
        return claimed;
    }

    private synchronized void check(Sink.State state) {
        if (lossCheck.hasGoneBack(state)) {
            refills.increment();
            rejections.clear();
            feed.copyEverything();
            refill = feed.caughtUp();
        } else if (refill.isCompletedExceptionally()) {
            refill = feed.caughtUp();
        } else {
            remember();
        }
        nextCheck = Waits.deadline(CHECK_PERIOD);
    }

    private synchronized void remember() {
        lossCheck.save(refill.isDone()
                && !refill.isCompletedExceptionally()
                && rejections.summary().isEmpty());
    }

    /** Halves a rejected batch until the documents at fault stand alone. */
    private void send(Sink.Writer<I> current, List<Sink.Entry<I>> batch) {
        try {
            lossCheck.reached(current.write(batch));
            rejections.accepted(batch);
            written.add(batch.size());
            writtenBytes.add(batch.stream()
                    .flatMap(entry -> entry.json().stream())
                    .mapToLong(json -> json.length)
                    .sum());
        } catch (Sink.RejectedException e) {
            if (batch.size() > 1) {
                send(current, batch.subList(0, batch.size() / 2));
                send(current, batch.subList(batch.size() / 2, batch.size()));
                return;
            }
            Sink.Entry<I> entry = batch.get(0);
            lossCheck.save(false);
            if (entry.json().isPresent()) {
                // An old version left in its place would pass for the present one.
                send(current, List.of(new Sink.Entry<>(entry.id(), Optional.empty())));
            }
            rejections.add(entry.id(), target.secrets().describe(e));
        }
    }

    private void disconnect() {
        Sink.Writer<I> old = writer;
        writer = null;
        if (old != null) {
            old.close();
        }
    }
}
