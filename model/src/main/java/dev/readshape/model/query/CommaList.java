package dev.readshape.model.query;

import dev.readshape.model.error.ReadshapeException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits a parameter's text, leaving alone what stands in parentheses or in double quotes. A quote opens only where a
 * name or a value starts, so an inch mark is plain text. What could be read in two ways is refused.
 */
final class CommaList {
    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"", Pattern.DOTALL);
    private static final String BEFORE_A_QUOTE = ",(.:";

    private CommaList() {}

    static List<String> inParentheses(String text) {
        if (!text.startsWith("(") || !text.endsWith(")")) {
            throw Columns.invalid(
                    text + " is not a list",
                    "write it as (a,b), with double quotes around a value that holds , ( or )");
        }
        return text.length() == 2 ? List.of() : split(text.substring(1, text.length() - 1));
    }

    static List<String> split(String text) {
        List<String> items = new ArrayList<>();
        for (int from = 0; from <= text.length(); ) {
            int comma = find(',', text, from);
            items.add(text.substring(from, comma));
            from = comma + 1;
        }
        return items;
    }

    /** What comes before the first separator, and what follows it, which is empty where there is none. */
    static List<String> cutAt(char separator, String text) {
        int at = find(separator, text, 0);
        return List.of(text.substring(0, at), text.substring(Math.min(text.length(), at + 1)));
    }

    static boolean isQuoted(String item) {
        return item.stripLeading().startsWith("\"");
    }

    /** A name or a value, without the quotes that it may have. */
    static String unquote(String item) {
        Matcher quoted = QUOTED.matcher(item.strip());
        if (quoted.matches()) {
            return quoted.group(1).replaceAll("\\\\([\"\\\\])", "$1");
        }
        if (isQuoted(item) || item.contains(",")) {
            throw unclear(item);
        }
        return item;
    }

    static ReadshapeException unclear(String text) {
        return Columns.invalid(
                "cannot tell where each value starts and ends in " + text,
                "put double quotes around a value that holds , ( or ) or starts with a space or a quote, and write a quote inside them as \\\"");
    }

    private static int find(char separator, String text, int from) {
        int depth = 0;
        boolean atStart = true;
        for (int at = from; at < text.length() && depth >= 0; at++) {
            char character = text.charAt(at);
            if (character == '"' && atStart) {
                Matcher quoted = QUOTED.matcher(text).region(at, text.length());
                if (!quoted.lookingAt()) {
                    throw unclear(text);
                }
                at = quoted.end() - 1;
            } else if (character == separator && depth == 0) {
                return at;
            }
            depth += character == '(' ? 1 : character == ')' ? -1 : 0;
            atStart = BEFORE_A_QUOTE.indexOf(character) >= 0 || (atStart && character == ' ');
        }
        if (depth != 0) {
            throw unclear(text);
        }
        return text.length();
    }
}
