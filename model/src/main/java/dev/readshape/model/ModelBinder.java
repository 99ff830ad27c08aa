package dev.readshape.model;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.model.spec.SortSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Lineage;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Binds a model's entries one at a time, so that a migration that breaks one leaves the others working. */
public final class ModelBinder {
    private final Catalog catalog;

    public ModelBinder(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Throws a {@link ModelException} with all of the shape's problems. */
    public Shape shape(ShapeSpec spec) {
        Table table = RootBinder.bind(spec, catalog);
        Lineage lineage = table.lineage();
        Problems problems = new Problems();
        Optional<List<Column>> key = problems.attempt(() -> key(table, spec));
        Optional<Expression> where = Optional.ofNullable(spec.where())
                .flatMap(sql ->
                        problems.attempt(() -> new ExpressionBinder(catalog, table, null, Map.of()).condition(sql)));
        Optional<Shape.Keep> keep =
                Optional.ofNullable(spec.keep()).flatMap(window -> problems.attempt(() -> keep(table, window)));
        Optional<List<Field>> bound = problems.attempt(() -> new FieldBinder(catalog, table).fields(spec.fields()));
        List<Field> fields = bound.orElse(List.of());
        problems.attemptEach(
                Stream.of(
                                Stream.of(table),
                                Stream.ofNullable(lineage)
                                        .flatMap(traced -> traced.bases().stream())
                                        .map(Lineage.Base::table),
                                relatedTables(fields))
                        .flatMap(tables -> tables)
                        .distinct()
                        .toList(),
                read -> checkRowSecurity(read, spec.name(), spec.bypassesRowSecurity()));
        // These name fields, so a field that failed would be reported a second time.
        List<Shape.ListOrder> order = problems.attemptEach(
                bound.isPresent() ? spec.order() : List.of(), term -> listOrder(table, fields, term));
        List<List<String>> search =
                problems.attemptEach(bound.isPresent() ? spec.search() : List.of(), path -> searchPath(fields, path));
        problems.throwIfAny();
        return new Shape(
                spec.kind(),
                spec.name().value(),
                table,
                key.orElseThrow(),
                where.orElse(null),
                order,
                keep.orElse(null),
                spec.onDemand() || (lineage != null && lineage.unkeyed().isPresent()),
                fields,
                search,
                AccessBinder.ofShape(spec, table, key.orElseThrow(), fields));
    }

    public NamedQuery query(QuerySpec spec) {
        NamedQuery query = QueryBinder.bind(spec, catalog);
        Problems.mapAll(
                query.compiled().description().tables(),
                table -> checkRowSecurity(table, spec.name(), spec.bypassesRowSecurity()));
        return query;
    }

    public Model.Counter counter(ModelSpec.CounterSpec spec) {
        Table table =
                checkRowSecurity(NameBinder.table(catalog, spec.table()), spec.name(), spec.bypassesRowSecurity());
        List<Column> key = writableKey(uniqueKey(table, spec.key(), spec.name()), spec.name());
        Column column = NameBinder.column(table, spec.column());

        if (column.generated()
                || key.contains(column)
                || !(column.type().kind().isInteger()
                        || column.type().rules().holds(column.type(), ValueKind.BIGINT))) {
            throw spec.column()
                    .problem(
                            "%s.%s cannot hold a count".formatted(table, column),
                            "name an integer column that is neither generated nor part of the key");
        }
        return new Model.Counter(spec.name().value(), table, key, column, spec.flush(), spec.batch(), spec.durable());
    }

    public Model.Append append(ModelSpec.AppendSpec spec) {
        Table table =
                checkRowSecurity(NameBinder.table(catalog, spec.table()), spec.name(), spec.bypassesRowSecurity());
        Set<Column> seen = new HashSet<>();
        return new Model.Append(spec.name().value(), table, Problems.mapAll(spec.fields(), name -> {
            Column column = NameBinder.column(table, name);
            if (column.generated() || !seen.add(column)) {
                throw name.problem(
                        "%s is %s".formatted(name, column.generated() ? "generated by the database" : "given twice"),
                        "remove it from `fields`");
            }
            return new Field.Stored(name.value(), column);
        }));
    }

    /** Readshape reads and writes past the policies, for everyone who has its token. */
    private Table checkRowSecurity(Table table, Text owner, boolean bypassed) {
        if (!bypassed && catalog.hasRowSecurity(table)) {
            throw owner.problem(
                    "%s has row security, and %s would open all of its rows to whoever has the token"
                            .formatted(table, owner),
                    "if your back end checks who may use each row, add `row_security: bypass` to " + owner);
        }
        return table;
    }

    private static Stream<Table> relatedTables(List<Field> fields) {
        return fields.stream().flatMap(field -> {
            if (field instanceof Field.Nested nested) {
                return Stream.concat(nested.relation().tables(), relatedTables(nested.fields()));
            }
            return field instanceof Field.Aggregate aggregate
                    ? aggregate.relation().tables()
                    : Stream.empty();
        });
    }

    private static List<Column> key(Table table, ShapeSpec spec) {
        return writableKey(
                spec.kind() == ShapeKind.DOCUMENT
                        ? uniqueKey(table, spec.key(), spec.name())
                        : Problems.mapAll(spec.key(), part -> NameBinder.column(table, part)),
                spec.name());
    }

    private static List<Column> writableKey(List<Column> key, Text owner) {
        for (Column part : key) {
            if (!part.type().kind().survivesJson()) {
                throw owner.problem(
                        "%s is of type %s, which cannot be written as a key"
                                .formatted(part, part.type().sql()),
                        "use columns that hold a single value, such as a number or text");
            }
        }
        return key;
    }

    private static List<Column> uniqueKey(Table table, List<Text> written, Text owner) {
        List<Column> key = written.isEmpty()
                ? table.primaryKey()
                : Problems.mapAll(written, part -> NameBinder.column(table, part));
        if (table.isUnique(key)) {
            return key;
        }
        String hint = table.uniqueKeys().isEmpty()
                ? "add a unique index to %s and name its columns in `key`".formatted(table)
                : "set `key` to "
                        + table.uniqueKeys().stream().map(List::toString).collect(joining(" or "));
        throw written.isEmpty()
                ? owner.problem("%s has no primary key to serve as a unique key".formatted(table), hint)
                : written.get(0).problem("the key %s is not unique in %s".formatted(key, table), hint);
    }

    private static Shape.Keep keep(Table table, ShapeSpec.KeepSpec spec) {
        Column column = NameBinder.column(table, spec.column());
        if (!column.type().kind().isTime() && !column.type().rules().holds(column.type(), ValueKind.TIMESTAMP)) {
            throw spec.column()
                    .problem(
                            "%s is of type %s, which holds no time"
                                    .formatted(column, column.type().sql()),
                            "name a date or timestamp column");
        }
        return new Shape.Keep(spec.window(), column);
    }

    private Shape.ListOrder listOrder(Table table, List<Field> fields, SortSpec term) {
        Field field = Names.match(term.name().value(), fields, Field::name)
                .orElseGet(() -> new Field.Stored(term.name().value(), NameBinder.column(table, term.name())));
        if (field.plainType().isEmpty()) {
            throw term.name()
                    .problem(term.name() + " is not a plain value", "order by a column or a plain-valued field");
        }
        return new Shape.ListOrder(
                field,
                term.descending(),
                FieldBinder.nullsFirst(field.plainType().get(), term));
    }

    private static List<String> searchPath(List<Field> fields, Text path) {
        List<String> names = new ArrayList<>();
        List<Field> level = fields;
        for (String step : path.value().split("\\.", -1)) {
            List<String> choices = level.stream().map(Field::name).toList();
            Field field = Names.match(step, level, Field::name)
                    .orElseThrow(() -> path.problem(
                            "the document has no field %s to search".formatted(path), Suggestions.hint(step, choices)));
            names.add(field.name());
            while (field instanceof Field.Nested nested && nested.bare()) {
                field = nested.fields().get(0);
            }
            level = field instanceof Field.Nested nested ? nested.fields() : List.of();
        }
        return List.copyOf(names);
    }
}
