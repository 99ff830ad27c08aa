package dev.readshape.engine;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Changes an engine's model: it checks the file, has the new shapes loaded beside the served ones, and then switches. A right
 * model that comes during the load takes over from the one being loaded, so no load can block a later reload.
 */
final class Reloader implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Reloader.class.getName());
    private static final Duration POLL_PERIOD = Duration.ofMillis(20);

    /** The callers that one reading of the file will answer. */
    private record Request(BiConsumer<ModelSpec, Problems> check, CompletableFuture<ModelChanges> outcome) {}

    private record Load(NextModel model, Request request) {}

    private final Engine engine;
    private final EngineParts core;
    private final Worker worker = new Worker("reload", Duration.ofMinutes(1), this::step);
    private final AtomicReference<@Nullable Request> waiting = new AtomicReference<>();
    private final Set<Request> unanswered = ConcurrentHashMap.newKeySet();
    private final AtomicLong count = new AtomicLong();
    private @Nullable Load load;
    private volatile boolean closed;

    Reloader(Engine engine, EngineParts core) {
        this.engine = engine;
        this.core = core;
    }

    void start() {
        worker.start();
    }

    CompletableFuture<ModelChanges> reload(BiConsumer<ModelSpec, Problems> check) {
        Request request = requireNonNull(waiting.updateAndGet(
                earlier -> earlier != null ? earlier : new Request(check, new CompletableFuture<>())));
        unanswered.add(request);
        var unused =
                core.threads.guard(request.outcome()).whenComplete((changes, failure) -> unanswered.remove(request));
        if (closed) {
            request.outcome().completeExceptionally(stopping());
        }
        worker.wake();
        return request.outcome().copy();
    }

    boolean isReloading() {
        return unanswered.stream().anyMatch(request -> !request.outcome().isDone());
    }

    /** How many have succeeded. */
    long count() {
        return count.get();
    }

    /** Returns once the features are no longer being changed. It does not wait for a load. */
    @Override
    public synchronized void close() {
        closed = true;
        worker.stop();
        unanswered.forEach(request -> request.outcome().completeExceptionally(stopping()));
    }

    private boolean step() {
        Request request = waiting.getAndSet(null);
        Load current = load;
        if (request != null) {
            attempt(request, () -> begin(request));
        } else if (current != null) {
            attempt(current.request(), () -> finishIfLoaded(current));
        }
        return load != null;
    }

    private void attempt(Request request, Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            ReadshapeException reason = ReadshapeException.of(e);
            LOG.log(
                    Level.WARNING,
                    "the reload failed: %s; %s".formatted(reason.getMessage(), reason.hint()),
                    reason.code() == ErrorCode.INTERNAL ? e : null);
            try {
                if (load != null && load.request().equals(request)) {
                    release();
                }
            } finally {
                request.outcome().completeExceptionally(reason);
            }
        }
    }

    private void begin(Request request) {
        Problems problems = new Problems();
        ModelSpec spec = engine.model().readAgain(problems);
        request.check().accept(spec, problems);
        List<Watch> watches;
        try {
            watches = CheckedModel.of(
                            spec, problems, engine.source(), engine.source().catalog())
                    .watches();
        } catch (ReadshapeException e) {
            problems.throwIfAny(); // The model's own mistakes come before the source's being away.
            throw e;
        }
        engine.check(spec);
        requireCaptured(watches);

        NextModel next = engine.next(spec);
        Load earlier = load;
        load = new Load(next, request);
        if (earlier != null) {
            var unused = request.outcome().whenComplete((changes, failure) -> {
                if (failure == null) {
                    earlier.request().outcome().complete(changes);
                } else {
                    earlier.request().outcome().completeExceptionally(failure);
                }
            });
        }
        Waits.result(core.supervisor.holdBeside(next.shapes));
        change(() -> {
            engine.release();
            engine.prepare(next);
        });
    }

    /** Shapes that share a table are vouched for together, so a column that capture lacks would cost all of them their memory. */
    private void requireCaptured(List<Watch> watches) {
        String instance = engine.options().instance();
        Inspection served = core.supervisor.inspection();
        Inspection wanted = engine.source().capture(instance).inspect(watches);
        for (Watch watch : watches) {
            Inspection.TableState now = served.tables().get(watch.table().name());
            Inspection.TableState then = wanted.tables().get(watch.table().name());
            Inspection.Fault fault = then == null
                    ? new Inspection.Fault("the source lacks " + watch.table(), Capture.setupHint(instance))
                    : then.fault();
            if (fault != null && (now == null || now.fault() == null)) {
                throw new ReadshapeException(
                        ErrorCode.SOURCE_NOT_READY,
                        "the new model cannot be followed yet: " + fault.reason(),
                        fault.hint() + ", and then reload again");
            }
        }
    }

    private void finishIfLoaded(Load finished) {
        Map<String, ShapeState> states = core.supervisor.states().of(finished.model().shapes);
        if (!core.supervisor.states().haveLoaded(states) || !engine.isPrepared()) {
            Waits.sleep(POLL_PERIOD);
            return;
        }
        states.values().forEach(ShapeState::viewSetOrThrow); // A migration may have come during the load.
        new ViewPrefill(core, () -> closed || waiting.get() != null)
                .run(core.supervisor.states().served(), states);
        if (waiting.get() != null) {
            return;
        }
        ModelChanges changes =
                ModelChanges.between(engine.model(), finished.model().spec());
        change(() -> engine.commit(finished.model()));
        count.incrementAndGet();
        try {
            release();
        } finally {
            // The new model is being served, whatever becomes of the old one's parts.
            LOG.log(Level.INFO, "reloaded the model: " + changes);
            finished.request().outcome().complete(changes);
        }
    }

    /** Lets go of whatever the served model does not use. While the source is away, the views go once it is back. */
    private void release() {
        load = null;
        CompletableFuture<Boolean> freed = core.supervisor.holdServedAlone();
        if (!closed) {
            change(engine::release);
            freed.exceptionally(failure -> false).join();
            core.tables.dropRetired();
            core.archive.requestCheckpoint();
        }
    }

    private synchronized void change(Runnable action) {
        if (closed) {
            throw stopping();
        }
        action.run();
    }

    private static ReadshapeException stopping() {
        return new ReadshapeException(
                ErrorCode.SOURCE_UNAVAILABLE, "the server is stopping", "its next start reads the model again");
    }
}
