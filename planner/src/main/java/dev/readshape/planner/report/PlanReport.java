package dev.readshape.planner.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.readshape.planner.cost.Advice;
import dev.readshape.planner.cost.CostPlan;
import dev.readshape.planner.cost.Variant;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.report.Report.Block;
import dev.readshape.planner.report.Report.Chart;
import dev.readshape.planner.report.Report.Grid;
import dev.readshape.planner.report.Report.Section;
import dev.readshape.planner.workload.Setting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Lays out a plan. A section with nothing in it is left out. */
record PlanReport(CostPlan plan, List<Variant> variants) {
    private static final int MOST_SIDE_BY_SIDE = 4;

    private static final String LAYOUTS =
            "\"single\" is the database alone. \"split\" adds Readshape, which answers from memory for all that the model declares, and leaves out the joins that a scan does not need.";

    Report report(String model) {
        List<Section> sections = List.of(
                new Section(
                                "Advice",
                                plan.patterns().stream()
                                        .<Block>map(PlanReport::advice)
                                        .toList())
                        .introducedBy(
                                "Each verdict follows from the figures under it. A load is a share of one database engine."),
                new Section(
                                "Layouts",
                                plan.tables().isEmpty() && plan.patterns().isEmpty() ? List.of() : layouts())
                        .introducedBy(LAYOUTS),
                new Section("Patterns", patterns())
                        .introducedBy(
                                "Each pattern with the database alone (single), and with Readshape beside it (split)."),
                new Section("Shapes", inGroups(plan.shapes())),
                new Section(
                        "Queries",
                        plan.queries().stream().<Block>map(PlanReport::query).toList()),
                new Section("Tables", tables()),
                new Section(
                                "Database engines",
                                plan.patterns().isEmpty()
                                        ? List.of()
                                        : List.of(
                                                Grid.sideBySide(plan.capacities()),
                                                Grid.sideBySide(Map.of("limits of one engine", plan.limits()))))
                        .introducedBy(
                                "The size of the database alone (single), beside all that the model declares (split), and once the advice is taken (advised)."),
                new Section("Streams", streams()),
                new Section("Sinks", sinks()),
                new Section("What if " + paths(), whatIf()).introducedBy(LAYOUTS),
                new Section("Notes", plan.notes().isEmpty() ? List.of() : List.of(new Report.Notes(plan.notes()))));
        return new Report(
                "Plan for " + model,
                (plan.source() == null ? "From the workload alone" : "Measured on " + plan.source())
                        + (plan.scale() == 1 ? "" : ", at " + Unit.COUNT.format(plan.scale()) + " times the scale"),
                plan.summary(),
                sections.stream().filter(section -> !section.blocks().isEmpty()).toList());
    }

    private static Report.Card advice(CostPlan.Load load) {
        Advice advice = load.advice();
        return new Report.Card(
                load.name() + ": " + load.description(),
                List.of(advice.verdict().words(), Advice.id(advice.family())),
                advice.reasons(),
                advice.statements(),
                advice.figures());
    }

    private static Report.Card query(CostPlan.Query query) {
        return new Report.Card(
                query.name(),
                List.of(requireNonNullElse(query.strategy(), "strategy unknown")),
                query.indexes().isEmpty()
                        ? List.of(query.description())
                        : List.of(query.description(), "Filling it needs the indexes below."),
                query.indexes(),
                query.figures());
    }

    private List<Block> layouts() {
        Map<String, FigureSet> columns = plan.layouts().byLayout();
        columns.put("split ÷ single", plan.factors());
        return List.of(Grid.sideBySide(columns).withoutZeroRows());
    }

    private List<Block> patterns() {
        if (plan.patterns().isEmpty()) {
            return List.of();
        }
        Map<String, FigureSet> rows = new LinkedHashMap<>();
        plan.patterns()
                .forEach(load -> load.layouts()
                        .byLayout()
                        .forEach((layout, figures) -> rows.put(load.name() + " " + layout, figures)));
        return List.of(
                Grid.stacked(rows),
                new Chart(
                        "Where the load moves",
                        () -> BarChart.html(
                                List.of(operations(), records()), List.of("on the database", "on Readshape"))));
    }

    private BarChart.Panel operations() {
        double all = plan.layouts().split().get("store_ops_per_s").value();
        double database = plan.layouts().split().get("source_ops_per_s").value();
        return new BarChart.Panel(
                "Operations",
                Unit.PER_SECOND,
                List.of(
                        new BarChart.Bar(
                                "single",
                                List.of(plan.layouts()
                                        .single()
                                        .get("store_ops_per_s")
                                        .value())),
                        new BarChart.Bar("split", List.of(database, all - database))));
    }

