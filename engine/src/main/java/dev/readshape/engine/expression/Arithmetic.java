package dev.readshape.engine.expression;

import dev.readshape.engine.value.Decimals;
import dev.readshape.engine.value.Literals;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.catalog.ValueKind;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Arithmetic with the database's own results: integers that refuse to overflow, exact decimals, SQLite's doubles. */
final class Arithmetic {
    private static final int MOST_SCALE = 1000;
    private static final int MOST_REAL_PLACES = 10;
    private static final BigDecimal HALF = new BigDecimal("0.5");
    private static final BigDecimal NEAR = new BigDecimal("1e-4");

    private Arithmetic() {}

    static Term binary(char operator, Term first, Term second) {
        Term left = first.like(second);
        Term right = second.like(first);
        ValueKind kind =
                numeric(Term.common(left.knownType(), right.knownType()).kind());
        return Term.of(kind, inputs -> {
            Value a = left.evaluate(inputs);
            Value b = right.evaluate(inputs);
            if (a.isNull() || b.isNull()) {
                return Value.NULL;
            }
            requireFinite(a);
            requireFinite(b);
            if ((operator == '/' || operator == '%') && b.asDecimal().signum() == 0) {
                return kind.isDynamic() ? Value.NULL : undecided();
            }
            if (kind == ValueKind.DECIMAL) {
                return decimals(operator, a.asDecimal(), b.asDecimal());
            }
            if (a.isReal() || b.isReal()) {
                return reals(operator, a.asDouble(), b.asDouble());
            }
            Value result = integers(operator, a.asLong(), b.asLong());
            return Literals.fits(result, kind) ? result : undecided();
        });
    }

    static Term negate(Term operand) {
        return binary(
                '-',
                Term.constant(operand.kind().isDynamic() ? ValueKind.ANY : ValueKind.SMALLINT, Value.of(0)),
                operand);
    }

    static Term abs(Term operand) {
        Term negated = negate(operand);
        return Term.of(negated.kind(), inputs -> {
            Value value = operand.evaluate(inputs);
            return value.isNull() || requireFinite(value).asDecimal().signum() > 0 ? value : negated.evaluate(inputs);
        });
    }

    static Term round(Term operand, Term places) {
        ValueKind kind = numeric(operand.kind());
        return Term.of(kind.isDynamic() ? kind : ValueKind.DECIMAL, inputs -> {
            Value value = operand.evaluate(inputs);
            Value digits = places.evaluate(inputs);
            if (value.isNull() || digits.isNull()) {
                return Value.NULL;
            }
            if (!digits.isInteger() || digits.asLong() < 0 || digits.asLong() > MOST_SCALE) {
                throw new Undecided();
            }
            BigDecimal exact = requireFinite(value).asDecimal();
            BigDecimal rounded = exact.setScale((int) digits.asLong(), RoundingMode.HALF_UP);
            return kind.isDynamic() ? roundedReal(exact, rounded) : Value.of(rounded);
        });
    }

    /** SQLite rounds by way of text, and its releases disagree near a tie and at the edges of precision. */
    private static Value roundedReal(BigDecimal exact, BigDecimal rounded) {
        BigDecimal fromTie = exact.subtract(rounded)
                .abs()
                .movePointRight(rounded.scale())
                .subtract(HALF)
                .abs();
        boolean certain = fromTie.compareTo(NEAR) > 0
                && rounded.scale() <= MOST_REAL_PLACES
                && rounded.precision() <= MOST_REAL_PLACES
                && (rounded.signum() != 0 || exact.signum() >= 0);
        return certain ? Value.of(rounded.doubleValue()) : undecided();
    }

    private static Value integers(char operator, long a, long b) {
        try {
            return Value.of(
                    switch (operator) {
                        case '+' -> Math.addExact(a, b);
                        case '-' -> Math.subtractExact(a, b);
                        case '*' -> Math.multiplyExact(a, b);
                        case '/' -> b == -1 ? Math.negateExact(a) : a / b;
                        default -> a % b;
                    });
        } catch (ArithmeticException overflow) {
            return undecided();
        }
    }

    private static Value decimals(char operator, BigDecimal a, BigDecimal b) {
        BigDecimal result = switch (operator) {
            case '+' -> a.add(b);
            case '-' -> a.subtract(b);
            case '*' -> a.multiply(b);
            case '/' -> Decimals.divide(a, b);
            default -> a.remainder(b).setScale(Math.max(a.scale(), b.scale()), RoundingMode.UNNECESSARY);
        };
        return result.scale() > MOST_SCALE || result.precision() > MOST_SCALE ? undecided() : Value.of(result);
    }

    private static Value reals(char operator, double a, double b) {
        return requireFinite(
                switch (operator) {
                    case '+' -> Value.of(a + b);
                    case '-' -> Value.of(a - b);
                    case '*' -> Value.of(a * b);
                    case '/' -> Value.of(a / b);
                    default -> undecided();
                });
    }

    private static ValueKind numeric(ValueKind kind) {
        if (!kind.isExactNumber() && !kind.isDynamic()) {
            throw new Undecided();
        }
        return kind.isDynamic() ? ValueKind.ANY : kind;
    }

    private static Value requireFinite(Value value) {
        return value.isExactNumber() || value.isReal() ? value : undecided();
    }

    private static Value undecided() {
        throw new Undecided();
    }
}
