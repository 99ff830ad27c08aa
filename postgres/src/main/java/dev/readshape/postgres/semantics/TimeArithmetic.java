package dev.readshape.postgres.semantics;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.util.List;
import java.util.function.Function;

/** The operators on dates, timestamps and intervals. In UTC, every day has 24 hours. */
final class TimeArithmetic {
    private final Conversions conversions;

    TimeArithmetic(Conversions conversions) {
        this.conversions = conversions;
    }

    static boolean concerns(ColumnType type) {
        return type.kind().isTime() || type.equals(Types.INTERVAL);
    }

    Expr operator(Call call) {
        if (call.size() == 1) {
            call.require(call.name().equals("-") && call.type(0).equals(Types.INTERVAL));
            return negated(call.get(0));
        }
        boolean commutes = call.name().equals("+") || call.name().equals("*");
        boolean swaps = commutes && (call.type(1).kind().isTime() || !concerns(call.type(0)));
        Expr left = call.get(swaps ? 1 : 0);
        Expr right = call.get(swaps ? 0 : 1);
        return switch (call.name()) {
            case "+", "-" -> left.type().kind().isTime() ? move(call, left, right) : add(call, left, right);
            case "*", "/" -> scale(call, left, right);
            default -> throw call.unsupported();
        };
    }

    private Expr move(Call call, Expr time, Expr by) {
        boolean back = call.name().equals("-");
        if (by.type().kind().isTime() || (back && Types.isUnknown(by))) {
            call.require(back);
            return difference(call, conversions.common(List.of(time, by)));
        }
        if (time.type().equals(Types.DATE) && by.type().kind().isInteger()) {
            return call.monotonic(
                    Types.DATE,
                    List.of(time, by),
                    values -> new Interval(0, (back ? -1L : 1L) * TextFunctions.integer(values[1]), 0)
                            .after(values[0], ValueKind.DATE));
        }
        Expr interval = back ? negated(interval(call, by)) : interval(call, by);
        ColumnType type = time.type().equals(Types.DATE) ? Types.TIMESTAMP : time.type();
        // Months do not keep times in order: a month before both March 30 and 31 is February 28. Days do.
        boolean keepsOrder = interval instanceof Expr.Literal literal
                && (literal.value().isNull() || Interval.of(literal.value()).months() == 0);
        if (!keepsOrder && !time.find(Expr.Now.class).isEmpty()) {
            interval = SqlFunction.strict(
                    "months as days",
                    Types.INTERVAL,
                    List.of(interval, conversions.convert(time, Types.DATE)),
                    values -> Interval.of(values[0]).withoutMonths(values[1]).value());
            keepsOrder = true;
        }
        Function<Value, Interval> distance = Call.prepared(interval, Interval::of);
        SqlFunction.Body body = values -> distance.apply(values[1]).after(values[0], type.kind());
        Call sum = new Call("+", List.of(time, interval));
        return keepsOrder ? sum.monotonic(type, sum.arguments(), body) : sum.strict(type, sum.arguments(), body);
    }

    private Expr difference(Call call, ColumnType type) {
        List<Expr> times = call.arguments().stream()
                .map(time -> conversions.convert(time, type))
                .toList();
        return type.equals(Types.DATE)
                ? new Call("days between", times)
                        .monotonic(
                                ColumnType.INTEGER,
                                times,
                                values -> Value.of(between(values).days()))
                : new Call("time between", times)
                        .monotonic(
                                Types.INTERVAL, times, values -> between(values).value());
    }

    private Expr add(Call call, Expr left, Expr right) {
        Expr addend = call.name().equals("-") ? negated(interval(call, right)) : interval(call, right);
        return new Call("+", List.of())
                .monotonic(
                        Types.INTERVAL,
                        List.of(interval(call, left), addend),
                        values -> Interval.of(values[0])
                                .plus(Interval.of(values[1]))
                                .value());
    }

    private Expr scale(Call call, Expr interval, Expr factor) {
        call.require(interval.type().equals(Types.INTERVAL) && Types.NUMBERS.contains(factor.type()));
        Function<Value, Interval> read = Call.prepared(interval, Interval::of);
        boolean divides = call.name().equals("/");
        return call.strict(Types.INTERVAL, List.of(interval, conversions.convert(factor, Types.DOUBLE)), values -> {
            Interval whole = read.apply(values[0]);
            return (divides ? whole.dividedBy(values[1].asDouble()) : whole.times(values[1].asDouble())).value();
        });
    }

    private Expr interval(Call call, Expr operand) {
        call.require(operand.type().equals(Types.INTERVAL) || Types.isUnknown(operand));
        return conversions.convert(operand, Types.INTERVAL);
    }

    private static Expr negated(Expr interval) {
        return new Call("-", List.of())
                .monotonic(
                        Types.INTERVAL,
                        List.of(interval),
                        values -> Interval.of(values[0]).negated().value());
    }

    private static Interval between(Value[] times) {
        return Interval.between(times[1].asFiniteMicros(), times[0].asFiniteMicros());
    }
}
