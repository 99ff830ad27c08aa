package dev.readshape.planner;

import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Source;
import dev.readshape.planner.cost.CostPlan;
import dev.readshape.planner.evidence.Evidence;
import java.time.Duration;
import java.util.Map;

/** The short way to a plan, for a program that has a source open. */
public final class Planner {
    /** How long one query for statistics or a sample may take, unless the caller says otherwise. */
    public static final Duration DEFAULT_TIME_LIMIT = Duration.ofSeconds(10);

    private Planner() {}

    /**
     * The model's plan, as {@code plan --json} prints it: maps, lists, text and numbers. For instance,
     * {@code shapes.NAME.memory_bytes} predicts the memory that a shape's status reports. A model needs no workload.
     *
     * <p>It blocks while it samples the source, so keep the result.
     *
     * @throws ReadshapeException if the workload is wrong or the source fails
     */
    public static Map<String, Object> plan(ModelSpec model, Source source) {
        return CostPlan.of(model, new Evidence(source, DEFAULT_TIME_LIMIT), 1).toJson();
    }
}
