package dev.readshape.plan.value;

/**
 * Values that fit a form byte and a {@code long}, for storing by column. Within one form, the longs are in the values'
 * own order.
 */
public final class Scalars {
    public static final byte NULL = 0;
    /** An integer. The forms up to {@link #REAL} are decimals, each with one more place than the last. */
    public static final byte INTEGER = 1;

    public static final byte REAL = INTEGER + 19;
    /** Text, and whatever else does not fit. */
    public static final byte OTHER = REAL + 5;

    public static final int FORMS = OTHER + 1;

    private static final byte TRUTH = REAL + 1;
    private static final byte FIRST_TIME = REAL + 2;

    private Scalars() {}

    public static byte form(Value value) {
        int tag = value.tag();
        if (Tag.isInteger(tag) || Tag.isSmallDecimal(tag)) {
            return (byte) (INTEGER + Cells.scale(value.bytes, value.at));
        }
        if (Tag.isTime(tag)) {
            return (byte) (FIRST_TIME + tag - Tag.DATE);
        }
        if (value.isReal()) {
            return value.asLong() == Long.MIN_VALUE ? OTHER : REAL; // Minus zero equals zero, but looks different.
        }
        return value.isNull() ? NULL : value.isTruth() ? TRUTH : OTHER;
    }

    /** The form must be the value's own, and neither {@link #NULL} nor {@link #OTHER}. */
    public static long payload(Value value, byte form) {
        if (form == TRUTH) {
            return value.tag() - (long) Tag.FALSE;
        }
        return form == REAL ? flipNegative(value.asLong()) : value.asLong();
    }

    public static boolean isExact(byte form) {
        return form >= INTEGER && form < REAL;
    }

    public static int scale(byte exactForm) {
        return exactForm - INTEGER;
    }

    public static double real(long payload) {
        return Double.longBitsToDouble(flipNegative(payload));
    }

    /** The form must not be {@link #OTHER}. */
    public static Value value(byte form, long payload) {
        if (form == NULL || form == TRUTH) {
            return form == NULL ? Value.NULL : payload == 0 ? Value.FALSE : Value.TRUE;
        }
        if (form == REAL) {
            return Value.of(real(payload));
        }
        return Value.written(out -> {
            if (isExact(form)) {
                CellWriter.decimal(payload, scale(form), out);
            } else {
                CellWriter.fixed(Tag.DATE + form - FIRST_TIME, payload, out);
            }
        });
    }

    /** The form must not be {@link #OTHER}. */
    public static void writeJson(byte form, long payload, Buffer out) {
        if (isExact(form)) {
            CellJson.decimal(payload, scale(form), out);
        } else if (form >= FIRST_TIME) {
            Times.writeJson(Tag.DATE + form - FIRST_TIME, payload, out);
        } else {
            value(form, payload).writeJson(out);
        }
    }

    /** Makes a double's bits sort as it does, and undoes that. */
    private static long flipNegative(long bits) {
        return bits ^ ((bits >> 63) & Long.MAX_VALUE);
    }
}
