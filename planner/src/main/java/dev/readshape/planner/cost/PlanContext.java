package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.source.Probe;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.evidence.ShapeSample;
import dev.readshape.planner.figure.Basis;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.outline.Outline;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.planner.workload.Workload;
import dev.readshape.planner.workload.Workload.TableLoad;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that a plan starts from: the model, its workload, and whatever the source adds. */
final class PlanContext {
    final ModelSpec model;
    final Workload workload;
    final Figure scale;
    final @Nullable Evidence evidence;
    final List<Outline> outlines;
    final List<String> notes = new ArrayList<>();

    private final String whyNoEvidence;
    private final Map<String, TableCost> tables = new LinkedHashMap<>();

    /** Throws a {@link ModelException} that names each table whose figures are missing. */
    PlanContext(ModelSpec model, @Nullable Evidence evidence, String whyNoEvidence, double scale) {
        this.model = model;
        this.evidence = evidence;
        this.whyNoEvidence = whyNoEvidence;
        this.scale = scale == 1 ? Figure.ONE : Figure.constant(scale).named("scale", Unit.COUNT);
        workload = Workload.of(model);
        outlines = evidence == null
                ? model.shapes().stream().map(spec -> Outline.of(spec, null)).toList()
                : evidence.outlines(model);
        Map<String, Text> mentions = new LinkedHashMap<>();
        List<Text> named =
                new ArrayList<>(workload.tables().stream().map(TableLoad::name).toList());
        outlines.forEach(outline -> named.addAll(outline.tables()));
        if (evidence != null) {
            for (QuerySpec spec : model.queries()) {
                evidence.query(model, spec)
                        .watches()
                        .forEach(watch ->
                                named.add(spec.name().with(watch.table().toString())));
            }
        }
        for (AccessPattern pattern : workload.patterns()) {
            if (pattern.queryIn(model).isEmpty()) {
                named.add(pattern.tableIn(model));
            }
            named.addAll(pattern.scan().joins());
        }
        Problems.mapAll(named, name -> Map.entry(identity(name), name))
                .forEach(mention -> mentions.putIfAbsent(mention.getKey(), mention.getValue()));
        Problems.mapAll(mentions.values(), name -> Map.entry(identity(name), cost(name)))
                .forEach(table -> tables.put(table.getKey(), table.getValue()));
        String still = tables.values().stream()
                .filter(table -> !table.sized() && table.inserts().basis() == Basis.ASSUMED)
                .map(TableCost::name)
                .collect(joining(", "));
        if (!still.isEmpty()) {
            notes.add(
                    "Nothing says how fast these tables grow, so they are taken as constant: %s. Give their `inserts` under workload.tables."
                            .formatted(still));
        }
    }

    Collection<TableCost> tables() {
        return tables.values();
    }

    TableCost table(Text name) {
        return requireNonNull(tables.get(identity(name)));
    }

    /** The table by its name in the catalog. */
    TableCost boundTable(String name) {
        return requireNonNull(tables.get(name));
    }

    /** A shape that cannot be sampled is planned by arithmetic, with a note. */
    @Nullable
    ShapeSample sample(Outline outline) {
        try {
            return evidence == null ? null : evidence.sample(outline);
        } catch (ModelException e) {
            throw e;
        } catch (ReadshapeException e) {
            notes.add("%s could not be sampled, so its figures come from the sizes of its tables: %s."
                    .formatted(outline.name(), e.getMessage()));
            return null;
        }
    }

    /** The figure under {@code --scale}. */
    Figure scaled(Figure figure) {
        return figure.times(scale).named(figure.label(), figure.unit());
    }

    private String identity(Text name) {
        return evidence == null
                ? name.value().toLowerCase(Locale.ROOT)
                : evidence.table(model, name).toString();
    }

    private TableCost cost(Text mention) {
        String name = evidence == null ? mention.value() : identity(mention);
        TableLoad given = workload.tables().stream()
                .filter(load -> identity(load.name()).equals(identity(mention)))
                .findFirst()
                .orElse(new TableLoad(mention, null, null, null, null, null));
        Probe.Statistics seen = evidence == null ? null : evidence.statistics(evidence.table(model, mention));
        Probe.Activity activity = seen == null ? null : seen.activity();
        String how = "the source's statistics";
        Figure inserts =
                rate(given.inserts(), name + " inserts", activity == null ? null : activity.insertsPerSecond());
        Figure updates =
                rate(given.updates(), name + " updates", activity == null ? null : activity.updatesPerSecond());
        Figure today = seen == null ? null : Figure.measured(name + " rows today", seen.rows(), Unit.COUNT, how);
        Figure planned = given.rows() != null
                ? scaled(given.rows())
                : given.retain() != null && inserts.basis() != Basis.ASSUMED ? inserts.times(given.retain()) : null;
        if (planned == null && today == null) {
            throw missing(given, given.inserts() == null ? "`rows`, or `inserts` and `retain`" : "`retain`");
        }
        Figure bytes = given.bytes();
        if (bytes == null) {
            if (seen == null) {
                throw missing(given, "`bytes`");
            }
            bytes = Figure.measured(
                    name + " bytes",
                    seen.rows() == 0 ? 0 : seen.storedBytes() / seen.rows(),
                    Unit.BYTES,
                    how + ", indexes included");
        }
        Figure rows = (planned == null ? scaled(requireNonNull(today)) : planned).named(name + " rows", Unit.COUNT);
        return new TableCost(
                name,
                planned != null,
                rows,
                bytes,
                inserts,
                updates,
                given.retain(),
                planned == null || today == null ? scale : rows.over(today));
    }

    private Figure rate(@Nullable Figure given, String label, @Nullable Double measured) {
        if (given == null && measured == null) {
            return Figure.assumed(label, 0, Unit.PER_DAY, "neither the workload nor the source says");
        }
        return scaled(
                given == null
                        ? Figure.measured(
                                label,
                                requireNonNull(measured),
                                Unit.PER_DAY,
                                "the average since the source's statistics were reset")
                        : given);
    }

    private ModelException missing(TableLoad table, String what) {
        return Workload.namesQuery(model, table.name()).orElseGet(() -> unsized(table, what));
    }

    private ModelException unsized(TableLoad table, String what) {
        List<String> known = Stream.concat(
                        workload.tables().stream().map(TableLoad::name),
                        model.shapes().stream().map(ShapeSpec::name))
                .map(Text::value)
                .toList();
        String near = known.contains(table.name().value())
                ? ""
                : Suggestions.hint(table.name().value(), known);
        return table.name()
                .problem(
                        "the size of %s is not known, and %s".formatted(table.name(), whyNoEvidence),
                        near.endsWith("?")
                                ? near
                                : "give its %s under workload.tables, as in `%s: {inserts: 1000/d, bytes: 200, retain: 1y}`"
                                        .formatted(what, table.name()));
    }
}
