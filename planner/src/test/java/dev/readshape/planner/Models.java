package dev.readshape.planner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.readshape.engine.CheckedModel;
import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.engine.Status;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.YamlFile;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Source;
import dev.readshape.planner.cost.CostPlan;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** Models from text, and a way into the JSON of their results. */
final class Models {
    private Models() {}

    static Mapping tree(String yaml) {
        return YamlFile.parse("model.yaml", yaml.getBytes(UTF_8));
    }

    static ModelSpec parse(Mapping tree) {
        Problems problems = new Problems();
        ModelSpec model = ModelSpec.parse(Path.of("model.yaml"), tree, Map.of(), problems);
        problems.throwIfAny();
        return model;
    }

    static ModelSpec parse(String yaml) {
        return parse(tree(yaml));
    }

    static CostPlan offline(String yaml) {
        return CostPlan.withoutSource(parse(yaml), "there is no source", 1);
    }

    static Source open(Database database) {
        return Source.open(database.url(), Path.of(""));
    }

    static Evidence evidence(Source source) {
        return new Evidence(source, Duration.ofMinutes(1));
    }

    static Object at(Map<String, Object> json, String path) {
        Object node = json;
        for (String name : path.split("\\.", -1)) {
            node = requireNonNull(((Map<?, ?>) node).get(name), path);
        }
        return node;
    }

    static double number(Map<String, Object> json, String path) {
        return ((Number) at(json, path)).doubleValue();
    }

    /** Sets capture up, and runs an engine until it has loaded everything and each kept list has been read. */
    static Status served(ModelSpec model, Source source, Path folder) {
        source.capture(Capture.DEFAULT_INSTANCE)
                .setup(
                        CheckedModel.of(model, new Problems(), source, source.catalog())
                                .watches(),
                        new Capture.SetupOptions(false, true));
        try (Engine engine = Engine.start(
                model, source, new EngineOptions(Capture.DEFAULT_INSTANCE, folder, 256 << 20, Clock.systemUTC()))) {
            Await.until("the engine is ready", engine::isReady);
            // A list with `keep` fetches its rows' children at the first query that stays within it.
            for (ShapeSpec shape : model.shapes()) {
                if (shape.kind() == ShapeKind.LIST && shape.keep() != null) {
                    Map<String, List<String>> recent = Map.of(
                            shape.keep().column().value(),
                            List.of("gte." + LocalDate.now(ZoneOffset.UTC).minusDays(3)));
                    engine.list(shape.name().value())
                            .query(List.of(), recent, false)
                            .join()
                            .close();
                }
            }
            return engine.status();
        }
    }
}
