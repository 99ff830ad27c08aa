package dev.readshape.plan.value;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values that a client gives, in a key or a filter. They have limits, which those from the source do not. */
public final class ClientValues {
    private static final int MOST_CHARS = 32 << 10;

    /** Enough for any double. The work on an exact number grows with the square of its digits. */
    private static final int MOST_DIGITS = 400;

    private static final Pattern EXPONENT = Pattern.compile("[+-]?[\\d.]++[eE]([+-]?\\d{1,9})");

    private ClientValues() {}

    /** Returns the text, or throws if it is too long or not {@linkplain #wellFormed well formed}. */
    public static String checked(ColumnType type, String text) {
        if (text.length() > MOST_CHARS) {
            throw tooLarge("a key or a filter's value may have %d characters".formatted(MOST_CHARS));
        }
        if ((type.kind().isExactNumber() || type.kind() == ValueKind.FLOAT)
                && (text.length() > MOST_DIGITS || hasLargeExponent(text))) {
            throw tooLarge("a number may have %1$d characters, and an exponent of up to %1$d".formatted(MOST_DIGITS));
        }
        return wellFormed(text);
    }

    /** Returns the text, or throws if it has half of a surrogate pair. */
    public static String wellFormed(String text) {
        if (hasHalfSurrogatePair(text)) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "a value holds half of a surrogate pair",
                    "cut text between characters, and not between UTF-16 code units");
        }
        return text;
    }

    /** Encoding would silently turn one into a question mark. */
    public static boolean hasHalfSurrogatePair(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (Character.isSurrogate(text.charAt(at)) && Character.isBmpCodePoint(text.codePointAt(at++))) {
                return true;
            }
        }
        return false;
    }

    /** The error for a text that a field's or a column's type has no value for. */
    public static ReadshapeException notAValue(String name, ColumnType type, String text) {
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT,
                "%s is not a value of %s, whose type is %s".formatted(text, name, type.sql()),
                type.kind().isTime()
                        ? "write 2026-03-01 or 2026-03-01T10:00:00Z, with any + as %2B"
                        : "give one value of that type; filter with in.(a,b) for several, and is.null for none");
    }

    private static boolean hasLargeExponent(String text) {
        if (text.indexOf('e') < 0 && text.indexOf('E') < 0) {
            return false;
        }
        Matcher number = EXPONENT.matcher(text);
        return number.matches() && Math.abs(Integer.parseInt(number.group(1))) > MOST_DIGITS;
    }

    private static ReadshapeException tooLarge(String limit) {
        return new ReadshapeException(ErrorCode.TOO_LARGE, limit, "give a shorter one");
    }
}
