package dev.readshape.engine.query;

import java.util.ArrayList;
import java.util.List;

/** Splits a parameter's text, leaving alone what stands in parentheses or in double quotes. */
final class CommaList {
    private CommaList() {}

    static List<String> inParentheses(String text) {
        if (!text.startsWith("(") || !text.endsWith(")")) {
            throw Query.invalid(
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

    static String unquote(String item) {
        boolean quoted = item.length() >= 2 && item.startsWith("\"") && item.endsWith("\"");
        return quoted ? item.substring(1, item.length() - 1).replaceAll("\\\\([\"\\\\])", "$1") : item;
    }

    private static int find(char separator, String text, int from) {
        boolean quoted = false;
        for (int at = from, depth = 0; at < text.length(); at++) {
            char character = text.charAt(at);
            if (character == '"') {
                quoted = !quoted;
            } else if (quoted) {
                at += character == '\\' ? 1 : 0;
            } else if (character == separator && depth == 0) {
                return at;
            } else {
                depth += character == '(' ? 1 : character == ')' ? -1 : 0;
            }
        }
        return text.length();
    }
}
