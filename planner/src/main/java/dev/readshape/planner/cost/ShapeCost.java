package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.planner.evidence.ShapeSample;
import dev.readshape.planner.figure.Basis;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.outline.Outline;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.sql.Strategy;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one document or list stores, rewrites and holds in memory. For a list, a document is a row. */
final class ShapeCost {
    final Outline outline;
    final Joins joins;
    final TableCost table;

    /** How many are within {@code keep}. */
    final Figure documents;

    final Figure bytes;

    /** The child rows joined for one document. */
    final Figure records;

    /** Null for a document, and for a list whose number of partitions nobody has given. */
    final @Nullable Figure tenants;

    final Figure storedBytes;
    final Figure memoryBytes;
    final Figure newDocuments;

    /** How many held documents one changed row rewrites, on average, by table. */
    final Map<TableCost, Figure> fanOuts = new LinkedHashMap<>();

    final Figure rewrites;
    final Figure worstFanOut;
    final TableCost worstTable;

    private final PlanContext context;
    private final @Nullable ShapeSample sample;

    ShapeCost(PlanContext context, Outline outline) {
        this.context = context;
        this.outline = outline;
        String name = outline.name();
        sample = context.sample(outline);
        joins = new Joins(context, outline);
        table = context.table(outline.spec().table());
        Figure matching = sample == null || outline.spec().where() == null
                ? Figure.ONE
                : measured("share that passes `where`", sample.matchingShare(), Unit.SHARE);
        newDocuments = table.inserts().times(matching);
        documents = documents(matching).named(name + (outline.isList() ? " rows" : " documents"), Unit.COUNT);
        bytes = given(AccessPattern::bytes)
                .filter(given -> !outline.isList())
                .orElseGet(() -> sample == null || sample.documentBytes() == 0
                        ? joins.documentBytes()
                        : measured("size", sample.documentBytes(), Unit.BYTES))
                .named(name + " bytes", Unit.BYTES);
        boolean allSized =
                outline.tables().stream().allMatch(each -> context.table(each).sized());
        records = (sample == null || allSized ? joins.records() : measured("records", sample.records(), Unit.COUNT))
                .named("records joined", Unit.COUNT);
        tenants = tenants();
        storedBytes = documents.times(bytes).named(name + " stored", Unit.BYTES);
        memoryBytes = memoryBytes().times(activeShare()).named(name + " memory", Unit.BYTES);

        Figure heldShare = documents.value() < table.rows().value() ? documents.over(table.rows()) : Figure.ONE;
        List<Joins.Feed> feeds = joins.feeds();
        Function<Joins.Feed, Figure> fanOut = feed -> feed.documents().value() > 1
                ? feed.documents().times(heldShare).atMost(documents).atLeast(Figure.ONE)
                : Figure.ONE;
        feeds.forEach(feed -> fanOuts.merge(
                feed.table(), fanOut.apply(feed), (first, second) -> first.value() >= second.value() ? first : second));
        rewrites = Figure.sum(fanOuts.keySet(), fed -> {
            boolean inserts = feeds.stream().anyMatch(feed -> feed.table().equals(fed) && feed.insertsRewrite());
            return known(inserts ? fed.inserts() : Figure.ZERO)
                    .plus(known(fed.updates()))
                    .times(requireNonNull(fanOuts.get(fed)));
        });
        worstTable = Collections.max(
                fanOuts.keySet(),
                Comparator.comparingDouble(fed -> worstFanOut(fed, heldShare).value()));
        worstFanOut = worstFanOut(worstTable, heldShare);
    }

    FigureSet figures(Figure recordBytes) {
        FigureSet figures = new FigureSet();
        figures.put("documents", "documents or rows", Unit.COUNT, documents);
        figures.put("document_bytes", "size of one", Unit.BYTES, bytes);
        figures.put(
                outline.isList() ? "records_per_row" : "records_per_read",
                "records joined for one",
                Unit.COUNT,
                records);
        figures.put("stored_gb", "stored as JSON", Unit.BYTES, storedBytes);
        figures.put("share_of_record", "share of the record", Unit.SHARE, storedBytes.over(recordBytes));
        figures.put("daily_written_mb", "new each day", Unit.BYTES_PER_DAY, newDocuments.times(bytes));
        figures.put("daily_rewritten_mb", "rewritten each day", Unit.BYTES_PER_DAY, rewrites.times(bytes));
        figures.put("memory_bytes", "memory in Readshape", Unit.BYTES, memoryBytes);
        figures.put("worst_fan_out", "worst fan-out of one write", Unit.COUNT, worstFanOut);
        return figures;
    }

