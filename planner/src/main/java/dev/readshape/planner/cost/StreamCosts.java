package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.Problems;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.workload.Workload;
import dev.readshape.planner.workload.Workload.Keeping;
import dev.readshape.planner.workload.Workload.StreamSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Prices streams by F × E × R × T: changes per entity, entities times their size, replicas, and copies per change. */
final class StreamCosts {
    private final PlanContext context;

    /** How many origins' entities one record of each stream carries. */
    private final Map<String, Figure> widths = new HashMap<>();

    /** The origins whose changes reach each stream. */
    private final Map<String, Set<StreamSpec>> origins = new HashMap<>();

    StreamCosts(PlanContext context) {
        this.context = context;
        for (StreamSpec stream : context.workload.streams()) {
            Set<StreamSpec> reaching = new LinkedHashSet<>(stream.origin() == null ? List.of() : List.of(stream));
            stream.inputs().forEach(input -> reaching.addAll(requireNonNull(origins.get(input.value()))));
            origins.put(stream.name().value(), reaching);
            Figure width = stream.origin() == null
                    ? Figure.sum(stream.inputs(), input -> requireNonNull(widths.get(input.value())))
                    : Figure.ONE;
            widths.put(stream.name().value(), width.named("copies in " + stream.name(), Unit.COUNT));
        }
    }

    List<CostPlan.Topic> streams() {
        return context.workload.streams().stream()
                .map(stream -> new CostPlan.Topic(
                        stream.name().value(),
                        stream.inputs().stream().map(Text::value).toList(),
                        figures(stream)))
                .toList();
    }

    /** A sink is a hub fed by each table of its documents. One that has no {@code retain} keeps only the latest of each. */
    CostPlan.Sink sink(ModelSpec.SinkSpec sink, List<ShapeCost> shapes) {
        List<ShapeCost> pushed = Problems.mapAll(
                sink.documents(),
                name -> shapes.stream()
                        .filter(shape ->
                                !shape.outline.isList() && shape.outline.name().equals(name.value()))
                        .findFirst()
                        .orElseThrow(() -> name.problem(
                                "there is no document " + name,
                                Suggestions.hint(
                                        name.value(),
                                        shapes.stream()
                                                .map(shape -> shape.outline.name())
                                                .toList()))));
        Keeping keeping = context.workload.sinks().getOrDefault(sink.name().value(), new Keeping(null, null));
        Map<String, Figure> copies = new LinkedHashMap<>();
        pushed.forEach(shape ->
                shape.fanOuts.forEach((table, documents) -> copies.merge(table.name(), documents, Figure::plus)));
        FigureSet perChange = new FigureSet();
        copies.forEach((table, documents) -> perChange.put(table, table, Unit.COUNT, documents));
        FigureSet figures = new FigureSet();
        figures.put(
                "records_per_s",
                "documents pushed",
                Unit.PER_SECOND,
                Figure.sum(pushed, shape -> shape.newDocuments.plus(shape.rewrites)));
        Figure written = figures.put(
                "daily_written_mb",
                "written",
                Unit.BYTES_PER_DAY,
                Figure.sum(
                        pushed, shape -> shape.newDocuments.plus(shape.rewrites).times(shape.bytes)));
        Figure held = keeping.retain() == null
                ? Figure.sum(pushed, shape -> shape.storedBytes)
                : written.times(keeping.retain());
        figures.put("stored_gb", "stored", Unit.BYTES, held.times(requireNonNullElse(keeping.replicas(), Figure.ONE)));
        return new CostPlan.Sink(sink.name().value(), sink.kind(), figures, perChange);
    }

    private FigureSet figures(StreamSpec stream) {
        FigureSet figures = new FigureSet();
        figures.put("records", "records", Unit.COUNT, Figure.sum(originsOf(stream), origin -> records(origin, stream)));
        figures.put(
                "held_gb", "stored in it", Unit.BYTES, Figure.sum(originsOf(stream), origin -> bytes(origin, stream)));
        if (stream.origin() != null) {
            List<StreamSpec> reached = context.workload.streams().stream()
                    .filter(other -> originsOf(other).contains(stream))
                    .toList();
            Figure copies =
                    figures.put("copies_per_change", "copies per change", Unit.COUNT, Figure.sum(reached, this::width));
            boolean uniform = reached.stream()
                    .allMatch(other -> other.equals(stream) || other.keeping().equals(new Keeping(null, null)));
            figures.put(
                    "stored_gb",
                    "stored with its hubs",
                    Unit.BYTES,
                    uniform ? oneCopy(stream, stream).times(copies) : Figure.sum(reached, hub -> bytes(stream, hub)));
        }
        return figures;
    }

    private Set<StreamSpec> originsOf(StreamSpec stream) {
        return requireNonNull(origins.get(stream.name().value()));
    }

    private Figure width(StreamSpec stream) {
        return requireNonNull(widths.get(stream.name().value()));
    }

    private Figure records(StreamSpec origin, StreamSpec holder) {
        Workload.Origin changes = requireNonNull(origin.origin());
        return changes.changes()
                .times(requireNonNullElse(
                        holder.keeping().retain(),
                        requireNonNull(origin.keeping().retain())))
                .times(context.scaled(changes.entities()));
    }

    private Figure oneCopy(StreamSpec origin, StreamSpec holder) {
        Figure replicas = requireNonNullElse(
                holder.keeping().replicas(), requireNonNullElse(origin.keeping().replicas(), Figure.ONE));
        return records(origin, holder)
                .times(requireNonNull(origin.origin()).bytes())
                .times(replicas);
    }

    private Figure bytes(StreamSpec origin, StreamSpec holder) {
        return oneCopy(origin, holder).times(width(holder));
    }
}