    private BarChart.Panel records() {
        Function<FigureSet, Double> records =
                layout -> layout.get("read_records_per_s").value()
                        + layout.get("scan_records_per_s").value();
        FigureSet capacity = plan.capacity().split();
        double database = capacity.get("records_per_copy_per_s").value()
                * capacity.get("engines").value();
        return new BarChart.Panel(
                "Records read and scanned",
                Unit.PER_SECOND,
                List.of(
                        new BarChart.Bar(
                                "single", List.of(records.apply(plan.layouts().single()))),
                        new BarChart.Bar(
                                "split",
                                List.of(
                                        database,
                                        Math.max(0, records.apply(plan.layouts().split()) - database)))));
    }

    private List<Block> tables() {
        List<Block> blocks =
                new ArrayList<>(plan.tables().isEmpty() ? List.of() : List.of(Grid.stacked(plan.tables())));
        if (!plan.growth().isEmpty()) {
            blocks.add(new Chart("Storage over time", () -> GrowthChart.html(plan.growth())));
        }
        return blocks;
    }

    private List<Block> streams() {
        Map<String, FigureSet> rows = new LinkedHashMap<>();
        plan.streams().forEach(stream -> rows.put(stream.name(), stream.figures()));
        List<TopologyChart.Node> nodes = plan.streams().stream()
                .map(stream -> new TopologyChart.Node(
                        stream.name(),
                        stream.name(),
                        stream.figures().get("held_gb").toString(),
                        stream.inputs()))
                .toList();
        return rows.isEmpty()
                ? List.of()
                : List.of(
                        Grid.stacked(rows),
                        new Chart("The topology, with what each stream stores", () -> TopologyChart.html(nodes)));
    }

    private List<Block> sinks() {
        Map<String, FigureSet> totals = new LinkedHashMap<>();
        Map<String, FigureSet> copies = new LinkedHashMap<>();
        Map<String, TopologyChart.Node> nodes = new LinkedHashMap<>();
        for (CostPlan.Sink sink : plan.sinks()) {
            totals.put(sink.name() + " (" + sink.kind() + ")", sink.figures());
            copies.put("copies per change in " + sink.name(), sink.copiesPerChange());
            Set<String> tables = sink.copiesPerChange().lines().keySet();
            tables.forEach(table -> nodes.putIfAbsent(table, new TopologyChart.Node(table, table, "table", List.of())));
            String id = sink.name() + " sink";
            nodes.put(
                    id,
                    new TopologyChart.Node(
                            id, sink.name(), sink.figures().get("stored_gb").toString(), List.copyOf(tables)));
        }
        return totals.isEmpty()
                ? List.of()
                : List.of(
                        Grid.stacked(totals),
                        Grid.stacked(copies),
                        new Chart(
                                "The tables that feed each sink",
                                () -> TopologyChart.html(List.copyOf(nodes.values()))));
    }

    private String paths() {
        return variants.stream()
                .limit(1)
                .flatMap(variant -> variant.settings().stream())
                .map(Setting::path)
                .collect(joining(" and ", "", " were"));
    }

    /** Only the figures that differ between the variants are shown. */
    private List<Block> whatIf() {
        if (variants.isEmpty()) {
            return List.of();
        }
        Map<String, FigureSet> columns = new LinkedHashMap<>();
        variants.forEach(variant -> columns.put(variant.title(), everything(variant.plan())));
        Grid grid = Grid.sideBySide(columns);
        List<Grid.Row> baseline = Grid.sideBySide(Map.of("", everything(plan))).rows();
        Set<String> unchanged =
                baseline.stream().map(row -> row.title() + row.figures().get(0)).collect(Collectors.toSet());
        List<Grid.Row> changed = grid.rows().stream()
                .filter(row -> row.figures().stream().anyMatch(figure -> !unchanged.contains(row.title() + figure)))
                .toList();
        return List.of(
                changed.isEmpty()
                        ? new Report.Notes(List.of("No figure would change."))
                        : new Grid(grid.columns(), changed));
    }

    private static FigureSet everything(CostPlan plan) {
        FigureSet all = new FigureSet();
        BiConsumer<String, FigureSet> add = (owner, figures) -> figures.lines()
                .values()
                .forEach(line -> all.put(
                        owner + ": " + line.title(),
                        owner + ": " + line.title(),
                        line.figure().unit(),
                        line.figure()));
        plan.layouts().byLayout().forEach(add);
        plan.capacities().forEach(add);
        plan.shapes().forEach(add);
        plan.queries().forEach(query -> add.accept(query.name(), query.figures()));
        plan.streams().forEach(stream -> add.accept(stream.name(), stream.figures()));
        plan.sinks().forEach(sink -> add.accept(sink.name(), sink.figures()));
        return all;
    }

    private static List<Block> inGroups(Map<String, FigureSet> sets) {
        List<Map<String, FigureSet>> groups = new ArrayList<>();
        sets.forEach((name, figures) -> {
            if (groups.isEmpty() || groups.get(groups.size() - 1).size() == MOST_SIDE_BY_SIDE) {
                groups.add(new LinkedHashMap<>());
            }
            groups.get(groups.size() - 1).put(name, figures);
        });
        return groups.stream()
                .<Block>map(group -> Grid.sideBySide(group).withoutZeroRows())
                .toList();
    }
}
