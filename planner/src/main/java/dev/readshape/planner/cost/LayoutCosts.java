package dev.readshape.planner.cost;

import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.workload.AccessPattern.Verb;
import dev.readshape.planner.workload.Workload;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adds up the two layouts, and sizes the database under each. */
record LayoutCosts(PlanContext context, List<ShapeCost> shapes, Figure queryMemory, List<PatternCost> patterns) {
    private static final int GROWTH_STEPS = 120;
    private static final List<String> COMPARED = List.of(
            "read_records_per_s",
            "store_ops_per_s",
            "source_ops_per_s",
            "write_read_ratio",
            "scan_records_per_s",
            "daily_written_mb",
            "stored_gb");

    /** What the system of record stores. */
    Figure recordBytes() {
        return Figure.sum(context.tables(), TableCost::storedBytes).named("the tables", Unit.BYTES);
    }

    DatabaseLoad load(boolean split) {
        return DatabaseLoad.sum(patterns.stream()
                .map(each -> split ? each.split() : each.single())
                .toList());
    }

    FigureSet layout(boolean split) {
        List<ShapeCost> added = split ? shapes : List.of();
        Function<PatternCost, Figure> records = each -> each.runs.times(split ? each.splitRecords : each.singleRecords);
        Figure reads = sum(verb -> !verb.writes(), each -> each.rate);
        Figure writes = sum(Verb::writes, each -> split ? each.splitOperations : each.rate);
        FigureSet figures = new FigureSet();
        figures.put(
                "read_records_per_s",
                "records read",
                Unit.PER_SECOND,
                sum(verb -> verb == Verb.READ || verb == Verb.TRAVERSE, records));
        figures.put("store_ops_per_s", "operations, all stores", Unit.PER_SECOND, reads.plus(writes));
        figures.put(
                "source_ops_per_s",
                "operations on the database",
                Unit.PER_SECOND,
                load(split).reads().plus(load(split).writes()));
        if (reads.value() > 0) {
            figures.put("write_read_ratio", "writes per read", Unit.COUNT, writes.over(reads));
        }
        figures.put("scan_records_per_s", "records scanned", Unit.PER_SECOND, sum(verb -> verb == Verb.SCAN, records));
        figures.put(
                "daily_written_mb",
                "daily growth",
                Unit.BYTES_PER_DAY,
                Figure.sum(context.tables(), TableCost::dailyBytes)
                        .plus(Figure.sum(added, shape -> shape.newDocuments.times(shape.bytes))));
        figures.put(
                "stored_gb",
                "stored",
                Unit.BYTES,
                (split ? recordBytes() : Figure.sum(context.tables(), TableCost::storedBytes))
                        .plus(Figure.sum(added, shape -> shape.storedBytes)));
        figures.put(
                "memory_bytes",
                "memory in Readshape",
                Unit.BYTES,
                Figure.sum(added, shape -> shape.memoryBytes).plus(split ? queryMemory : Figure.ZERO));
        figures.put(
                "worst_fan_out",
                "worst fan-out of one write",
                Unit.COUNT,
                added.stream()
                        .map(shape -> shape.worstFanOut)
                        .max(Comparator.comparingDouble(Figure::value))
                        .orElse(Figure.ZERO));
        return figures;
    }

    /** The split layout over the single one. */
    static FigureSet factors(FigureSet single, FigureSet split) {
        FigureSet factors = new FigureSet();
        for (String name : COMPARED) {
            FigureSet.Line line = single.lines().get(name);
            if (line != null && line.figure().value() > 0) {
                factors.put(
                        name.replaceFirst("_(per_s|mb|gb)$", ""),
                        line.title(),
                        Unit.FACTOR,
                        split.get(name)
                                .named("split", line.figure().unit())
                                .over(line.figure()
                                        .named("single", line.figure().unit())));
            }
        }
        return factors;
    }

    /** Partitions divide writes and storage. Replicas divide only reads: each takes all of its partition's writes. */
    FigureSet capacity(DatabaseLoad load) {
        Workload.Limits limits = context.workload.limits();
        Figure reads = load.reads();
        Figure writes = load.writes();
        Figure records = load.records();
        FigureSet figures = new FigureSet();
        Figure partitions = figures.put(
                "partitions",
                "partitions",
                Unit.COUNT,
                load.writeShare(limits)
                        .atLeast(recordBytes().over(limits.storage()))
                        .roundedUp()
                        .atLeast(Figure.ONE));
        Figure replicas = figures.put(
                "replicas",
                "copies of each",
                Unit.COUNT,
                load.readShare(limits).over(partitions).roundedUp().atLeast(Figure.ONE));
        Figure engines = figures.put("engines", "database engines", Unit.COUNT, partitions.times(replicas));
        figures.put("reads_per_copy_per_s", "reads per copy", Unit.PER_SECOND, reads.over(engines));
        figures.put("records_per_copy_per_s", "records per copy", Unit.PER_SECOND, records.over(engines));
        figures.put("writes_per_copy_per_s", "writes on every copy", Unit.PER_SECOND, writes.over(partitions));
        figures.put(
                "stored_per_copy_gb",
                "stored per copy",
                Unit.BYTES,
                recordBytes().over(partitions));
        figures.put(
                "total_stored_gb", "stored in all", Unit.BYTES, recordBytes().times(replicas));
        return figures;
    }

    /** The bytes stored over time, for a service that starts empty and keeps its present pace. */
    List<CostPlan.Stored> growth() {
        double longest = context.tables().stream()
                .filter(table -> table.inserts().value() > 0)
                .mapToDouble(table -> table.retain() == null
                        ? 365 * Unit.DAY_SECONDS
                        : table.retain().value())
                .max()
                .orElse(0);
        if (longest == 0) {
            return List.of();
        }
        return IntStream.rangeClosed(0, GROWTH_STEPS)
                .mapToObj(step -> {
                    double seconds = longest * 1.2 * step / GROWTH_STEPS;
                    return new CostPlan.Stored(
                            seconds / Unit.DAY_SECONDS,
                            context.tables().stream()
                                    .mapToDouble(
                                            table -> rowsAfter(seconds, table.inserts(), table.retain(), table.rows())
                                                    * table.bytes().value())
                                    .sum(),
                            shapes.stream()
                                    .mapToDouble(shape ->
                                            rowsAfter(seconds, shape.newDocuments, shape.lifetime(), shape.documents)
                                                    * shape.bytes.value())
                                    .sum());
                })
                .toList();
    }

    private static double rowsAfter(double seconds, Figure inserts, @Nullable Figure lifetime, Figure rows) {
        return lifetime == null || inserts.value() == 0
                ? rows.value() + inserts.value() * seconds
                : Math.min(rows.value(), inserts.value() * seconds);
    }

    private Figure sum(Predicate<Verb> verbs, Function<PatternCost, Figure> term) {
        return Figure.sum(
                patterns.stream()
                        .filter(each -> verbs.test(each.pattern.verb()))
                        .toList(),
                term);
    }
}
