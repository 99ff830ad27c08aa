package dev.readshape.engine.follow;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.counter.CounterSetup;
import dev.readshape.engine.held.HeldShape;
import dev.readshape.engine.held.Memory;
import dev.readshape.engine.held.Router;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.source.Capture;
import dev.readshape.engine.source.GapException;
import dev.readshape.engine.source.Inspection;
import dev.readshape.engine.source.Position;
import dev.readshape.engine.source.Source;
import dev.readshape.engine.source.Watch;
import dev.readshape.engine.work.Rounds;
import dev.readshape.engine.work.Waits;
import dev.readshape.engine.work.Worker;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what is held in line with what capture can vouch for. Every second, and on each sync, it inspects the source.
 * After a migration it binds the model again, mends capture, replaces the shapes that are affected, and reopens the
 * stream.
 */
public final class Supervisor implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Supervisor.class.getName());
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration REBIND_PERIOD = Duration.ofSeconds(5);

    /** The engine's parts that it works with. */
    public record Parts(
            ModelSpec model,
            String instance,
            Source source,
            Capture capture,
            Memory memory,
            Archive archive,
            Readings readings,
            Applier applier,
            Barrier barrier) {}

    private final Parts parts;
    private final Rounds checks = new Rounds();
    private final Worker worker = new Worker("supervisor", PERIOD, this::step);
    private final Health health;
    private final CaptureRepair repair;
    private Binding binding;
    private List<Watch> watches;
    private String boundStamp = "";
    private long nextRebind = System.nanoTime();
    private @Nullable Position position;
    private volatile Inspection inspection;
    private volatile @Nullable Follower follower;
    private volatile Map<String, Standing> standings = Map.of();

    public Supervisor(Parts parts, Binding binding, Inspection inspection, @Nullable Position restored) {
        this.parts = parts;
        this.binding = binding;
        this.inspection = inspection;
        watches = binding.watches();
        position = restored;
        health = new Health(parts.memory(), parts.barrier());
        repair = new CaptureRepair(parts.capture(), new CounterSetup(parts.source(), parts.instance()));
    }

    /** Every shape has a standing once this returns. */
    public void start() {
        replaceShapes(binding.trusted(inspection));
        worker.start();
    }

    public Map<String, Standing> standings() {
        return standings;
    }

    public Inspection inspection() {
        return inspection;
    }

    public Health health() {
        return health;
    }

    /** Completes once an inspection that began after this call has been acted on. */
    public CompletableFuture<Boolean> check() {
        CompletableFuture<Boolean> checked = checks.join();
        worker.wake();
        return checked;
    }

    /** Lets the source discard what is safely on disk here. Any thread. */
    public boolean confirm() {
        Follower current = follower;
        Position synced = current == null ? null : parts.archive().syncPosition();
        // A restart learns which transactions no snapshot sees yet by streaming them again.
        if (current != null
                && synced != null
                && !current.hasEnded()
                && parts.memory().isCaughtUp()
                && parts.readings().areAllSeen()) {
            current.stream().confirm(synced);
        }
        return false;
    }

    @Override
    public void close() {
        worker.close();
        stopFollowing();
        checks.run(() -> {
            throw new ReadshapeException(ErrorCode.SOURCE_UNAVAILABLE, "the server is stopping", "try again");
        });
    }

    private boolean step() {
        boolean awaited = checks.isAwaited();
        checks.run(() -> {
            try {
                reconcile(awaited);
            } catch (RuntimeException e) {
                // An open stream would keep PostgreSQL from shutting down.
                stopFollowing();
                ReadshapeException reason = ReadshapeException.of(e);
                health.lose(reason);
                parts.barrier().interrupt(reason);
                throw reason;
            }
        });
        return false;
    }

    private void reconcile(boolean awaited) {
        buryFailedFollower();
        inspect(awaited);
        if (repair.run(inspection, watches)) {
            inspect(awaited);
        }
        Map<String, Layout> trusted = binding.trusted(inspection);
        if (inspection.fault() != null) {
            stopFollowing();
            discardAll();
            replaceShapes(trusted);
            parts.barrier().standDown();
            health.standDown();
            return;
        }
        parts.barrier().standBy();
        replaceShapes(trusted);
        if (follower == null) {
            try {
                follow();
            } catch (GapException e) {
                LOG.log(Level.WARNING, e.getMessage() + "; loading the shapes from the source again");
                discardAll();
                replaceShapes(trusted);
                follow();
            }
        }
        health.keep(inspection.backlog().needsMark(), parts.applier().transactionCount());
    }

    private void inspect(boolean awaited) {
        Inspection latest;
        try {
            latest = parts.capture().inspect(watches);
        } catch (ReadshapeException e) {
            latest = parts.capture().inspect(watches); // The pooled connection may simply have been cut.
        }
        boolean retryBroken = !binding.broken().isEmpty() && (awaited || Waits.hasPassed(nextRebind));
        if (!latest.schemaStamp().equals(boundStamp) || retryBroken) {
            binding = Binding.of(
                    parts.model(),
                    parts.instance(),
                    parts.source().catalog(),
                    parts.source().dialect(),
                    parts.memory().clock());
            nextRebind = Waits.deadline(REBIND_PERIOD);
            watches = binding.watches();
            // The stamp from before the catalog was read, so that a migration in between is not missed.
            boundStamp = latest.schemaStamp();
            latest = parts.capture().inspect(watches);
        }
        inspection = latest;
    }

    private void buryFailedFollower() {
        Throwable failure = follower == null ? null : follower.failure();
        if (failure == null) {
            return;
        }
        stopFollowing();
        if (failure instanceof ReadshapeException lost) {
            health.lose(lost);
            parts.barrier().interrupt(lost);
            Waits.sleep(Duration.ofMillis(100)); // A stream that fails at once must not be reopened in a tight loop.
            return;
        }
        if (failure instanceof GapException) {
            LOG.log(Level.WARNING, failure.getMessage() + "; loading the shapes from the source again");
        } else {
            LOG.log(Level.ERROR, "applying changes failed; loading the shapes from the source again", failure);
            Waits.sleep(PERIOD);
        }
        discardAll();
    }

    private void discardAll() {
        position = null;
        parts.readings().forgetAll();
        if (!parts.memory().shapes().isEmpty() || parts.archive().syncPosition() != null) {
            hold(List.of());
        }
    }

    private void replaceShapes(Map<String, Layout> trusted) {
        List<HeldShape> shapes = new ArrayList<>();
        trusted.forEach((signature, layout) -> shapes.add(parts.memory().shapes().stream()
                .filter(shape -> shape.signature().equals(signature) && !shape.isRetired())
                .findFirst()
                .orElseGet(() ->
                        new HeldShape(ThreadLocalRandom.current().nextLong(), signature, layout, parts.memory()))));
        if (!shapes.equals(parts.memory().shapes()) || standings.isEmpty()) {
            stopFollowing();
            hold(shapes);
        }
        Map<String, Standing> next = new HashMap<>();
        binding.broken().forEach((name, reason) -> next.put(name, new Standing.Broken(reason)));
        for (Layout layout : binding.layouts()) {
            Binding.fault(layout, inspection)
                    .ifPresent(fault -> next.put(layout.shape().name(), new Standing.ReadThrough(layout, fault)));
        }
        shapes.forEach(shape -> next.put(shape.layout().shape().name(), new Standing.Held(shape)));
        next.forEach((name, standing) -> announce(name, standings.get(name), standing));
        standings = Map.copyOf(next);
    }

    private void hold(List<HeldShape> shapes) {
        parts.memory().runLocked(() -> {
            parts.memory().hold(shapes);
            parts.archive().recordShapes(position);
        });
    }

    private void follow() {
        List<HeldShape> shapes = parts.memory().shapes();
        List<Watch> followed = Watch.merge(shapes.stream()
                .flatMap(shape -> shape.layout().watches().stream())
                .toList());
        Router router = new Router(shapes, followed);
        Follower next = new Follower(parts.capture().open(followed, position), router, parts.applier(), worker::wake);
        follower = next;
        next.start();
        parts.barrier().follow(next);
        health.resume();
    }

    private void stopFollowing() {
        Follower current = follower;
        if (current != null) {
            follower = null;
            current.close();
            parts.memory().runLocked(() -> position = parts.archive().position());
        }
    }

    private static void announce(String name, @Nullable Standing was, Standing now) {
        if (now instanceof Standing.ReadThrough through && !(was instanceof Standing.ReadThrough)) {
            LOG.log(
                    Level.WARNING,
                    "%s is answered from the source: %s; %s"
                            .formatted(
                                    name,
                                    through.fault().reason(),
                                    through.fault().hint()));
        } else if (now instanceof Standing.Broken broken && !(was instanceof Standing.Broken)) {
            LOG.log(
                    Level.WARNING,
                    broken.reason().getMessage() + "; " + broken.reason().hint());
        }
    }
}
