package dev.readshape.postgres.semantics;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compares values, converting as little as it can so that a column stays fit for a look-up. */
final class Comparisons {
    private final Conversions conversions;

    Comparisons(Conversions conversions) {
        this.conversions = conversions;
    }

    static boolean isOrdered(ColumnType type) {
        return type.element() == null
                ? type.hasPlainOrder()
                : Types.startsAtOne(type) && type.element().hasPlainOrder();
    }

    /** An order that tells equal values of a type, which must have one. */
    static CellOrder equality(ColumnType type) {
        Unsupported.unless(type.hasPlainEquality(), "a comparison of " + Unsupported.unordered(type));
        return CellOrder.forEquality(type);
    }

    Expr.Comparison compare(Expr.Comparison.Operator operator, Expr left, Expr right) {
        ColumnType type = comparedAs(left, right);
        Expr first = operand(left, type);
        Expr second = operand(right, type);
        if (type.equals(Types.INTERVAL)) {
            return compare(operator, span(first), span(second));
        }
        if (!operator.isEquality()) {
            return new Expr.Comparison(operator, first, second, order(type));
        }
        CellOrder order = type.element() == null
                ? new CellOrder(type)
                : order(Types.arrayOf(equality(type.element()).type(), Types.startsAtOne(type)));
        Unsupported.unless(
                type.element() != null || type.hasPlainEquality(), "a comparison of " + Unsupported.unordered(type));
        return new Expr.Comparison(operator, first, second, order);
    }

    /** {@code greatest} and {@code least} pass over NULLs, and of equal values keep the first. */
    @Nullable
    Expr function(Call call) {
        if (!call.name().equals("greatest") && !call.name().equals("least")) {
            return null;
        }
        ColumnType type = conversions.common(call.arguments());
        CellOrder order = order(type);
        Aggregation function = call.name().equals("least") ? Aggregation.MIN : Aggregation.MAX;
        SqlFunction.Body body = values -> {
            Value best = Value.NULL;
            for (Value value : values) {
                best = best.isNull() || (!value.isNull() && function.prefers(order.compare(value, best)))
                        ? value
                        : best;
            }
            return best;
        };
        return new SqlFunction(call.name(), type, body, SqlFunction.Trait.MONOTONIC)
                .of(call.arguments().stream()
                        .map(value -> conversions.coerce(value, type))
                        .toList());
    }

    private static CellOrder order(ColumnType type) {
        Unsupported.unless(isOrdered(type), "a comparison of " + Unsupported.unordered(type));
        return CellOrder.ofBuilt(type);
    }

    private ColumnType comparedAs(Expr left, Expr right) {
        ColumnType type = conversions.common(List.of(left, right));
        List<ColumnType> types = List.of(left.type(), right.type());
        if (type.equals(Types.REAL)
                && !types.stream().allMatch(each -> each.equals(type) || each.equals(Types.UNKNOWN))) {
            return Types.DOUBLE;
        }
        if (types.containsAll(List.of(Types.TIMESTAMP, Types.TIMESTAMP_TZ))) {
            // In UTC either converts to the other without loss, so it is not the column that does.
            return (right instanceof Expr.Input && !(left instanceof Expr.Input) ? right : left).type();
        }
        return type;
    }

    private Expr operand(Expr expr, ColumnType type) {
        boolean fits = !Types.isUnknown(expr)
                && ((expr.type().kind().isExactNumber() && type.kind().isExactNumber())
                        || Types.isSame(expr.type(), type));
        if (fits && type.kind().isExactNumber()) {
            return Conversions.bare(expr);
        }
        return fits ? expr : conversions.convert(expr, type);
    }

    private static Expr span(Expr interval) {
        return new Call("span", List.of())
                .monotonic(
                        ColumnType.NUMERIC,
                        List.of(interval),
                        values -> Value.of(Interval.of(values[0]).span()));
    }
}
