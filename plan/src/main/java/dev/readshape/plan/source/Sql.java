package dev.readshape.plan.source;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A statement or a piece of one, with a value for each {@code ?}. */
public record Sql(String text, List<Value> parameters) {
    public static Sql of(String text, Value... parameters) {
        return new Sql(text, List.of(parameters));
    }

    /** Columns of the row with this alias, separated by commas. */
    public static String columns(String alias, List<Column> columns) {
        return columns.stream().map(column -> alias + "." + column.sql()).collect(joining(", "));
    }

    /** The pieces one after another. */
    public static Sql join(String between, List<Sql> pieces) {
        return new Sql(
                pieces.stream().map(Sql::text).collect(joining(between)),
                pieces.stream().flatMap(piece -> piece.parameters.stream()).toList());
    }

    /** This piece within a larger one, which must use it exactly once. */
    public Sql map(UnaryOperator<String> around) {
        return new Sql(around.apply(text), parameters);
    }

    /** This piece with text on either side. */
    public Sql within(String before, String after) {
        return new Sql(before + text + after, parameters);
    }

    /** This condition, or else that a column is NULL. */
    public Sql orNull(String alias, Column column) {
        return column.nullable() ? within("(", " OR " + alias + "." + column.sql() + " IS NULL)") : this;
    }

    /** This piece followed by another. */
    public Sql then(String between, Sql next) {
        return new Sql(
                text + between + next.text,
                Stream.concat(parameters.stream(), next.parameters.stream()).toList());
    }

    /** The conjunction of two conditions. */
    public Sql and(Sql other) {
        return then(" AND ", other);
    }
}
