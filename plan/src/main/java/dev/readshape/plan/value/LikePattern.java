package dev.readshape.plan.value;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A pattern for {@code like} or {@code ilike}: {@code *} and {@code %} match anything, {@code _} one character. */
public final class LikePattern {
    private static final int ANY = -1;
    private static final int ONE = -2;

    private final int[] pattern;
    private final boolean ignoresCase;

    /** A backslash makes the next character plain. */
    public LikePattern(String text, boolean ignoresCase) {
        IntStream.Builder parts = IntStream.builder();
        int[] written = text.codePoints().toArray();
        for (int i = 0; i < written.length; i++) {
            int character = written[i];
            parts.add(
                    character == '\\' && i + 1 < written.length
                            ? written[++i]
                            : character == '*' || character == '%' ? ANY : character == '_' ? ONE : character);
        }
        this.pattern = parts.build().toArray();
        this.ignoresCase = ignoresCase;
    }

    public boolean ignoresCase() {
        return ignoresCase;
    }

    public int length() {
        return pattern.length;
    }

    /** Throws {@link Undecided} where only the database can tell. */
    public boolean matches(Value value, ColumnType type) {
        if (!value.isText() || !type.hasPlainEquality()) {
            throw new Undecided();
        }
        int[] text = value.asText().codePoints().toArray();
        IntPredicate plain = character -> character < 0 || type.rules().matchesPlainly(character, ignoresCase);
        if (!Arrays.stream(text).allMatch(plain) || !Arrays.stream(pattern).allMatch(plain)) {
            throw new Undecided();
        }
        return matches(text);
    }

    /** The pattern as SQL's {@code LIKE} takes it, with a backslash to escape. */
    public Value forLike() {
        return spelled("%", "_", plain -> "%_\\".contains(plain) ? "\\" + plain : plain);
    }

    /** The pattern with these wildcards, and each other character escaped. */
    public Value spelled(String any, String one, UnaryOperator<String> escape) {
        return Value.of(Arrays.stream(pattern)
                .mapToObj(part -> part == ANY ? any : part == ONE ? one : escape.apply(Character.toString(part)))
                .collect(joining()));
    }

    /** Only the latest wildcard is ever retried, so no pattern takes more than quadratic time. */
    private boolean matches(int[] text) {
        int next = 0;
        int afterWildcard = -1;
        int retryFrom = 0;
        for (int at = 0; at < text.length; ) {
            if (next < pattern.length && pattern[next] == ANY) {
                afterWildcard = ++next;
                retryFrom = at;
            } else if (next < pattern.length && (pattern[next] == ONE || fold(pattern[next]) == fold(text[at]))) {
                next++;
                at++;
            } else if (afterWildcard >= 0) {
                next = afterWildcard;
                at = ++retryFrom;
            } else {
                return false;
            }
        }
        return Arrays.stream(pattern, next, pattern.length).allMatch(part -> part == ANY);
    }

    private int fold(int character) {
        return ignoresCase && character <= Byte.MAX_VALUE ? Character.toLowerCase(character) : character;
    }
}