    /** The figure that the first pattern on this shape to give one gives. */
    Optional<Figure> given(Function<AccessPattern, @Nullable Figure> option) {
        return context.workload.patterns().stream()
                .filter(pattern -> pattern.shapeIn(context.model)
                        .filter(outline.spec()::equals)
                        .isPresent())
                .flatMap(pattern -> Stream.ofNullable(option.apply(pattern)))
                .findFirst();
    }

    /** How long a document stays; null for ever. */
    @Nullable
    Figure lifetime() {
        ShapeSpec.KeepSpec keep = outline.spec().keep();
        return keep == null
                ? table.retain()
                : Figure.given(
                        "keep",
                        keep.window().toMillis() / 1000.0,
                        Unit.SECONDS,
                        keep.column().at());
    }

    private Figure documents(Figure matching) {
        Figure all = table.rows().times(matching);
        if (outline.spec().keep() == null) {
            return all;
        }
        if (table.inserts().value() > 0 && (table.sized() || table.inserts().basis() != Basis.MEASURED)) {
            Figure recent = newDocuments.times(requireNonNull(lifetime()));
            return table.sized() ? recent.atMost(all) : recent;
        }
        return sample == null
                ? all
                : table.rows().times(measured("share within `keep`", sample.keptShare(), Unit.SHARE));
    }

    private @Nullable Figure tenants() {
        if (!outline.isList()) {
            return null;
        }
        if (outline.spec().key().isEmpty()) {
            return Figure.ONE;
        }
        return given(AccessPattern::tenants)
                .or(() -> Optional.ofNullable(sample).map(seen -> measured("tenants", seen.partitions(), Unit.COUNT)))
                .map(context::scaled)
                .orElse(null);
    }

    private Figure memoryBytes() {
        if (outline.strategy() == Strategy.PASSED) {
            return Figure.ZERO;
        }
        if (sample == null
                || sample.keptShare() == 0
                || outline.tables().stream().map(context::table).anyMatch(TableCost::isStillEmpty)) {
            return joins.memoryBytes(documents);
        }
        double today =
                sample.keptShare() * table.rows().value() / table.growth().value();
        Figure growth = Math.abs(documents.value() - today) < 1
                ? Figure.ONE
                : documents.over(measured("documents today", today, Unit.COUNT));
        return Figure.sum(
                sample.memory(),
                part -> measured("groups of " + part.name(), part.bytes(), Unit.BYTES)
                        .times(
                                part.table() == null
                                        ? growth
                                        : context.boundTable(part.table()).growth()));
    }

    /** On demand, only what is in use is held. */
    private Figure activeShare() {
        Figure all = outline.isList() ? tenants : documents;
        return given(AccessPattern::active)
                .filter(active -> outline.spec().onDemand())
                .flatMap(active -> Optional.ofNullable(all)
                        .map(whole -> context.scaled(active).over(whole).atMost(Figure.ONE)))
                .orElse(Figure.ONE);
    }

    private Figure worstFanOut(TableCost fed, Figure heldShare) {
        Figure average = requireNonNull(fanOuts.get(fed));
        Double most = sample == null ? null : sample.mostSharers().get(fed.name());
        if (most == null) {
            return average;
        }
        Figure busiest = measured("documents of the busiest " + fed.name(), most, Unit.COUNT);
        Figure held = outline.spec().keep() == null ? busiest : busiest.times(heldShare);
        return (table.sized() || fed.sized() ? held.times(table.growth()).over(fed.growth()) : held)
                .atLeast(Figure.ONE);
    }

    private Figure measured(String label, double value, Unit unit) {
        return Figure.measured(label, value, unit, requireNonNull(sample).method());
    }

    private static Figure known(Figure rate) {
        return rate.basis() == Basis.ASSUMED ? Figure.ZERO : rate;
    }
}
