package dev.readshape.postgres.semantics;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Decimals;
import dev.readshape.plan.value.Floats;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Arithmetic and the functions on numbers. Powers and logarithms are left out, since their last digit depends on the C library. */
final class Numbers {
    private static final Pattern LITERAL = Pattern.compile("(\\d{1,99}\\.?\\d{0,99}|\\.\\d{1,99})([eE][+-]?\\d{1,3})?");

    /** With a minus before them, the parser gives these a narrower type than their own. */
    private static final Set<String> LEAST_MAGNITUDES = Set.of("2147483648", "9223372036854775808");

    /** The digits that a float keeps on becoming {@code numeric}. */
    private static final MathContext REAL_DIGITS = new MathContext(6, RoundingMode.HALF_EVEN);

    private static final MathContext DOUBLE_DIGITS = new MathContext(15, RoundingMode.HALF_EVEN);

    private final Conversions conversions;

    Numbers(Conversions conversions) {
        this.conversions = conversions;
    }

    static Expr literal(String digits) {
        Unsupported.unless(LITERAL.matcher(digits).matches(), "the number " + digits);
        Value value = Value.of(new BigDecimal(digits));
        boolean isInteger = value.isInteger() && digits.chars().allMatch(Character::isDigit);
        return new Expr.Literal(
                value,
                !isInteger
                        ? ColumnType.NUMERIC
                        : ColumnType.INTEGER.canHold(value) ? ColumnType.INTEGER : ColumnType.BIGINT);
    }

    static Value convert(Value value, ColumnType from, ColumnType to) {
        if (value.isNonFinite() && !to.kind().isInteger()) {
            return value;
        }
        boolean isFloat = from.kind() == ValueKind.FLOAT;
        if (to.kind() == ValueKind.FLOAT) {
            return Floats.of(
                    isFloat ? new BigDecimal(floating(value, from)) : value.asDecimal(), to.equals(Types.REAL));
        }
        BigDecimal exact = isFloat
                ? new BigDecimal(floating(value, from))
                : value.requireFinite().asDecimal();
        if (to.kind() == ValueKind.DECIMAL) {
            return Value.of(
                    isFloat
                            ? exact.round(from.equals(Types.REAL) ? REAL_DIGITS : DOUBLE_DIGITS)
                                    .stripTrailingZeros()
                            : exact);
        }
        Value rounded = Value.of(exact.setScale(0, isFloat ? RoundingMode.HALF_EVEN : RoundingMode.HALF_UP));
        Undecided.unless(to.canHold(rounded));
        return rounded;
    }

    Expr operator(Call call) {
        call.require(call.name().length() == 1 && "+-*/%".contains(call.name()));
        ColumnType type = conversions.common(call.taking(1, 2).arguments());
        call.require(Types.NUMBERS.contains(type));
        if (call.size() == 1) {
            call.require(!(call.get(0) instanceof Expr.Literal literal
                    && LEAST_MAGNITUDES.contains(literal.value().plain())));
            return call.name().equals("+")
                    ? call.get(0)
                    : operator(new Call("-", List.of(new Expr.Literal(Value.of(0), type), call.get(0))));
        }
        char operator = call.name().charAt(0);
        if (type.kind().isExactNumber()) {
            return SqlFunction.folded(
                    new Expr.Arithmetic(operator, exact(call.get(0), type), exact(call.get(1), type), type),
                    "arithmetic");
        }
        boolean single = call.arguments().stream()
                .allMatch(operand -> operand.type().equals(Types.REAL) || Types.isUnknown(operand));
        ColumnType result = single ? Types.REAL : Types.DOUBLE;
        call.require(operator != '%');
        return call.strict(
                result,
                call.arguments().stream()
                        .map(operand -> conversions.convert(operand, result))
                        .toList(),
                values -> calculate(operator, floating(values[0], result), floating(values[1], result), single));
    }

    @Nullable
    Expr function(Call call) {
        return switch (call.name()) {
            case "mod" -> operator(new Call("%", call.taking(2, 2).arguments()));
            case "abs" -> abs(call.taking(1, 1));
            case "round" ->
                call.size() == 2
                        ? toPlaces(call, RoundingMode.HALF_UP)
                        : toWhole(call, RoundingMode.HALF_UP, Math::rint);
            case "trunc" ->
                call.size() == 2
                        ? toPlaces(call, RoundingMode.DOWN)
                        : toWhole(call, RoundingMode.DOWN, real -> real < 0 ? Math.ceil(real) : Math.floor(real));
            case "floor" -> toWhole(call, RoundingMode.FLOOR, Math::floor);
            case "ceil", "ceiling" -> toWhole(call, RoundingMode.CEILING, Math::ceil);
            case "sign" -> unary(call, number -> BigDecimal.valueOf(number.signum()), Math::signum);
            case "sqrt" -> unary(call, null, Math::sqrt);
            default -> null;
        };
    }

    private static Expr abs(Call call) {
        ColumnType type = call.type(0);
        call.require(Types.NUMBERS.contains(type));
        return call.strict(type, call.arguments(), values -> {
            Value size = Value.of(values[0].requireFinite().asDecimal().abs());
            Undecided.unless(type.canHold(size));
            return size;
        });
    }

    private Expr exact(Expr operand, ColumnType type) {
        return Types.isUnknown(operand) ? conversions.convert(operand, type) : operand;
    }

    private Expr toWhole(Call call, RoundingMode way, DoubleUnaryOperator onDouble) {
        return unary(call, number -> number.setScale(0, way), onDouble);
    }

    /** An integer chooses the form for doubles. */
    private Expr unary(Call call, @Nullable UnaryOperator<BigDecimal> onNumeric, DoubleUnaryOperator onDouble) {
        call.taking(1, 1).require(Types.NUMBERS.contains(call.type(0)));
        if (!call.type(0).equals(ColumnType.NUMERIC)) {
            return call.strict(
                    Types.DOUBLE,
                    List.of(conversions.convert(call.get(0), Types.DOUBLE)),
                    values -> Floats.of(onDouble.applyAsDouble(floating(values[0], Types.DOUBLE))));
        }
        if (onNumeric == null) {
            throw call.unsupported();
        }
        return call.strict(
                ColumnType.NUMERIC,
                call.arguments(),
                values -> Value.of(onNumeric.apply(values[0].requireFinite().asDecimal())));
    }

    private static Expr toPlaces(Call call, RoundingMode way) {
        call.require(call.type(0).kind().isExactNumber());
        return call.strict(ColumnType.NUMERIC, List.of(call.get(0), call.integer(1)), values -> {
            int places = TextFunctions.integer(values[1]);
            Undecided.unless(Math.abs(places) <= Decimals.MOST_SCALE);
            return Value.of(values[0].requireFinite().asDecimal().setScale(places, way));
        });
    }

    /** A double has digits enough that rounding its result to a real gives what arithmetic on reals would. */
    private static Value calculate(char operator, double a, double b, boolean single) {
        double result = switch (operator) {
            case '+' -> a + b;
            case '-' -> a - b;
            case '*' -> a * b;
            default -> a / b;
        };
        boolean underflows = result == 0 && a != 0 && b != 0 && (operator == '*' || operator == '/');
        Undecided.unless(Double.isFinite(result) && !underflows);
        return single ? Floats.of(new BigDecimal(result), true) : Floats.of(result);
    }

    /** The float that a cell's decimal was printed for. */
    private static double floating(Value value, ColumnType type) {
        return type.equals(Types.REAL)
                ? value.requireFinite().asDecimal().floatValue()
                : value.requireFinite().asDouble();
    }
}
