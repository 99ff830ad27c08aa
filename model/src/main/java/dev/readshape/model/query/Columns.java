package dev.readshape.model.query;

import dev.readshape.model.Field;
import dev.readshape.model.Shape;
import dev.readshape.model.ShapePlanner;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The columns of a shape's rows, as a URL's parameters see them. A query can name the fields, but not the hidden columns that follow. */
public final class Columns {
    private final Shape shape;
    private final List<Field> all;
    private final Plan.Project rows;

    public Columns(Shape shape) {
        this.shape = shape;
        all = shape.columns();
        rows = ShapePlanner.plan(shape);
    }

    public Shape shape() {
        return shape;
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two shapes whole would cost more than making these again.
    public boolean isOf(Shape bound) {
        return shape == bound;
    }

    /** The rows of one key, which every query starts from. */
    public Plan.Project rows() {
        return rows;
    }

    /**
     * The plan for a list query: a {@code Project} of a {@code TopN}, perhaps of an {@code Aggregate}, of a {@code Filter} of
     * the {@link #rows}. Throws a {@link ReadshapeException} that names what is wrong.
     */
    public Plan.Project query(Map<String, List<String>> parameters) {
        return new QueryParser(parameters, this).parse();
    }

    /** A search's filters, {@code select} and {@code order}. It throws likewise. */
    public HitQuery hitQuery(Map<String, List<String>> parameters) {
        return parameters.isEmpty() ? HitQuery.PLAIN : QueryParser.parseHits(parameters, this);
    }

    /** The plan for the rows that pass a filter: each one's key, and then these values. */
    public Plan.Project keysPassing(Expr filter, List<Expr> values) {
        List<Field> keyed = new ArrayList<>(all);
        List<Plan.Output> outputs = new ArrayList<>();
        for (Column column : shape.key()) {
            outputs.add(new Plan.Output(column.name(), new Expr.Input(keyed.size(), column.type())));
            keyed.add(new Field.Stored(column.name(), column));
        }
        values.forEach(value -> outputs.add(new Plan.Output("value" + outputs.size(), value)));
        return new Plan.Project(new Plan.Filter(ShapePlanner.plan(shape, keyed), filter), outputs);
    }

    /** The order of a list's rows, where a query asks for none. */
    public List<Plan.Order> ownOrder() {
        return Stream.concat(
                        shape.order().stream()
                                .map(term -> new Plan.Order(input(term.field()), term.descending(), term.nullsFirst())),
                        tieBreakers().stream().map(Columns::ascending))
                .toList();
    }

    public String nameOf(Expr.Input column) {
        return all.get(column.index()).name();
    }

    static Plan.Order ascending(Expr value) {
        return new Plan.Order(value, false, value.type().rules().sortsNullsFirst());
    }

    List<Expr.Input> tieBreakers() {
        return shape.tieBreakers().stream().map(this::input).toList();
    }

    Expr.Input input(Field field) {
        int index = all.indexOf(field);
        return new Expr.Input(index, rows.outputs().get(index).value().type());
    }

    boolean hasPlain(String name) {
        return Names.match(name, shape.fields(), Field::name)
                .flatMap(Field::plainType)
                .isPresent();
    }

    Expr.Input named(String name) {
        return input(Names.match(name, shape.fields(), Field::name)
                .orElseThrow(() -> invalid(
                        "%s has no field %s".formatted(shape.name(), name),
                        Suggestions.hint(
                                name, shape.fields().stream().map(Field::name).toList()))));
    }

    Expr.Input requirePlain(Expr.Input column) {
        if (column.type().equals(ColumnType.NESTED)) {
            throw invalid(
                    nameOf(column) + " is not a plain value",
                    "only plain-valued fields can be filtered, grouped and ordered");
        }
        return column;
    }

    static ReadshapeException invalid(String message, String hint) {
        return new ReadshapeException(ErrorCode.INVALID_ARGUMENT, message, hint);
    }
}
