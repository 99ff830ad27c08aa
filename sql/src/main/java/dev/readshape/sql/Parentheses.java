package dev.readshape.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Adds the parentheses that the parser needs and no source does: {@code (a = b) IS NULL}, and {@code CAST((a = b) AS int)}. */
final class Parentheses {
    private static final Set<String> TESTS = Set.of("IS", "ISNULL", "NOTNULL");
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");
    private static final Set<String> OPENERS = Set.of("(", "[", "CASE");
    private static final Set<String> CLOSERS = Set.of(")", "]", "END");
    private static final Predicate<String> IN_OPERAND = Pattern.compile(
                    MaskedSql.PLACEHOLDER + "|[-+*/%.]|\\|\\||::|NULL|TRUE|FALSE|CAST")
            .asMatchPredicate();

    /** What may stand before a whole condition. After a {@code BETWEEN}'s {@code AND}, the binder refuses the result. */
    private static final Set<String> STARTS =
            Set.of("(", ",", "SELECT", "WHERE", "ON", "HAVING", "BY", "WHEN", "THEN", "ELSE", "AND", "OR", "NOT");

    private final List<String> words = new ArrayList<>();

    private Parentheses() {}

    /** Takes and gives {@linkplain MaskedSql masked} text. */
    static String add(String masked) {
        Parentheses text = new Parentheses();
        for (String word : masked.split(" ", -1)) {
            if (TESTS.contains(word)) {
                text.encloseComparison();
            } else if (word.equals("AS")) {
                text.encloseCastCondition();
            }
            text.words.add(word);
        }
        return String.join(" ", text.words);
    }

    private void encloseComparison() {
        int right = startOfRun(words.size(), IN_OPERAND);
        if (COMPARISONS.contains(before(right))) {
            int left = startOfRun(right - 1, IN_OPERAND);
            if (left == 0 || STARTS.contains(before(left))) {
                encloseFrom(left);
            }
        }
    }

    private void encloseCastCondition() {
        int start = startOfRun(words.size(), word -> !OPENERS.contains(word));
        if (before(start - 1).equals("CAST") && startOfRun(words.size(), IN_OPERAND) > start) {
            encloseFrom(start);
        }
    }

    /** Goes back over the words that belong, and over anything that is nested. */
    private int startOfRun(int end, Predicate<String> belongs) {
        int start = end;
        for (int depth = 0; start > 0; start--) {
            String word = before(start);
            if (CLOSERS.contains(word)) {
                depth++;
            } else if (depth > 0) {
                depth -= OPENERS.contains(word) ? 1 : 0;
            } else if (!belongs.test(word)) {
                break;
            }
        }
        return start;
    }

    private String before(int place) {
        return place > 0 ? words.get(place - 1) : "";
    }

    private void encloseFrom(int start) {
        words.add(start, "(");
        words.add(")");
    }
}
