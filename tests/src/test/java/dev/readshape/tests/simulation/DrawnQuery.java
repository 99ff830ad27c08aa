package dev.readshape.tests.simulation;

import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query whose answer SQL fixes: as a list where it is ordered, and else as a multiset.
 *
 * @param parameters in order of first appearance, each with the SQL literals that a call chooses from
 */
record DrawnQuery(
        String name, String sql, Map<String, List<String>> parameters, boolean ordered, boolean one, boolean onDemand) {
    static final Pattern PARAMETER = Pattern.compile("(?<![:\\w]):([a-z]\\w*)");

    /** A literal for each parameter. */
    List<String> drawCall(Dice dice) {
        return parameters.values().stream().map(dice::pick).toList();
    }

    /** The SQL, with what the function gives for each parameter's index. */
    String sql(IntFunction<String> placeholders) {
        List<String> names = List.copyOf(parameters.keySet());
        return PARAMETER
                .matcher(sql)
                .replaceAll(match -> Matcher.quoteReplacement(placeholders.apply(names.indexOf(match.group(1)))));
    }

    /** Its entry under {@code queries}. */
    String yaml() {
        return """
                  %s:
                    one: %s
                    load: %s
                    sql: |
                      %s
                """.formatted(name, one, onDemand ? "on-demand" : "all", sql);
    }

    static boolean isText(String literal) {
        return literal.startsWith("'");
    }

    static String unquoted(String literal) {
        return isText(literal) ? literal.substring(1, literal.length() - 1) : literal;
    }
}
