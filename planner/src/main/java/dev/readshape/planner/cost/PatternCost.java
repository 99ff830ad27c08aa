package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.planner.figure.Basis;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.planner.workload.AccessPattern.Verb;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The load that one pattern puts on each layout. */
final class PatternCost {
    final AccessPattern pattern;
    final TableCost table;

    /** The shape that answers it in the split layout. */
    final @Nullable ShapeCost shape;

    /** Operations a second. A scan that has a window is one long operation, and counts as none. */
    final Figure rate;

    final Figure singleRecords;
    final Figure splitRecords;

    /** Runs a second. */
    final Figure runs;

    /** What reaches the database in the split layout. */
    final Figure sourceOperations;

    /** What both stores do in the split layout. */
    final Figure splitOperations;

    private final Facts facts;

    PatternCost(Facts facts, AccessPattern pattern, List<ShapeCost> shapes) {
        this.facts = facts;
        this.pattern = pattern;
        table = facts.table(pattern.tableIn(facts.model));
        shape = pattern.shapeIn(facts.model)
                .flatMap(spec -> shapes.stream()
                        .filter(each -> each.outline.spec().equals(spec))
                        .findFirst())
                .orElse(null);
        rate = pattern.rate() == null ? Figure.ZERO : facts.scaled(pattern.rate());
        Figure window = pattern.scan().window();
        runs = window == null ? rate : Figure.ONE.over(window);
        Figure rows = rows();
        singleRecords = requireNonNullElse(pattern.records(), rows.times(recordsPerRow()))
                .named(pattern.name() + " records today", Unit.COUNT);
        splitRecords = rows.named(pattern.name() + " records", Unit.COUNT);
        if (pattern.verb().writes()) {
            long fed = shapes.stream()
                    .filter(each -> each.fanOuts.containsKey(table))
                    .count();
            Optional<Figure> flushes = pattern.counterIn(facts.model).map(this::flushes);
            sourceOperations = flushes.orElse(rate);
            splitOperations = (flushes.isPresent() ? rate : Figure.ZERO)
                    .plus(sourceOperations.times(Figure.ONE.plus(
                            Figure.constant((double) fed).named("shapes fed by " + table.name(), Unit.COUNT))));
        } else {
            sourceOperations = rate.times(missShare());
            splitOperations = rate;
        }
    }

    /** The share of its reads that the database still answers in the split layout. */
    Figure missShare() {
        boolean held = shape != null || pattern.counterIn(facts.model).isPresent();
        return held ? requireNonNullElse(pattern.misses(), Figure.ZERO) : Figure.ONE;
    }

    /** The records that the database reads each second in the split layout. */
    Figure sourceRecords() {
        return runs.times(shape == null ? splitRecords : singleRecords).times(missShare());
    }

    FigureSet sheet(boolean split) {
        FigureSet sheet = new FigureSet();
        sheet.put("ops_per_s", "operations", Unit.PER_SECOND, split ? splitOperations : rate);
        if (!pattern.verb().writes()) {
            Figure records =
                    sheet.put("records_per_read", "records a run", Unit.COUNT, split ? splitRecords : singleRecords);
            sheet.put("records_per_s", "records", Unit.PER_SECOND, runs.times(records));
        }
        return sheet;
    }

    /** The rows of its own table, or the documents, that one run wants. */
    private Figure rows() {
        if (pattern.verb() == Verb.SCAN) {
            return pattern.records() == null ? scannedRows() : pattern.records().over(recordsPerRow());
        }
        if (shape == null) {
            return requireNonNullElse(pattern.records(), Figure.ONE);
        }
        if (!shape.outline.isList()) {
            return Figure.ONE;
        }
        if (pattern.records() != null) {
            return pattern.records().over(shape.records);
        }
        if (shape.tenants == null) {
            throw pattern.name()
                    .problem(
                            "the size of a partition of %s is not known".formatted(pattern.subject()),
                            "say how many there are, as in `tenants: 5000`");
        }
        return shape.documents.over(shape.tenants);
    }

    private Figure scannedRows() {
        Figure period = pattern.scan().period();
        if (period != null && table.inserts().basis() == Basis.ASSUMED) {
            throw pattern.name()
                    .problem(
                            "the rows in a `period` of %s are not known".formatted(table.name()),
                            "give the table's `inserts` under workload.tables, or the pattern's `records`");
        }
        Figure rows = period == null
                ? (shape == null ? table.rows() : shape.documents)
                : table.inserts().times(period);
        return pattern.tenants() != null && pattern.rate() != null ? rows.over(facts.scaled(pattern.tenants())) : rows;
    }

    private Figure recordsPerRow() {
        List<Text> joins = pattern.scan().joins();
        if (joins.isEmpty()) {
            return shape == null ? Figure.ONE : shape.records;
        }
        List<Figure> fanOuts = joins.stream()
                .map(join -> facts.table(join).rowsPer(table))
                .filter(fanOut -> fanOut.value() > 1)
                .toList();
        return Figure.sum(fanOuts, fanOut -> fanOut).atLeast(Figure.ONE).named("fan-out of the joins", Unit.COUNT);
    }

    /** Each row that is in use is written once a flush, or sooner when its batch fills. */
    private Figure flushes(ModelSpec.CounterSpec counter) {
        Figure flush = Figure.given(
                "flush",
                counter.flush().toMillis() / 1000.0,
                Unit.SECONDS,
                counter.name().at());
        Figure rows = pattern.active() == null ? table.rows() : facts.scaled(pattern.active());
        return rows.over(flush)
                .atLeast(rate.over(Figure.constant(counter.batch())))
                .atMost(rate)
                .named(counter.name() + " row writes", Unit.PER_SECOND);
    }
}
