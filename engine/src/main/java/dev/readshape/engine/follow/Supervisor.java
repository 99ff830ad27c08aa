package dev.readshape.engine.follow;

import static java.util.stream.Collectors.toSet;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.SharedRun;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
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
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

    /** The engine's parts that it works with. */
    public record Parts(
            Source source,
            Capture capture,
            List<OwnTable> ownTables,
            Memory memory,
            Archive archive,
            SnapshotReads snapshotReads,
            ChangeApplier applier,
            CommitFence commitFence,
            boolean mends) {}

    /** What the served shapes in memory were made from. */
    public record Placement(Binding binding, Inspection inspection) {}

    private final Parts parts;
    private final SharedRun checks = new SharedRun();
    private final Worker worker = new Worker("supervisor", PERIOD, this::step);
    private final ShapeStates states;
    private final Health health;
    private final CaptureRepair repair;
    private final CatalogWatch catalogWatch;
    private final CurrentStream stream;

    /** Null unless queries can be adopted just now. */
    private volatile @Nullable AdoptedSet adopted;

    private List<AdoptedSet.Member> placedMembers = List.of();

    /** The shapes that are served, and then any that are being loaded to take their place. It changes under the writers' lock. */
    private volatile List<ShapeSet> wanted;

    private volatile Bindings bindings;

    /** Whether memory holds what the bindings and the inspection call for. */
    private boolean placed;

    private volatile Placement placement;

    /** Empty until the first check: no stamp was taken before the first binding read the catalog. */
    private String boundStamp = "";

    private long nextRebind = System.nanoTime();

    private volatile Inspection inspection;

    /** As {@link Capture#unannouncedStamp} was before the last inspection; null unless that left every shape as it should be. */
    private volatile @Nullable String actedOn;

    public Supervisor(Parts parts, Binding binding, Inspection inspection) {
        this.parts = parts;
        wanted = List.of(binding.shapes());
        bindings = new Bindings(List.of(binding));
        states = new ShapeStates(binding.shapes(), parts.memory());
        this.inspection = inspection;
        placement = new Placement(binding, inspection);

        stream = new CurrentStream(parts, this::checkAfter, worker::wake);
        health = new Health(parts.memory(), parts.commitFence());
        repair = new CaptureRepair(parts.capture(), parts.ownTables());
        catalogWatch = new CatalogWatch(parts.capture());
    }

    /** Every shape has a state once this returns. */
    public void start() {
        replaceShapes();
        worker.start();
    }

    public ShapeStates states() {
        return states;
    }

    public Placement placement() {
        return placement;
    }

    public Inspection inspection() {
        return inspection;
    }

    /** For the shapes that are served, and any that are being loaded to take their place. */
    public List<String> missingIndexes() {
        return bindings.missingIndexes();
    }

    public Health health() {
        return health;
    }

    /** Has it keep an {@link #adopted} set from now on. It completes as {@link #check} does. */
    public CompletableFuture<Boolean> startAdopting() {
        catalogWatch.turnOn();
        return check();
    }

    /** Has capture mended for tables that adopted queries would read. That counts as a migration, so they are adopted anew. */
    public void mend(List<Table> tables) {
        repair.request(tables);
    }

    /** Null while capture is lost, and for a moment after each migration. */
    public @Nullable AdoptedSet adopted() {
        return adopted;
    }

    /** Completes once an inspection that began after this call has been acted on. */
    public CompletableFuture<Boolean> check() {
        CompletableFuture<Boolean> checked = checks.join();
        worker.wake();
        return checked;
    }

    /** Whether a query that has failed is worth another try: its connection may have been cut, or a migration not been noticed yet. */
    public boolean recovers() {
        Waits.sleep(RETRY_PAUSE);
        return health.outage().isEmpty()
                && check().exceptionally(failure -> false).join();
    }

    /** Whether the stream tells of each migration, so that it is acted on before any later change is applied. */
    boolean isToldOfMigrations() {
        return actedOn != null;
    }

    boolean hasActedOn(String unannouncedStamp) {
        return unannouncedStamp.equals(actedOn);
    }

    /**
     * Holds some shapes beside the served ones, in place of any that were. Views that the two have in common are held once. It
     * completes as {@link #check} does.
     */
    public CompletableFuture<Boolean> holdBeside(ShapeSet shapes) {
        return want(List.of(states.servedSet(), shapes));
    }

    /** Frees all that the served shapes do not use. It completes as {@link #check} does. */
    public CompletableFuture<Boolean> holdServedAlone() {
        return want(List.of(states.servedSet()));
    }

    /** Serves from now on the shapes that were held beside the served ones. It asks nothing of the source, and so cannot fail. */
    public void switchTo(ShapeSet shapes) {
        parts.memory().runLocked(() -> {
            states.serve(shapes, states.of(shapes));
            wanted = List.of(shapes);
            states.dropBeside();
        });
    }

    /** Lets the source discard what is safely on disk here. Any thread. */
    public boolean confirm() {
        stream.confirm();
        return false;
    }

    @Override
    public void close() {
        worker.close();
        stream.close();
        checks.close(ReadshapeException.stopping());
    }

    private CompletableFuture<Boolean> want(List<ShapeSet> shapes) {
        parts.memory().runLocked(() -> {
            wanted = shapes;
            states.dropBeside();
        });
        return check();
    }

    private boolean step() {
        boolean awaited = checks.isAwaited();
        checks.run(() -> {
            try {
                reconcile(awaited);
            } catch (RuntimeException | OutOfMemoryError e) {
                actedOn = null;
                // An open stream would keep PostgreSQL from shutting down.
                stream.stop();
                ReadshapeException reason = ReadshapeException.of(e);
                lose(reason);
                throw reason;
            }
        });
        return false;
    }

    private void reconcile(boolean awaited) {
        closeFailedStream();
        String stamp =
                retrying(() -> parts.capture().unannouncedStamp(Patience.FULL)).orElse(null);
        inspect(awaited);
        if (stream.isClosed()) {
            // The source has kept it waiting, and it must not now mend capture or take the replication slot.
            throw ReadshapeException.stopping();
        }
        if (parts.mends() && repair.run(inspection, bindings.watches())) {
            if (inspection.fault() != null) {
                // Whatever was written while capture was lost is in no stream.
                stream.stop();
                discardAll();
            }
            inspect(awaited);
        }
        if (catalogWatch.hasChanged(stamp)) {
            adopted = null;
        }
        if (inspection.fault() != null) {
            actedOn = null;
            stream.stop();
            discardAll();
            replaceShapes();
            parts.commitFence().noteNothingHeld();
            health.noteNothingHeld();
            return;
        }
        parts.commitFence().noteHolding();
        replaceShapes();
        if (!stream.isOpen()) {
            try {
                health.resume(stream.open());
            } catch (GapException e) {
                LOG.log(Level.WARNING, e.getMessage() + "; loading the shapes from the source again");
                discardAll();
                replaceShapes();
                health.resume(stream.open());
            }
        }
        if (adopted == null && catalogWatch.isWatching()) {
            adopted = new AdoptedSet(parts.memory().views());
        }
        boolean settled = inspection.schemaStamp().equals(boundStamp)
                && states.served().values().stream()
                        .noneMatch(
                                state -> state instanceof ShapeState.Broken || state instanceof ShapeState.ReadThrough);
        actedOn = settled ? stamp : null;
        health.checkProgress(inspection.backlog().needsMark(), parts.applier().transactionCount());
    }

    /** The connection may simply have been cut. */
    private static <T> T retrying(Supplier<T> call) {
        try {
            return call.get();
        } catch (ReadshapeException e) {
            return call.get();
        }
    }

    /** A commit can be in the stream before the catalog shows it. It blocks until then. */
    private CompletableFuture<Boolean> checkAfter(long transactionId) {
        parts.snapshotReads().awaitVisible(transactionId);
        catalogWatch.noteMigration();
        return check();
    }

    private void inspect(boolean awaited) {
        Inspection latest = retrying(() -> parts.capture().inspect(bindings.inspected()));
        boolean retryBroken = bindings.hasBrokenShapes() && (awaited || Waits.hasPassed(nextRebind));
        boolean outdated = retryBroken || !latest.schemaStamp().equals(boundStamp);
        List<ShapeSet> shapes = wanted;
        if (outdated || !bindings.areOf(shapes)) {
            bindings = bindings.next(shapes, outdated, parts.source(), parts.memory());
            placed = false;
            nextRebind = Waits.deadline(REBIND_PERIOD);
            // The stamp from before the catalog was read, so that a migration in between is not missed.
            boundStamp = latest.schemaStamp();
            latest = parts.capture().inspect(bindings.inspected());
        }
        if (!vouchAlike(latest, inspection)) {
            placed = false;
        }
        inspection = latest;
    }

    private static boolean vouchAlike(Inspection one, Inspection other) {
        return one.tables().equals(other.tables()) && Objects.equals(one.fault(), other.fault());
    }

    private void closeFailedStream() {
        Throwable failure = stream.failure();
        if (failure == null) {
            return;
        }
        stream.stop();
        if (failure instanceof ReadshapeException lost) {
            lose(lost);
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

    private void lose(ReadshapeException reason) {
        if (!stream.isClosed()) {
            health.lose(reason);
            parts.commitFence().interrupt(reason);
        }
    }

    private void discardAll() {
        adopted = null;
        catalogWatch.noteMigration(); // The gap may hide one.
        stream.forgetPosition();
        parts.snapshotReads().forgetAll();
        if (!parts.memory().views().isEmpty() || parts.archive().syncPosition() != null) {
            parts.memory().runLocked(() -> hold(List.of()));
            placed = false;
        }
    }

    private void replaceShapes() {
        Memory memory = parts.memory();
        if (placed
                && members().equals(placedMembers)
                && memory.shapes().stream().noneMatch(HeldShape::isRetired)) {
            return;
        }
        ShapePool pool = new ShapePool(memory);
        List<Binding> bound = bindings.all();
        List<List<HeldShape>> sets = bound.stream()
                .map(binding ->
                        binding.trusted(inspection).stream().map(pool::find).toList())
                .toList();
        List<HeldShape> shapes =
                new ArrayList<>(sets.stream().flatMap(List::stream).distinct().toList());
        List<HeldView> viewsBefore = memory.views();
        if (!shapes.stream()
                .flatMap(shape -> shape.views().stream())
                .collect(toSet())
                .equals(viewsBefore.stream().filter(view -> !view.isAdopted()).collect(toSet()))) {
            stream.stop();
            adopted = null;
        }
        List<AdoptedSet.Member> members = members();
        List<HeldShape> ofMembers =
                members.stream().map(member -> pool.find(member.layout)).toList();
        shapes.addAll(ofMembers);
        // Together, so that whoever listens to a shape finds its successor as soon as it retires.
        memory.runLocked(() -> {
            for (int i = 0; i < sets.size(); i++) {
                Binding binding = bound.get(i);
                Map<String, ShapeState> byName = binding.shapeStates(sets.get(i), inspection);
                if (wanted.indexOf(binding.shapes()) == 0) {
                    states.serve(binding.shapes(), byName);
                } else if (wanted.contains(binding.shapes())) {
                    states.holdBeside(binding.shapes(), byName);
                }
            }
            if (!shapes.equals(memory.shapes()) || !stream.isOpen()) {
                hold(shapes);
            }
        });
        if (!Set.copyOf(memory.views()).equals(Set.copyOf(viewsBefore))) {
            stream.reroute();
        }
        for (int i = 0; i < members.size(); i++) {
            members.get(i).shape = ofMembers.get(i);
        }
        placedMembers = members;
        if (!placement.binding().equals(bound.get(0)) || !vouchAlike(placement.inspection(), inspection)) {
            placement = new Placement(bound.get(0), inspection);
        }
        placed = true;
    }

    private List<AdoptedSet.Member> members() {
        AdoptedSet set = adopted;
        return set == null ? List.of() : set.members();
    }

    private void hold(List<HeldShape> shapes) {
        parts.memory().hold(shapes);
        parts.archive().recordShapes(stream.position());
    }
}
