package dev.readshape.model;

import dev.readshape.model.error.Problems;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.sql.Strategy;
import java.time.Duration;
import java.util.List;

/** Everything in a model file that names tables, bound to one state of the catalog. */
public record Model(List<Shape> shapes, List<NamedQuery> queries, List<Counter> counters, List<Append> appends) {

    /** Many increments of an integer column, written to the table seldom. */
    public record Counter(
            String name, Table table, List<Column> key, Column column, Duration flush, int batch, boolean durable) {}

    /** The columns of one table that clients may insert, under the names that the model gives them. */
    public record Append(String name, Table table, List<Field.Stored> fields) {}

    /** Binds the whole model, or throws all that is wrong with it, along with the problems found so far. */
    public static Model bind(ModelSpec spec, Catalog catalog, Problems problems) {
        ModelBinder binder = new ModelBinder(catalog);
        Model model = new Model(
                problems.attemptEach(spec.shapes(), binder::shape),
                problems.attemptEach(spec.queries(), binder::query),
                problems.attemptEach(spec.counters(), binder::counter),
                problems.attemptEach(spec.appends(), binder::append));
        List<String> documents = spec.shapes().stream()
                .filter(shape -> shape.kind() == ShapeKind.DOCUMENT)
                .map(shape -> shape.name().value())
                .toList();
        spec.sinks().stream()
                .flatMap(sink -> sink.documents().stream())
                .filter(name -> !documents.contains(name.value()))
                .forEach(name -> problems.add(
                        name.at(), "there is no document " + name, Suggestions.hint(name.value(), documents)));
        for (Shape shape : model.shapes()) {
            spec.sinks().stream()
                    .flatMap(sink -> sink.documents().stream())
                    .filter(name -> name.value().equals(shape.name()) && shape.strategy() == Strategy.PASSED)
                    .forEach(name -> problems.add(
                            name.at(),
                            "%s cannot be pushed, since it uses %s".formatted(name, shape.reason()),
                            "take it out of the sink, or read ordinary tables"));
        }
        problems.throwIfAny();
        return model;
    }
}
