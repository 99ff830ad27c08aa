package dev.readshape.engine;

import dev.readshape.engine.follow.Health;
import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Source;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Gathers a {@link Status} from the engine's parts. */
record StatusReport(EngineParts core, Source source, Reloader reloader) {
    private static final int MOST_STATEMENTS = 20;

    Status of(boolean ready, String instance, List<Status.ShapeStatus> shapes, Optional<ProxyStatus> proxy) {
        Memory memory = core.memory;
        return new Status(
                ready,
                new Diagnosis(core).all(shapes),
                instance,
                reloader.count(),
                reloader.isReloading(),
                sourceStatus(),
                memory.usedBytes(),
                memory.budgetBytes(),
                core.archive.problem().orElse(null),
                shapes,
                memory.locked(
                        () -> memory.views().stream().map(StatusReport::view).toList()),
                core.supervisor.missingIndexes(),
                null,
                proxy.map(all -> all.cut(MOST_STATEMENTS)).orElse(null));
    }

    private static Status.ViewStatus view(HeldView held) {
        return new Status.ViewStatus(
                held.view().toString(),
                held.mode().name().toLowerCase(Locale.ROOT),
                held.size(),
                held.bytes(),
                held.users().stream()
                        .map(user -> user.viewSet().shape().name())
                        .distinct()
                        .toList());
    }

    private Status.SourceStatus sourceStatus() {
        Inspection inspection = core.supervisor.inspection();
        Health health = core.supervisor.health();
        Optional<Status.Problem> problem = new Diagnosis(core).ofSource();
        String state = health.isFollowing() && problem.isEmpty() ? "following" : "catching_up";
        if (health.outage().isPresent()) {
            state = "unavailable";
        } else if (inspection.fault() != null) {
            state = "needs_setup";
        }
        return new Status.SourceStatus(
                source.description(),
                state,
                problem.map(Status.Problem::message).orElse(null),
                problem.map(Status.Problem::hint).orElse(null),
                health.ageMillis().orElse(core.commitFence.lag().toMillis()),
                inspection.backlog().size(),
                inspection.backlog().unit(),
                inspection.backlog().whileStopped(),
                core.applier.changeCount(),
                core.fetcher.snapshotReads().count(),
                core.rebuilder.rebuiltCount());
    }

    static Status.ShapeStatus shape(
            String name, String kind, ShapeState shapeState, long hits, long misses, Map<String, Long> figures) {
        Supplier<Status.ShapeStatus> report = () -> describe(name, kind, shapeState, hits, misses, figures);
        return shapeState instanceof ShapeState.Held held
                ? held.shape().memory().locked(report)
                : report.get();
    }

    private static Status.ShapeStatus describe(
            String name, String kind, ShapeState shapeState, long hits, long misses, Map<String, Long> figures) {
        HeldShape held = null;
        Inspection.Fault fault = null;
        String state;
        if (shapeState instanceof ShapeState.Held inMemory) {
            held = inMemory.shape();
            state = held.isLoading() ? "loading" : "serving";
        } else if (shapeState instanceof ShapeState.Passed) {
            state = "serving";
        } else if (shapeState instanceof ShapeState.ReadThrough through) {
            fault = through.fault();
            state = "read_through";
        } else {
            fault = fault(((ShapeState.Broken) shapeState).reason());
            state = "broken";
        }
        ViewSet views = shapeState instanceof ShapeState.Broken ? null : shapeState.viewSetOrThrow();
        return new Status.ShapeStatus(
                name,
                kind,
                state,
                fault == null ? null : fault.reason(),
                fault == null ? null : fault.hint(),
                shapeState instanceof ShapeState.ReadThrough,
                held != null
                        && held.views().stream()
                                .allMatch(view -> view.mode() == HeldView.Mode.COMPLETE
                                        || !view.view().isEnumerable())
                        && !held.views().isEmpty()
                        && held.views().get(0).mode() == HeldView.Mode.COMPLETE,
                held == null ? 0 : held.keyCount(),
                held == null ? 0 : held.bytes(),
                held == null ? 0 : held.staleCount(),
                hits,
                misses,
                figures,
                views == null ? null : views.shape().strategy().id(),
                views == null ? null : views.shape().reason());
    }

    private static Inspection.Fault fault(ReadshapeException failure) {
        return new Inspection.Fault(failure.getMessage(), failure.hint());
    }
}
