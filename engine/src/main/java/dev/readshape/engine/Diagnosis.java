package dev.readshape.engine;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.Status.Problem;
import dev.readshape.engine.Status.Problem.Kind;
import dev.readshape.engine.follow.Health;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.work.ThreadMonitor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one definition of what is wrong with an engine. Readiness, the status and the metrics all come from it. */
record Diagnosis(EngineParts core) {
    private static final String SOURCE = "source";

    /** Everything that is wrong, gravest first. A load that is under way is not wrong. */
    List<Problem> all(List<Status.ShapeStatus> shapes) {
        List<Problem> problems = new ArrayList<>();
        death().ifPresent(problems::add);
        Optional<Problem> source = ofSource();
        source.ifPresent(problems::add);
        core.archive
                .problem()
                .ifPresent(reason -> problems.add(new Problem(
                        Kind.DISK_FAILING.id(), "data folder", reason, "free some space, or repair the disk")));
        for (Status.ShapeStatus shape : shapes) {
            if (shape.problem() != null) {
                problems.add(new Problem(
                        kindOf(shape).id(),
                        shape.name(),
                        shape.problem(),
                        requireNonNullElse(shape.hint(), "see the log")));
            }
        }
        // Nearly every worker fails while the source does, and some failures have been named above.
        for (ThreadMonitor.Failure failure : core.threads.failing()) {
            String reason = failure.reason().getMessage();
            if (source.isEmpty()
                    && problems.stream().noneMatch(known -> known.message().contains(reason))) {
                problems.add(problem(Kind.THREAD_FAILING, failure.thread(), failure.reason()));
            }
        }
        return List.copyOf(problems);
    }

    Optional<Problem> death() {
        return core.threads.death().map(death -> problem(Kind.THREAD_DEAD, death.thread(), death.reason()));
    }

    /** Why the source is not being followed. It takes no lock that a stuck thread could hold. */
    Optional<Problem> ofSource() {
        Health health = core.supervisor.health();
        return health.outage()
                .map(outage -> problem(Kind.SOURCE_UNAVAILABLE, SOURCE, outage))
                .or(() -> needsSetup(core.supervisor.inspection().fault()))
                .or(() -> health.repeatedFailure().map(failure -> problem(Kind.STREAM_FAILING, SOURCE, failure)))
                .or(() -> health.delay().map(delay -> problem(Kind.STREAM_BEHIND, SOURCE, delay)));
    }

    private static Optional<Problem> needsSetup(Inspection.@Nullable Fault fault) {
        return Optional.ofNullable(fault)
                .map(lost -> new Problem(Kind.NEEDS_SETUP.id(), SOURCE, lost.reason(), lost.hint()));
    }

    private static Kind kindOf(Status.ShapeStatus shape) {
        if (shape.state().equals("read_through")) {
            return Kind.READ_THROUGH;
        }
        return switch (shape.kind()) {
            case "sink" -> Kind.SINK_FAILING;
            case "search" -> Kind.SEARCH_FAILING;
            case "counter" -> shape.state().equals("broken") ? Kind.SHAPE_BROKEN : Kind.FLUSH_FAILING;
            default -> Kind.SHAPE_BROKEN;
        };
    }

    private static Problem problem(Kind kind, String subject, ReadshapeException reason) {
        return new Problem(kind.id(), subject, reason.getMessage(), reason.hint());
    }
}
