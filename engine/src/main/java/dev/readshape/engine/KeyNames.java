package dev.readshape.engine;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Keys as Redis spells them: {@code tracking:TR-1}. Only the parts of a composite key are percent-encoded. */
public final class KeyNames {
    private static final Pattern ESCAPE = Pattern.compile("%(25|3[Aa])");

    private KeyNames() {}

    public static String of(String shape, Key key) {
        List<Value> parts = key.values();
        return shape + ":"
                + (parts.size() == 1
                        ? parts.get(0).plain()
                        : parts.stream()
                                .map(part -> part.plain().replace("%", "%25").replace(":", "%3A"))
                                .collect(joining(":")));
    }

    /** The name of the shape; empty where there is no colon. */
    public static String shape(String name) {
        return name.substring(0, Math.max(0, name.indexOf(':')));
    }

    /** The key's parts, for a shape whose key has this many columns; empty where the name has another number. */
    public static Optional<List<String>> parts(String name, int columns) {
        List<String> parts = split(name.substring(name.indexOf(':') + 1), columns);
        return parts.size() == columns ? Optional.of(parts) : Optional.empty();
    }

    /** The parts in what follows the shape's name and its colon, however many there are. */
    public static List<String> split(String key, int columns) {
        if (columns == 1) {
            return List.of(key);
        }
        String[] parts = key.split(":", -1);
        for (int i = 0; i < parts.length; i++) {
            if (parts[i].indexOf('%') >= 0) {
                parts[i] = ESCAPE.matcher(parts[i])
                        .replaceAll(escape -> escape.group(1).equals("25") ? "%" : ":");
            }
        }
        return Arrays.asList(parts);
    }
}
