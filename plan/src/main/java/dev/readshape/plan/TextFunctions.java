package dev.readshape.plan;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.LikePattern;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.stream.Stream;

/** The functions on text that the sources share. They count in characters, and leave anything but text undecided. */
public final class TextFunctions {
    private TextFunctions() {}

    public static String text(Value value) {
        Undecided.unless(value.isText());
        String text = value.asText();
        Undecided.unless(text.indexOf('\0') < 0 && text.indexOf('\uFFFD') < 0);
        return text;
    }

    public static int integer(Value value) {
        Undecided.unless(value.isInteger() && Math.abs(value.asLong()) < 1 << 30 && value.asLong() != Long.MIN_VALUE);
        return (int) value.asLong();
    }

    public static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    public static boolean isAscii(String text) {
        return text.chars().allMatch(character -> character <= Byte.MAX_VALUE);
    }

    /** Changes ASCII letters alone. */
    public static String withCase(String text, boolean upper) {
        char[] chars = text.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (chars[i] <= Byte.MAX_VALUE) {
                chars[i] = upper ? Character.toUpperCase(chars[i]) : Character.toLowerCase(chars[i]);
            }
        }
        return new String(chars);
    }

    /** The characters from one place up to another, counted from 0. Either may lie outside the text. */
    public static Value slice(String text, long from, long to) {
        int length = length(text);
        int start = (int) Math.max(0, Math.min(length, from));
        int end = (int) Math.max(start, Math.min(length, to));
        return Value.of(text.substring(text.offsetByCodePoints(0, start), text.offsetByCodePoints(0, end)));
    }

    /** Takes the text, and perhaps the characters to remove in place of spaces. */
    public static Value trim(Value[] arguments, boolean left, boolean right) {
        int[] text = text(arguments[0]).codePoints().toArray();
        String unwanted = arguments.length > 1 ? text(arguments[1]) : " ";
        int from = 0;
        int to = text.length;
        while (left && from < to && unwanted.indexOf(text[from]) >= 0) {
            from++;
        }
        while (right && to > from && unwanted.indexOf(text[to - 1]) >= 0) {
            to--;
        }
        return Value.of(new String(text, from, to - from));
    }

    /** Takes the text, what to find and what to put in its place. */
    public static Value replace(Value[] arguments) {
        String text = text(arguments[0]);
        String sought = text(arguments[1]);
        String replacement = text(arguments[2]);
        Undecided.unless((long) text.length() * replacement.length() < Cells.MOST_BYTES);
        return sought.isEmpty() ? arguments[0] : Value.of(text.replace(sought, replacement));
    }

    /** Where the second text first stands in the first, from 1; otherwise 0. */
    public static Value position(Value[] arguments) {
        String text = text(arguments[0]);
        int at = text.indexOf(text(arguments[1]));
        return Value.of(at < 0 ? 0 : text.codePointCount(0, at) + 1);
    }

    /** A recursion could double a text at each step. */
    public static Value join(Stream<String> parts) {
        return join(parts, "");
    }

    public static Value join(Stream<String> parts, String between) {
        String text = parts.collect(joining(between));
        Undecided.unless(text.length() < Cells.MOST_BYTES / 16);
        return Value.of(text);
    }

    /** Takes a text and a pattern of SQL's {@code LIKE}. The escape is empty where there is none. */
    public static boolean like(Value[] arguments, String escape, boolean ignoresCase, ColumnType type) {
        return likePattern(text(arguments[1]), escape, ignoresCase).matches(arguments[0], type);
    }

    public static LikePattern likePattern(String written, String escape, boolean ignoresCase) {
        Undecided.unless(length(escape) <= 1 && !escape.equals("%") && !escape.equals("_"));
        StringBuilder pattern = new StringBuilder();
        boolean escaped = false;
        for (int character : written.codePoints().toArray()) {
            if (!escaped && escape.indexOf(character) == 0) {
                escaped = true;
            } else {
                pattern.append(!escaped && (character == '%' || character == '_') ? "" : "\\")
                        .appendCodePoint(character);
                escaped = false;
            }
        }
        Undecided.unless(!escaped);
        return new LikePattern(pattern.toString(), ignoresCase);
    }
}
