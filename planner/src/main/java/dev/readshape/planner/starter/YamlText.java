package dev.readshape.planner.starter;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes names and sentences so that they are read back as they were. */
final class YamlText {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][\\w.]*( \\w+)*");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private YamlText() {}

    static String scalar(String text) {
        if (PLAIN.matcher(text).matches()) {
            return text;
        }
        String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
        return '"'
                + UNPRINTABLE
                        .matcher(escaped)
                        .replaceAll(found ->
                                "\\\\u%04x".formatted((int) found.group().charAt(0)))
                + '"';
    }

    static String list(List<Column> columns) {
        return columns.stream().map(column -> scalar(column.name())).collect(joining(", ", "[", "]"));
    }

    static String comment(String text) {
        return "# " + UNPRINTABLE.matcher(text).replaceAll(" ");
    }

    /** A model has no way to write what would be taken for a variable. */
    static boolean isWritable(String text) {
        return !text.contains("${");
    }

    /** The name, or the first numbered form of it that is free. It is then taken. */
    static String claim(String name, Set<String> taken) {
        String free = name;
        for (int n = 2; !taken.add(free.toLowerCase(Locale.ROOT)); n++) {
            free = name + "_" + n;
        }
        return free;
    }
}
