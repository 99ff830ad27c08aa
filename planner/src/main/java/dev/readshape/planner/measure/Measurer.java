package dev.readshape.planner.measure;

import dev.readshape.model.NameBinder;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.value.Value;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.measure.Measurement.Run;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.planner.workload.QueryText;
import dev.readshape.planner.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a model's patterns. The user's own queries run only where the database refuses every write. */
public final class Measurer {
    private final ModelSpec model;
    private final Evidence evidence;
    private final Dialect dialect;
    private final List<StoredShape> shapes = new ArrayList<>();

    private Measurer(ModelSpec model, Evidence evidence) {
        this.model = model;
        this.evidence = evidence;
        dialect = evidence.source().dialect();
        evidence.outlines(model)
                .forEach(outline -> shapes.add(new StoredShape(outline, dialect, "scratch_shape_" + shapes.size())));
    }

    /** A model without patterns has each of its shapes and queries read. */
    public static Measurement measure(ModelSpec model, Evidence evidence) {
        List<AccessPattern> patterns = Workload.of(model).patterns();

        Measurer measurer = new Measurer(model, evidence);
        return new Measurement(
                evidence.source().description(),
                Problems.mapAll(
                        patterns.isEmpty()
                                ? Stream.concat(
                                                model.shapes().stream().map(ShapeSpec::name),
                                                model.queries().stream().map(QuerySpec::name))
                                        .map(AccessPattern::readOf)
                                        .toList()
                                : patterns,
                        measurer::measure));
    }

    private Measurement.Result measure(AccessPattern pattern) {
        Map<String, Run> runs = new LinkedHashMap<>();
        Set<String> notes = new LinkedHashSet<>();
        boolean failed = false;
        for (String layout : List.of("single", "split")) {
            try {
                runs.put(layout, run(pattern, layout.equals("split")));
            } catch (CannotRunException e) {
                notes.add((runs.isEmpty() ? "Not run: " : "Run on the database only: ") + e.getMessage() + ".");
            } catch (ModelException e) {
                throw e;
            } catch (ReadshapeException e) {
                notes.add("In the %s layout, %s: %s.".formatted(layout, e.getMessage(), e.hint()));
                failed = true;
            }
        }
        return new Measurement.Result(pattern.name().value(), pattern.description(), runs, List.copyOf(notes), failed);
    }

    private Run run(AccessPattern pattern, boolean split) {
        return pattern.queryIn(model)
                .map(query ->
                        call(new QueryTrial(evidence, query, evidence.query(model, query)), pattern.trial(), split))
                .orElseGet(() -> runOnTables(pattern, split));
    }

    private static Run call(QueryTrial query, AccessPattern.Trial trial, boolean split) {
        return split && trial.instead() == null
                ? query.inMemory(trial.arguments())
                : query.onDatabase(trial.arguments(), split ? trial.instead() : trial.today());
    }

    private Run runOnTables(AccessPattern pattern, boolean split) {
        Table table = evidence.table(model, pattern.tableIn(model));
        if (pattern.verb().writes()) {
            if (table.unsupported() != null) {
                throw new CannotRunException(
                        "a write is tried only on an ordinary table, and %s is none".formatted(table));
            }
            Column counted = pattern.column().isEmpty()
                    ? null
                    : NameBinder.column(table, pattern.subject().with(pattern.column()));
            return new WriteTrial(evidence, table, counted)
                    .run(shapes.stream()
                            .filter(shape -> split && feeds(table, shape))
                            .toList());
        }
        StoredShape shape = pattern.shapeIn(model)
                .map(spec -> shapes.get(model.shapes().indexOf(spec)))
                .orElse(null);
        QueryText text = split && pattern.trial().instead() != null
                ? pattern.trial().instead()
                : pattern.trial().today();
        if (shape != null && split && pattern.trial().instead() == null) {
            List<List<Value>> keys = arguments(pattern, null, table, shape);
            return evidence.probe(
                    Probe.Access.SCRATCH, probe -> shape.fromCopy().run(probe, shape.create(probe, keys)));
        }
        MeasuredQuery query = text != null
                ? MeasuredQuery.of(text, dialect)
                : shape != null ? shape.fromTables() : byPrimaryKey(pattern, table);
        List<List<Value>> arguments = arguments(pattern, text, table, shape);
        try {
            return evidence.probe(Probe.Access.READ_ONLY, probe -> query.run(probe, arguments));
        } catch (ReadshapeException e) {
            throw text != null && e.code() == ErrorCode.SHAPE_BROKEN
                    ? text.written().problem(e.getMessage(), "correct the query")
                    : e;
        }
    }

    private boolean feeds(Table table, StoredShape shape) {
        return shape.outline().tables().stream()
                .anyMatch(name -> evidence.table(model, name).name().equals(table.name()));
    }

    private static MeasuredQuery byPrimaryKey(AccessPattern pattern, Table table) {
        if (pattern.verb() != AccessPattern.Verb.READ || table.primaryKey().isEmpty()) {
            throw new CannotRunException("give its query as `today`");
        }
        return MeasuredQuery.byKey(
                "*", table.sql(), table.primaryKey().stream().map(Column::sql).toList());
    }

    /** A shape's key comes first among the arguments. */
    private List<List<Value>> arguments(
            AccessPattern pattern, @Nullable QueryText text, Table table, @Nullable StoredShape shape) {
        List<Column> key = shape != null ? shape.shape().key() : text == null ? table.primaryKey() : List.of();
        List<List<Text>> given = pattern.trial().arguments();
        for (List<Text> set : given) {
            if (set.size() < key.size()) {
                throw set.get(0)
                        .problem(
                                "`with` gives %d values for the key %s".formatted(set.size(), key),
                                "give one for each column");
            }
        }
        if (!given.isEmpty()) {
            return Arguments.given(given);
        }
        List<Column> columns = text == null ? key : Arguments.columnsOf(text, table, key);
        Arguments arguments = new Arguments(evidence);
        return shape == null ? arguments.sampled(table, columns, "1 = 1") : arguments.keysOf(shape.shape(), columns);
    }
}
