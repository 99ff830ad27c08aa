package dev.readshape.model;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ModelException;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compiles a shape's fields to a plan. */
public final class ShapePlanner {
    private ShapePlanner() {}

    /** The rows of one key, with the shape's {@linkplain Shape#columns columns}. Throws a {@link ModelException} for a {@code default} that is no plain constant. */
    public static Plan.Project plan(Shape shape) {
        return plan(shape, shape.columns());
    }

    /** The same with other columns, which start with the shape's fields. */
    public static Plan.Project plan(Shape shape, List<Field> columns) {
        List<Expr> parameters = IntStream.range(0, shape.key().size())
                .<Expr>mapToObj(i -> new Expr.Parameter(i, shape.key().get(i).type()))
                .toList();
        return project(filtered(new Plan.Lookup(shape.table(), shape.key(), parameters), shape.where()), columns);
    }

    static List<Plan.Order> order(Field.Nested nested) {
        return nested.order().stream()
                .map(term -> new Plan.Order(new Expr.ColumnRef(term.column()), term.descending(), term.nullsFirst()))
                .toList();
    }

    /** A user's SQL, in which the earlier fields of its row have these values. */
    private static Expr fragment(Expression expression, Map<String, Expr> earlier) {
        List<Token.Reference> references = expression.references();
        List<Expr> arguments = references.stream()
                .map(reference -> argument(reference, earlier))
                .toList();
        if (expression.tokens().size() == 1
                && arguments.size() == 1
                && arguments.get(0).type().equals(expression.type())) {
            return arguments.get(0);
        }
        // No SQL holds a NUL, so it can mark the places.
        List<Integer> uses = new ArrayList<>();
        String text = expression.sql(reference -> {
            uses.add(references.indexOf(reference));
            return "\0";
        });
        return new Expr.Fragment(
                List.of(text.split("\0", -1)), List.copyOf(uses), arguments, expression.type(), expression.formula());
    }

    private static Expr argument(Token.Reference reference, Map<String, Expr> earlier) {
        if (reference instanceof Token.Sibling sibling) {
            return requireNonNull(earlier.get(sibling.field()));
        }
        return reference instanceof Token.Parent parent
                ? new Expr.OuterRef(parent.column())
                : new Expr.ColumnRef(((Token.Own) reference).column());
    }

    private static Plan.Project project(Plan rows, List<Field> fields) {
        Map<String, Expr> earlier = new HashMap<>();
        List<Plan.Output> outputs = new ArrayList<>();
        for (Field field : fields) {
            Expr value = withDefault(value(field, earlier), field.fallback());
            earlier.put(field.name(), value);
            outputs.add(new Plan.Output(field.name(), value));
        }
        return new Plan.Project(rows, List.copyOf(outputs));
    }

    private static Expr value(Field field, Map<String, Expr> earlier) {
        if (field instanceof Field.Stored stored) {
            return new Expr.ColumnRef(stored.column());
        }
        if (field instanceof Field.Computed computed) {
            return fragment(computed.expression(), earlier);
        }
        if (field instanceof Field.Nested nested) {
            Plan.Project rows = project(
                    new Plan.TopN(related(nested.relation()), order(nested), 0, nested.limit()), nested.fields());
            return nested.plainType()
                    .<Expr>map(type -> new Expr.Subquery(rows, type))
                    .orElse(new Expr.Nest(rows, nested.many(), nested.bare()));
        }
        Field.Aggregate aggregate = (Field.Aggregate) field;
        Expression argument = aggregate.argument();
        Plan.Call call = new Plan.Call(
                aggregate.function(), argument == null ? null : fragment(argument, Map.of()), aggregate.type());
        return new Expr.Subquery(
                new Plan.Aggregate(related(aggregate.relation()), List.of(), List.of(call)), aggregate.type());
    }

    private static Plan related(Relation relation) {
        Relation.Through through = relation.through();
        return filtered(
                through == null
                        ? Plan.Lookup.joining(relation.table(), relation.theirs(), relation.ours())
                        : new Plan.SemiJoin(
                                relation.table(),
                                relation.theirs(),
                                Plan.Lookup.joining(through.table(), through.near(), relation.ours()),
                                through.far()),
                relation.where());
    }

    private static Plan filtered(Plan rows, @Nullable Expression where) {
        return where == null ? rows : new Plan.Filter(rows, fragment(where, Map.of()));
    }

    private static Expr withDefault(Expr value, Field.@Nullable Fallback fallback) {
        if (fallback == null) {
            return value;
        }
        ColumnType type = value.type();
        Expr otherwise = type.kind().isComparable()
                ? new Expr.Literal(constant(fallback, type), type)
                : new Expr.Fragment(
                        List.of("CAST(%s AS %s)".formatted(fallback.sql(type), type.sql())),
                        List.of(),
                        List.of(),
                        type,
                        null);
        return new Expr.Coalesce(List.of(value, otherwise), type);
    }

    private static Value constant(Field.Fallback fallback, ColumnType type) {
        String text = fallback.value().value();
        TypeRules rules = type.rules();
        if (rules.stringType().isPresent()) {
            return !fallback.isBare()
                    ? Value.of(text)
                    : Character.isLetter(text.charAt(0)) ? rules.truth(text.equals("true")) : rules.number(text);
        }
        return type.parse(text)
                .orElseThrow(() -> fallback.value()
                        .problem(
                                "the default %s is not a plain %s".formatted(text, type.sql()),
                                "write it as it should be shown, such as 0, false or 2026-03-01"));
    }
}
