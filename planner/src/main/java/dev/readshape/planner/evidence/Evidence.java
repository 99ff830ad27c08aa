package dev.readshape.planner.evidence;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.view.TableView;
import dev.readshape.model.Model;
import dev.readshape.model.NameBinder;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Source;
import dev.readshape.planner.outline.Outline;
import dev.readshape.planner.workload.Workload;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** What a source can tell about a model. Each question is asked once, however many plans are made. One thread. */
public final class Evidence {
    private static final int SAMPLED_ROWS = 2000;

    private final Source source;
    private final Catalog catalog;
    private final Duration limit;
    private final Map<TableName, Probe.Statistics> statistics = new HashMap<>();
    private final Map<Shape, ShapeSample> samples = new HashMap<>();
    private final Map<ModelSpec, Model> models = new HashMap<>();
    private final Map<String, ViewSize> sizes = new HashMap<>();

    /** Reads the catalog. No query will run for longer than the limit. */
    public Evidence(Source source, Duration limit) {
        this.source = source;
        this.catalog = source.catalog();
        this.limit = limit;
    }

    public Source source() {
        return source;
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Throws a {@link ModelException} where the model does not fit the source. */
    public List<Outline> outlines(ModelSpec spec) {
        List<Shape> shapes = bound(spec).shapes();
        return IntStream.range(0, shapes.size())
                .mapToObj(i -> Outline.of(spec.shapes().get(i), shapes.get(i)))
                .toList();
    }

    /** One of a model's queries, over views of its own. It throws as {@link #outlines} does. */
    public QueryLayout query(ModelSpec model, QuerySpec query) {
        return QueryLayout.of(bound(model).queries().get(model.queries().indexOf(query)), source.dialect());
    }

    public ViewSize size(TableView view) {
        return sizes.computeIfAbsent(view.definition(), absent -> ViewSize.of(view, this));
    }

    /** The table or the database view that a workload or a shape names. */
    public Table table(ModelSpec model, Text name) {
        try {
            return NameBinder.relation(catalog, name);
        } catch (ModelException e) {
            throw Workload.namesQuery(model, name).orElse(e);
        }
    }

    public Probe.Statistics statistics(Table table) {
        return statistics.computeIfAbsent(
                table.name(), name -> probe(Probe.Access.READ_ONLY, probe -> probe.statistics(table)));
    }

    public ShapeSample sample(Outline outline) {
        outline.tables().forEach(table -> statistics(NameBinder.relation(catalog, table)));
        return samples.computeIfAbsent(
                requireNonNull(outline.bound()),
                shape -> probe(Probe.Access.READ_ONLY, probe -> new ShapeSampler(probe, outline, this).sample()));
    }

    /** SQL for some of a table's rows, in a {@code FROM} clause. A database view has no storage to spread them over. */
    public String sampleSql(Probe probe, Table table) {
        if (table.unsupported() != null) {
            return "(SELECT * FROM %s LIMIT %s)".formatted(table.sql(), SAMPLED_ROWS);
        }
        Probe.Statistics seen = statistics.computeIfAbsent(table.name(), name -> probe.statistics(table));
        return probe.sample(table, seen.rows(), SAMPLED_ROWS);
    }

    public <T> T probe(Probe.Access access, Function<Probe, T> work) {
        return source.probe(access, limit, work);
    }

    private Model bound(ModelSpec spec) {
        return models.computeIfAbsent(spec, absent -> Model.bind(spec, catalog, new Problems()));
    }
}
