package dev.readshape.plan.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;

/** PostgreSQL's floats, which are held as the decimals that it prints for them. */
public final class Floats {
    private static final BigDecimal HALF = new BigDecimal("0.5");

    private Floats() {}

    /** The cell of a double that arithmetic has given. Throws {@link Undecided} unless it is finite. */
    public static Value of(double real) {
        Undecided.unless(Double.isFinite(real));
        return of(BigDecimal.valueOf(real), false);
    }

    /** The cell of the float that is nearest to a number. Throws {@link Undecided} where the type has no room for it. */
    public static Value of(BigDecimal number, boolean single) {
        return Value.of(nearest(number, single).orElseThrow(Undecided::new));
    }

    /** What is printed for the float that is nearest to a number; empty where the type has no room for it. */
    static Optional<BigDecimal> nearest(BigDecimal number, boolean single) {
        double size = single ? number.abs().floatValue() : number.abs().doubleValue();
        if (size == 0 || Double.isInfinite(size)) {
            return number.signum() == 0 ? Optional.of(BigDecimal.ZERO) : Optional.empty();
        }
        if (!single && size >= Double.MIN_NORMAL && size < 0x1p52) {
            // Here each bound has more digits than any double needs, so every shortest printer agrees.
            return Optional.of(
                    new BigDecimal(NumberOutput.toString(number.signum() * size, true)).stripTrailingZeros());
        }
        BigDecimal exact = new BigDecimal(size);
        BigDecimal below = new BigDecimal(single ? Math.nextDown((float) size) : Math.nextDown(size));
        BigDecimal step = new BigDecimal(single ? Math.ulp((float) size) : Math.ulp(size));
        BigDecimal printed = shortest(exact, exact.add(below).multiply(HALF), exact.add(step.multiply(HALF)));
        return Optional.of(number.signum() < 0 ? printed.negate() : printed);
    }

    /** Unlike Java, PostgreSQL never prints one of the bounds, so the real 9e9 comes out as 8.999999e9. */
    private static BigDecimal shortest(BigDecimal exact, BigDecimal low, BigDecimal high) {
        for (int digits = 1; ; digits++) {
            // Above a power of two there is more room than below it, so the farther neighbour may fit alone.
            for (RoundingMode way : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
                BigDecimal rounded = exact.round(new MathContext(digits, way));
                if (rounded.compareTo(low) > 0 && rounded.compareTo(high) < 0) {
                    return rounded.stripTrailingZeros();
                }
            }
        }
    }
}
