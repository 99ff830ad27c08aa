package dev.readshape.writes.counter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.readshape.model.Field;
import dev.readshape.model.Model;
import dev.readshape.model.Relation;
import dev.readshape.model.Shape;
import dev.readshape.model.SortKey;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The document shape through which a counter follows its table. Each document holds the column's value and the
 * sequence number of the instance's last flush, so both are from one committed moment.
 */
final class CounterShape {
    private static final int VALUE_START = "{\"value\":".length();
    private static final int NULL_BYTES = "null".length();

    /** One document. NULL counts as 0 in both. */
    record Stored(long value, long flushSequence) {}

    private CounterShape() {}

    static Shape of(Model.Counter counter, String instance, Dialect dialect) {
        List<Field> fields = List.of(
                new Field.Stored("value", counter.column()), lastFlush(FlushTable.table(dialect), instance, counter));
        return new Shape(
                ShapeKind.DOCUMENT,
                counter.name(),
                counter.table(),
                counter.key(),
                null,
                List.of(),
                null,
                false,
                fields,
                List.of(),
                null);
    }

    /** The counter's column. */
    static Column column(Shape shape) {
        return ((Field.Stored) shape.fields().get(0)).column();
    }

    /** Throws {@link NumberFormatException} where the column holds no integer, as it may on SQLite. */
    static Stored parse(byte[] json, int length) {
        int colon = length - 1;
        while (json[colon] != ':') {
            colon--;
        }
        return new Stored(
                number(json, VALUE_START, colon - ",\"flush\"".length()), number(json, colon + 1, length - 1));
    }

    private static long number(byte[] json, int from, int to) {
        boolean isNull = json[from] == 'n' && to - from == NULL_BYTES;
        return isNull ? 0 : Long.parseLong(new String(json, from, to - from, ISO_8859_1));
    }

    private static Field lastFlush(Table flushes, String instance, Model.Counter counter) {
        Function<String, Column> column = name -> flushes.findColumn(name).orElseThrow();
        List<Token> where = new ArrayList<>(List.of(new Token.Own(column.apply("instance"))));
        where.addAll(SqlLexer.POSTGRES.tokens(" = " + Names.literal(instance) + " AND "));
        where.add(new Token.Own(column.apply("counter")));
        where.addAll(SqlLexer.POSTGRES.tokens(" = " + Names.literal(counter.name())));
        Column sequence = column.apply("sequence");
        ColumnType truth = sequence.type().rules().truthType();
        ColumnType text = column.apply("counter").type();
        Expr formula = new Expr.Junction(
                true,
                List.of(
                        new Expr.Comparison(
                                Expr.Comparison.Operator.EQUAL, new Expr.Input(0, text), Value.of(instance)),
                        new Expr.Comparison(
                                Expr.Comparison.Operator.EQUAL, new Expr.Input(1, text), Value.of(counter.name()))));
        List<SortKey> order = new ArrayList<>(List.of(new SortKey(sequence, true, false)));
        flushes.primaryKey().forEach(part -> order.add(new SortKey(part, false, false)));
        return new Field.Nested(
                "flush",
                false,
                new Relation(flushes, List.of(), List.of(), null, new Expression(List.copyOf(where), truth, formula)),
                List.copyOf(order),
                1,
                List.of(new Field.Stored("sequence", sequence)),
                true,
                null);
    }
}
