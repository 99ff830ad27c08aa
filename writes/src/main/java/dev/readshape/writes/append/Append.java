package dev.readshape.writes.append;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Status;
import dev.readshape.model.Model;
import dev.readshape.model.ModelBinder;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problem;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.work.Inbox;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One entry of {@code appends}, for callers on any thread. Requests that wait together share a transaction. */
public final class Append {
    private static final long MOST_WAITING_BYTES = 16 << 20;
    private static final long GROUP_BYTES = 256 << 10;
    private static final Duration LONGEST_GATHERING = Duration.ofMillis(2);
    private static final Duration REBIND_PERIOD = Duration.ofSeconds(2);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);

    /**
     * What became of a request's rows.
     *
     * @param repeated how many were already there, with the same values
     */
    public record Result(int inserted, int repeated) {}

    /** How the spec fits the source: it has a parser or a problem, or neither until the source has been reached. */
    private record Binding(
            @Nullable RowParser parser, @Nullable ReadshapeException problem) {
        static final Binding AWAITED = new Binding(null, null);

        static Binding of(ModelSpec.AppendSpec spec, Catalog catalog) {
            try {
                return new Binding(new RowParser(new ModelBinder(catalog).append(spec)), null);
            } catch (ModelException e) {
                Problem first = e.problems().get(0);
                return new Binding(
                        null,
                        new ReadshapeException(
                                ErrorCode.SHAPE_BROKEN,
                                "%s no longer fits the source: %s".formatted(spec.name(), first.message()),
                                "undo the migration, or change line %d of the model and reload it"
                                        .formatted(first.at().line())));
            }
        }

        RowParser require() {
            if (parser != null) {
                return parser;
            }
            throw problem != null
                    ? problem
                    : new ReadshapeException(
                            ErrorCode.SOURCE_UNAVAILABLE,
                            "the source has been down since the start",
                            GroupWriter.TRY_AGAIN);
        }
    }

    private final Engine engine;
    private final Inbox<Submission> inbox;
    private final GroupWriter writer;
    private final Worker worker;
    private final LongAdder transactions = new LongAdder();
    private final LongAdder insertedRows = new LongAdder();
    private final LongAdder repeatedRows = new LongAdder();
    private final LongAdder failedRequests = new LongAdder();

    private volatile ModelSpec.AppendSpec spec;
    private volatile Binding binding = Binding.AWAITED;

    /** Whether the source has refused the statement itself, as after a migration. */
    private volatile boolean wasRefused;

    Append(Engine engine, ModelSpec.AppendSpec spec) {
        this.engine = engine;
        this.spec = spec;
        inbox = new Inbox<>(
                "appends to " + spec.name(),
                MOST_WAITING_BYTES,
                Submission::weightBytes,
                submission -> submission.answer,
                (submission, reason) -> submission.answer.completeExceptionally(reason));
        writer = new GroupWriter(engine.source(), new UniqueKeys(engine.source()), this::answerOnceServed, this::fail);
        worker = new Worker("append-" + spec.name(), REBIND_PERIOD, this::step);
    }

    public String name() {
        return spec.name().value();
    }

    /** The table and its columns. Throws if a migration has broken the append. */
    public Model.Append model() {
        return binding.require().append();
    }

    /**
     * Inserts a JSON object or an array of them, all or none, without blocking. The future completes once the rows are
     * committed and being served. It fails with {@code INVALID_ARGUMENT} for a wrong row, {@code CONFLICT} for a
     * clashing or broken key, and {@code OVERLOADED} where too much is waiting. Its callbacks must not block.
     */
    public CompletableFuture<Result> insert(byte[] json) {
        try {
            Submission submission = new Submission(binding.require().parse(json), json.length);
            if (inbox.add(submission)) {
                worker.wake();
            }
            return submission.answer;
        } catch (ReadshapeException e) {
            failedRequests.increment();
            return CompletableFuture.failedFuture(e);
        }
    }

    Append start(Optional<Catalog> catalog) {
        change(spec, catalog);
        worker.start();
        return this;
    }

    /** There is no catalog while the source has been down since the start. */
    synchronized void change(ModelSpec.AppendSpec changed, Optional<Catalog> catalog) {
        spec = changed;
        binding = catalog.map(found -> Binding.of(changed, found)).orElse(Binding.AWAITED);
        wasRefused = false;
    }

    boolean awaitsSource() {
        return binding.equals(Binding.AWAITED);
    }

    Status.ShapeStatus status() {
        ReadshapeException broken = binding.problem();
        Map<String, Long> figures = new LinkedHashMap<>();
        figures.put("insertedRows", insertedRows.sum());
        figures.put("repeatedRows", repeatedRows.sum());
        figures.put("transactions", transactions.sum());
        figures.put("failedRequests", failedRequests.sum());
        return new Status.ShapeStatus(
                name(),
                "append",
                broken == null ? "serving" : "broken",
                broken == null ? null : broken.getMessage(),
                broken == null ? null : broken.hint(),
                false,
                true,
                0,
                0,
                0,
                0,
                0,
                figures,
                null,
                null);
    }

    void close() {
        fail(
                inbox.close(STOP_PATIENCE),
                new ReadshapeException(
                        ErrorCode.OVERLOADED,
                        "the server is stopping, or a reload has removed this append",
                        GroupWriter.TRY_AGAIN));
        worker.close();
    }

    private boolean step() {
        List<Submission> group = inbox.take(GROUP_BYTES);
        // Before the write, since a step that throws fails its requests, even those that are committed.
        if (wasRefused || (binding.parser() == null && engine.hasReachedSource())) {
            Catalog catalog = engine.source().catalog();
            synchronized (this) {
                change(spec, Optional.of(catalog));
            }
        }
        writer.write(group);
        return !group.isEmpty();
    }

    /**
     * It waits a moment for the stream, and so lets the next group grow. A transaction and its way through the stream
     * cost as much as many rows.
     */
    private void answerOnceServed(List<Submission> committed, OptionalLong id) {
        transactions.increment();
        for (Submission submission : committed) {
            insertedRows.add(submission.result().inserted());
            repeatedRows.add(submission.result().repeated());
        }
        long deadline = Waits.deadline(LONGEST_GATHERING);
        List<WriteDialect.Rows> first = committed.get(0).runs;
        if (id.isPresent()
                && !first.isEmpty()
                && engine.awaitTransaction(id.getAsLong(), first.get(0).table(), deadline)) {
            answer(committed, null);
            return;
        }
        CountDownLatch answered = new CountDownLatch(1);
        var unused = engine.awaitStream().whenComplete((served, failure) -> {
            answered.countDown();
            answer(committed, failure);
        });
        Waits.block(() -> {
            boolean unusedResult = answered.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        });
    }

    private void answer(List<Submission> committed, @Nullable Throwable failure) {
        if (failure == null) {
            inbox.release(committed);
            committed.forEach(submission -> submission.answer.complete(submission.result()));
        } else {
            fail(
                    committed,
                    new ReadshapeException(
                            ErrorCode.SOURCE_UNAVAILABLE,
                            "the rows are committed, but are not being served yet: "
                                    + ReadshapeException.of(failure).getMessage(),
                            "do not send them again unless they have a unique key"));
        }
    }

    private void fail(List<Submission> submissions, ReadshapeException failure) {
        if (failure.code() == ErrorCode.SHAPE_BROKEN) {
            wasRefused = true;
        }
        inbox.release(submissions);
        failedRequests.add(submissions.size());
        submissions.forEach(submission -> submission.answer.completeExceptionally(failure));
    }
}
