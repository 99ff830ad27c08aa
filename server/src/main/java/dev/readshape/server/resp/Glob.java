package dev.readshape.server.resp;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A pattern of {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and {@code \} escapes, over characters. */
final class Glob {
    private static final int MOST_CHARS = 256;

    @SuppressWarnings("UnnecessaryLambda") // It is told from "?" by its identity.
    private static final IntPredicate ANY_RUN = character -> true;

    private static final Pattern TERM = Pattern.compile("(?s)\\[(\\^?)((?:\\\\.|[^]])*+)]?|\\\\?(.)");
    private static final Pattern RANGE = Pattern.compile("(?s)\\\\?(.)(?:-(.))?");

    private final List<IntPredicate> terms;

    Glob(String pattern) {
        if (pattern.length() > MOST_CHARS) {
            throw new Refusal("ERR", "a pattern may have %s characters".formatted(MOST_CHARS), "shorten it");
        }
        terms = TERM.matcher(pattern).results().map(Glob::term).toList();
    }

    /** Only the last star is ever retried, so the time is at most the product of the two lengths. */
    boolean matches(String text) {
        int[] characters = text.codePoints().toArray();
        int term = 0;
        int afterStar = -1;
        int starEnd = 0;
        int at = 0;
        while (at < characters.length) {
            if (term < terms.size() && isStar(term)) {
                afterStar = ++term;
                starEnd = at;
            } else if (term < terms.size() && terms.get(term).test(characters[at])) {
                term++;
                at++;
            } else if (afterStar >= 0) {
                term = afterStar;
                at = ++starEnd;
            } else {
                return false;
            }
        }
        return IntStream.range(term, terms.size()).allMatch(this::isStar);
    }

    /** Whether it could match something that starts with the prefix. */
    boolean mayMatchUnder(String prefix) {
        int[] characters = prefix.codePoints().toArray();
        for (int at = 0; at < characters.length; at++) {
            if (at == terms.size() || !terms.get(at).test(characters[at])) {
                return false;
            }
            if (isStar(at)) {
                break;
            }
        }
        return true;
    }

    private boolean isStar(int term) {
        return terms.get(term).equals(ANY_RUN);
    }

    private static IntPredicate term(MatchResult term) {
        if (term.group(3) == null) {
            IntPredicate listed = RANGE.matcher(term.group(2))
                    .results()
                    .map(range -> between(range.group(1), requireNonNullElse(range.group(2), range.group(1))))
                    .reduce(character -> false, IntPredicate::or);
            return term.group(1).isEmpty() ? listed : listed.negate();
        }
        return switch (term.group()) {
            case "*" -> ANY_RUN;
            case "?" -> character -> true;
            default -> between(term.group(3), term.group(3));
        };
    }

    private static IntPredicate between(String one, String other) {
        int low = Math.min(one.codePointAt(0), other.codePointAt(0));
        int high = Math.max(one.codePointAt(0), other.codePointAt(0));
        return character -> character >= low && character <= high;
    }
}
