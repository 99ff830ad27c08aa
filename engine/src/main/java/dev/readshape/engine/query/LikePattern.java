package dev.readshape.engine.query;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.source.Sql;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.catalog.ColumnType;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A pattern for {@code like} or {@code ilike}: {@code *} and {@code %} match anything, {@code _} one character. */
final class LikePattern {
    private static final int ANY = -1;
    private static final int ONE = -2;

    private final int[] pattern;
    private final boolean ignoresCase;
    private final ColumnType type;

    /** A backslash makes the next character plain. */
    LikePattern(String text, boolean ignoresCase, ColumnType type) {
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
        this.type = type;
    }

    boolean matches(Value value) {
        if (!value.isText() || !type.hasPlainEquality() || type.trait() == ColumnType.Trait.LOCAL_PATTERNS) {
            throw new Undecided();
        }
        int[] text = value.asText().codePoints().toArray();
        // SQLite stops at a NUL. It folds ASCII alone, and PostgreSQL folds the rest by a locale.
        IntPredicate doubtful = type.kind().isDynamic()
                ? character -> character == 0
                : character -> ignoresCase && character > Byte.MAX_VALUE;
        if (Arrays.stream(text).anyMatch(doubtful) || Arrays.stream(pattern).anyMatch(doubtful)) {
            throw new Undecided();
        }
        return matches(text);
    }

    /** SQLite's own {@code LIKE} ignores case, so {@code like} is its {@code GLOB}. */
    Sql sql(String column) {
        if (!type.kind().isDynamic()) {
            return Sql.of(
                    column + (ignoresCase ? " ILIKE" : " LIKE") + " CAST(? AS text)",
                    spelled("%", "_", "%_\\", "\\", ""));
        }
        return ignoresCase
                ? Sql.of(column + " LIKE ? ESCAPE '\\'", spelled("%", "_", "%_\\", "\\", ""))
                : Sql.of(column + " GLOB ?", spelled("*", "?", "*?[", "[", "]"));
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

    private Value spelled(String any, String one, String special, String beforeSpecial, String afterSpecial) {
        return Value.of(Arrays.stream(pattern)
                .mapToObj(part -> {
                    if (part < 0) {
                        return part == ANY ? any : one;
                    }
                    return special.indexOf(part) < 0
                            ? Character.toString(part)
                            : beforeSpecial + Character.toString(part) + afterSpecial;
                })
                .collect(joining()));
    }
}
