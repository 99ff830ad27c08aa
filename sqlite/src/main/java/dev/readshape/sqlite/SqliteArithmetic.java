package dev.readshape.sqlite;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.SqlFunction.Trait;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** SQLite's operators and functions on numbers. */
final class SqliteArithmetic {
    private static final int MOST_ROUNDED_DIGITS = 12;
    private static final BigDecimal HALF = new BigDecimal("0.5");
    private static final BigDecimal NEAR = new BigDecimal("1e-4");
    private static final Value ZERO = Value.of(0);

    private SqliteArithmetic() {}

    /** One of {@code + - * / %}. */
    static Expr operator(char operator, Expr left, Expr right) {
        SqlFunction.Body body = values -> calculate(operator, values[0], values[1]);
        String name = String.valueOf(operator);
        boolean oneWay = operator == '+' || operator == '-' || operator == '*';
        return oneWay
                ? new SqlFunction(name, SqliteTypes.NUMBER, body, Trait.STRICT, Trait.MONOTONIC).of(left, right)
                : SqlFunction.strict(name, SqliteTypes.NUMBER, List.of(left, right), body);
    }

    /** SQLite subtracts from zero. */
    static Expr negate(Expr operand) {
        return operand instanceof Expr.Literal literal && literal.value().isReal()
                ? new Expr.Literal(Value.of(-literal.value().asDouble()), SqliteTypes.NUMBER)
                : operator('-', new Expr.Literal(ZERO, SqliteTypes.NUMBER), operand);
    }

    static Optional<Expr> call(String name, List<Expr> arguments) {
        return Optional.ofNullable(body(name))
                .map(body -> SqlFunction.strict(name, SqliteTypes.NUMBER, arguments, body));
    }

    /** Whether a value that is not NULL counts as true, as 1 or 0. */
    static Value truth(Value value) {
        return value.isInteger() ? value : Value.of(SqliteValues.real(value) == 0 ? 0 : 1);
    }

    private static SqlFunction.@Nullable Body body(String name) {
        return switch (name) {
            case "&" -> values -> Value.of(SqliteValues.integer(values[0]) & SqliteValues.integer(values[1]));
            case "|" -> values -> Value.of(SqliteValues.integer(values[0]) | SqliteValues.integer(values[1]));
            case "abs" -> values -> abs(values[0]);
            case "round" ->
                values -> round(SqliteValues.real(values[0]), values.length > 1 ? SqliteValues.integer(values[1]) : 0);
            case "sign" -> values -> ofNumber(values[0], number -> Value.of((long) Math.signum(number.asDouble())));
            case "floor" -> values -> toWhole(values[0], Math::floor);
            case "ceil", "ceiling" -> values -> toWhole(values[0], Math::ceil);
            case "sqrt" -> values -> ofNumber(values[0], number -> SqliteValues.ofReal(Math.sqrt(number.asDouble())));
            default -> null;
        };
    }

    private static Value calculate(char operator, Value left, Value right) {
        Value a = SqliteValues.number(left);
        Value b = SqliteValues.number(right);
        boolean integers = a.isInteger() && b.isInteger();
        if (operator == '%') {
            long divisor = SqliteValues.integer(right);
            if (divisor == 0) {
                return Value.NULL;
            }
            long remainder = SqliteValues.integer(left) % divisor;
            return integers ? Value.of(remainder) : Value.of((double) remainder);
        }
        if (operator == '/' && b.asDouble() == 0) {
            return Value.NULL;
        }
        return integers ? onIntegers(operator, a.asLong(), b.asLong()) : onReals(operator, a.asDouble(), b.asDouble());
    }

    private static Value onIntegers(char operator, long a, long b) {
        try {
            return Value.of(
                    switch (operator) {
                        case '+' -> Math.addExact(a, b);
                        case '-' -> Math.subtractExact(a, b);
                        case '*' -> Math.multiplyExact(a, b);
                        default -> b == -1 ? Math.negateExact(a) : a / b;
                    });
        } catch (ArithmeticException overflow) {
            return onReals(operator, (double) a, (double) b);
        }
    }

    private static Value onReals(char operator, double a, double b) {
        return SqliteValues.ofReal(
                switch (operator) {
                    case '+' -> a + b;
                    case '-' -> a - b;
                    case '*' -> a * b;
                    default -> a / b;
                });
    }

    private static Value abs(Value value) {
        if (value.isInteger()) {
            Undecided.unless(value.asLong() != Long.MIN_VALUE);
            return Value.of(Math.abs(value.asLong()));
        }
        double real = SqliteValues.real(value);
        return Value.of(real < 0 ? -real : real);
    }

    /** With places, SQLite rounds by way of text, and its releases disagree near a tie and at the edges of precision. */
    private static Value round(double real, long places) {
        if (Math.abs(real) > 0x1p52) {
            return Value.of(real);
        }
        Undecided.unless(places >= -MOST_ROUNDED_DIGITS && places <= MOST_ROUNDED_DIGITS);
        if (places <= 0) {
            return Value.of((double) (long) (real + (real < 0 ? -0.5 : 0.5)));
        }
        BigDecimal exact = new BigDecimal(real);
        BigDecimal rounded = exact.setScale((int) places, RoundingMode.HALF_UP);
        BigDecimal fromTie = exact.subtract(rounded)
                .abs()
                .movePointRight((int) places)
                .subtract(HALF)
                .abs();
        Undecided.unless((fromTie.signum() == 0 || fromTie.compareTo(NEAR) > 0)
                && rounded.precision() <= MOST_ROUNDED_DIGITS
                && (rounded.signum() != 0 || real >= 0));
        return Value.of(rounded.doubleValue());
    }

    private static Value toWhole(Value value, DoubleUnaryOperator rounding) {
        return ofNumber(
                value, number -> number.isInteger() ? number : Value.of(rounding.applyAsDouble(number.asDouble())));
    }

    /** These functions give NULL for anything that is not wholly a number. */
    private static Value ofNumber(Value value, UnaryOperator<Value> function) {
        Value number = SqliteValues.spelled(value);
        return SqliteValues.isNumber(number) ? function.apply(number) : Value.NULL;
    }
}
