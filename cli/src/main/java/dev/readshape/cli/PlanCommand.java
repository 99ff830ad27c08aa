package dev.readshape.cli;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.plan.source.Source;
import dev.readshape.planner.cost.CostPlan;
import dev.readshape.planner.cost.Variant;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.report.Report;
import dev.readshape.planner.workload.Setting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        description = "Recommends a layout for each access pattern, and prints what it costs. It needs no database.")
final class PlanCommand implements Callable<Integer> {
    private static final double MOST_SCALE = 1e6;

    @Option(
            names = "--vary",
            paramLabel = "PATH=A,B",
            description = "Compare values, as in documents.tracking.keep=30d,90d. It can be repeated.")
    private List<String> variations = new ArrayList<>();

    @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiply every rate and every table.")
    private double scale = 1;

    @Option(names = "--offline", description = "Leave the source alone, and plan from the workload only.")
    private boolean offline;

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Mixin
    private ReportOptions report = new ReportOptions();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        if (!(scale >= 1 / MOST_SCALE && scale <= MOST_SCALE)) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "--scale cannot be " + scale,
                    "write a positive factor of up to a million, such as 10");
        }
        report.check();
        Duration timeLimit = report.timeLimit();
        Mapping tree = model.read();
        ModelSpec spec = model.parse(tree);
        if (spec.workload() == null && spec.shapes().isEmpty()) {
            throw new ModelException(
                    tree.at(),
                    "the model has no documents, lists or `workload` to plan",
                    spec.queries().isEmpty()
                            ? "write one, or start from `readshape init`"
                            : "for its queries, run `readshape explain`");
        }
        String reason = offline ? "--offline is set" : model.whyNoSource(spec).orElse(null);
        if (reason == null) {
            try (Source source = model.connect(spec)) {
                Evidence evidence = new Evidence(source, timeLimit);
                return publish(tree, spec, each -> CostPlan.of(each, evidence, scale));
            } catch (ReadshapeException e) {
                if (e.code() == ErrorCode.INVALID_MODEL || e.code() == ErrorCode.INVALID_ARGUMENT) {
                    throw e;
                }
                reason = e.getMessage().replaceFirst("\\.$", "");
            }
        }
        String why = reason;
        return publish(tree, spec, each -> CostPlan.withoutSource(each, why, scale));
    }

    private int publish(Mapping tree, ModelSpec spec, Function<ModelSpec, CostPlan> planner) {
        CostPlan plan = planner.apply(spec);
        List<Variant> variants = new ArrayList<>();
        for (List<Setting> settings : Setting.combinations(variations)) {
            Mapping varied = tree;
            for (Setting setting : settings) {
                varied = setting.applyTo(varied);
            }
            variants.add(new Variant(settings, planner.apply(model.parse(varied))));
        }
        Map<String, Object> json = plan.toJson();
        json.put("variants", variants.stream().map(Variant::toJson).toList());
        report.publish(printer, json, Report.of(String.valueOf(spec.file().getFileName()), plan, variants));
        return Main.DONE;
    }
}
