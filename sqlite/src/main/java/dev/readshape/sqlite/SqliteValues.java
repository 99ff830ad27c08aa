package dev.readshape.sqlite;

import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How SQLite reads a value as text or as a number. Blobs are left undecided, and so are digits that its releases round differently. */
final class SqliteValues {
    private static final String NUMBER = "\\s*+([+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?)";

    /** SQLite passes over white space at either end, and stops at a NUL. */
    private static final Pattern SPELLED_NUMBER = Pattern.compile(NUMBER + "\\s*+(?:\\z|\\x00)");

    private static final Pattern LEADING_NUMBER = Pattern.compile(NUMBER);
    private static final Pattern LEADING_INTEGER = Pattern.compile("\\s*+([+-]?\\d{1,400}+)");
    private static final Pattern SHORT_EXPONENT = Pattern.compile("[^eE]{1,40}(?:[eE][+-]?\\d{1,2})?");
    private static final int MOST_READ_DIGITS = 17;
    private static final MathContext PRINTED_DIGITS = new MathContext(12);
    private static final BigInteger LEAST = BigInteger.valueOf(Long.MIN_VALUE);
    private static final BigInteger GREATEST = BigInteger.valueOf(Long.MAX_VALUE);
    private static final Value ZERO = Value.of(0);

    private SqliteValues() {}

    static boolean isNumber(Value value) {
        return value.isInteger() || value.isReal() || value.isNonFinite();
    }

    /** The number that all of a text spells, to the nearest double, or else the text. */
    static Value parse(String text) {
        Matcher spelled = SPELLED_NUMBER.matcher(text);
        return spelled.lookingAt() ? nearest(spelled.group(1)) : Value.of(text);
    }

    /** The number that all of a text spells, or else the value as it is. */
    static Value spelled(Value value) {
        if (!value.isText()) {
            return value;
        }
        String text = value.asText();
        Matcher spelled = SPELLED_NUMBER.matcher(text);
        if (!spelled.lookingAt()) {
            return value;
        }
        Undecided.unless(text.indexOf('\0') < 0);
        return exactly(spelled.group(1));
    }

    /** An operand of arithmetic. Text counts as the number that it starts with. */
    static Value number(Value value) {
        if (isNumber(value)) {
            return value;
        }
        Matcher leading = LEADING_NUMBER.matcher(TextFunctions.text(value));
        return leading.lookingAt() ? exactly(leading.group(1)) : ZERO;
    }

    static double real(Value value) {
        return number(value).asDouble();
    }

    /** The nearest integer towards zero. In text, an exponent counts for nothing. */
    static long integer(Value value) {
        if (isNumber(value)) {
            return value.isInteger() ? value.asLong() : (long) value.asDouble();
        }
        String text = TextFunctions.text(value);
        Matcher leading = LEADING_INTEGER.matcher(text);
        if (!leading.lookingAt()) {
            return 0;
        }
        Undecided.unless(leading.group(1).length() < 400);
        return new BigInteger(leading.group(1)).max(LEAST).min(GREATEST).longValue();
    }

    /** A real without a fraction as an integer, and any other value as it is. */
    static Value whole(Value value) {
        return value.isReal() && value.asDouble() == Math.rint(value.asDouble()) && Math.abs(value.asDouble()) < 0x1p63
                ? Value.of((long) value.asDouble())
                : value;
    }

    static String text(Value value) {
        if (!value.isReal()) {
            return value.isInteger() ? Long.toString(value.asLong()) : TextFunctions.text(value);
        }
        double real = value.asDouble();
        BigDecimal digits = value.asDecimal().round(PRINTED_DIGITS).stripTrailingZeros();
        Undecided.unless(
                digits.doubleValue() == real && (real == 0 || (Math.abs(real) >= 1e-4 && Math.abs(real) < 1e15)));
        return digits.setScale(Math.max(1, digits.scale())).toPlainString();
    }

    /** The value as text, for a function that takes nothing else. */
    static Value asText(Value value) {
        return value.isText() ? value : Value.of(text(value));
    }

    /** The result of a calculation, which is NULL where it is no number. */
    static Value ofReal(double real) {
        return Double.isNaN(real) ? Value.NULL : Value.of(real);
    }

    private static Value exactly(String digits) {
        Value number = nearest(digits);
        Undecided.unless(number.isInteger()
                || (SHORT_EXPONENT.matcher(digits).matches()
                        && new BigDecimal(digits).stripTrailingZeros().precision() <= MOST_READ_DIGITS));
        return number;
    }

    private static Value nearest(String digits) {
        boolean whole = digits.chars().skip(1).allMatch(Character::isDigit) && digits.charAt(0) != '.';
        return whole && digits.length() <= 400 && new BigInteger(digits).bitLength() < Long.SIZE
                ? Value.of(Long.parseLong(digits))
                : Value.of(Double.parseDouble(digits));
    }
}
