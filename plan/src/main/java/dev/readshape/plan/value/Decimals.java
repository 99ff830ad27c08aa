package dev.readshape.plan.value;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** The parts of PostgreSQL's {@code numeric} arithmetic that {@link BigDecimal} does not share. */
public final class Decimals {
    public static final int MOST_SCALE = 1000;

    private static final int GROUP_DIGITS = 4;
    private static final int LEAST_QUOTIENT_DIGITS = 16;

    private Decimals() {}

    /** One of {@code + - * / %}. Throws {@link Undecided} for a result near the type's limits. */
    static BigDecimal calculate(char operator, BigDecimal a, BigDecimal b) {
        BigDecimal result = switch (operator) {
            case '+' -> a.add(b);
            case '-' -> a.subtract(b);
            case '*' -> a.multiply(b);
            case '/' -> divide(a, b);
            default -> a.remainder(b).setScale(Math.max(a.scale(), b.scale()), RoundingMode.UNNECESSARY);
        };
        if (result.scale() > MOST_SCALE || result.precision() > MOST_SCALE) {
            throw new Undecided();
        }
        return result;
    }

    /** PostgreSQL picks the scale from a guess at the quotient's size, made in groups of four digits. */
    public static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
        int groups = leadingGroup(dividend) - leadingGroup(divisor);
        if (leadingValue(dividend) <= leadingValue(divisor)) {
            groups--;
        }
        int scale =
                Math.max(LEAST_QUOTIENT_DIGITS - groups * GROUP_DIGITS, Math.max(dividend.scale(), divisor.scale()));
        return dividend.divide(divisor, Math.min(scale, MOST_SCALE), RoundingMode.HALF_UP);
    }

    private static int leadingGroup(BigDecimal number) {
        return number.signum() == 0 ? 0 : Math.floorDiv(number.precision() - number.scale() - 1, GROUP_DIGITS);
    }

    private static int leadingValue(BigDecimal number) {
        return number.abs().movePointLeft(leadingGroup(number) * GROUP_DIGITS).intValue();
    }
}
