package dev.readshape.server.http;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's header fields, read in place from its head. Names are matched in any letter case. */
public final class Headers {
    private static final String NAME_PUNCTUATION = "-_!#$%&'*+.^`|~";

    private final String head;
    private final int start;

    /** One bit for each length that a name has, which settles most look-ups of an absent field. */
    private long nameLengths;

    /** The fields run from {@code start} to the end of the head, and each ends in CRLF. */
    Headers(String head, int start) {
        this.head = head;
        this.start = start;
        for (int line = start; line < head.length(); line = nextLine(line)) {
            int colon = line;
            while (isNameCharacter(head.charAt(colon))) {
                colon++;
            }
            if (colon == line || head.charAt(colon) != ':') {
                throw RequestReader.malformed("a header line does not start with a name and a colon");
            }
            nameLengths |= 1L << (colon - line);
        }
    }

    /** The values of a repeated field are joined by commas. */
    public @Nullable String get(CharSequence name) {
        if ((nameLengths & (1L << name.length())) == 0) {
            return null;
        }
        String found = null;
        for (int line = start, next; line < head.length(); line = next) {
            next = nextLine(line);
            int colon = line + name.length();
            if (colon < next && head.charAt(colon) == ':' && hasName(line, name.toString())) {
                String value = head.substring(colon + (head.charAt(colon + 1) == ' ' ? 2 : 1), next - 2)
                        .trim();
                found = found == null ? value : found + ", " + value;
            }
        }
        return found;
    }

    public String get(CharSequence name, String whenAbsent) {
        return requireNonNullElse(get(name), whenAbsent);
    }

    /** The items of a field that is a comma-separated list. */
    public List<String> getAll(CharSequence name) {
        String value = get(name);
        return value == null
                ? List.of()
                : Stream.of(value.split(",")).map(String::trim).toList();
    }

    /** Whether a list has the item, in any letter case and whatever its parameters. */
    public boolean lists(CharSequence name, String item) {
        String value = get(name);
        return value != null
                && value.length() >= item.length()
                && getAll(name).stream()
                        .anyMatch(each -> each.split(";", 2)[0].trim().equalsIgnoreCase(item));
    }

    static boolean isNameCharacter(char c) {
        return (c >= 'a' && c <= 'z')
                || (c >= 'A' && c <= 'Z')
                || (c >= '0' && c <= '9')
                || NAME_PUNCTUATION.indexOf(c) >= 0;
    }

    private boolean hasName(int line, String name) {
        return head.startsWith(name, line) || head.regionMatches(true, line, name, 0, name.length());
    }

    private int nextLine(int line) {
        return head.indexOf('\n', line) + 1;
    }
}
