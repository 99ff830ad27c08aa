package dev.readshape.model.spec;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.yaml.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One term of an {@code order}.
 *
 * @param nullsFirst null where the database's own default applies
 */
public record SortSpec(
        Text name, boolean descending, @Nullable Boolean nullsFirst) {
    private static final Pattern TERM = Pattern.compile(
            "\\s*(?:\"([^\"]+)\"|([^\\s,\"]+))(?:\\s+(asc|desc))?(?:\\s+nulls\\s+(first|last))?\\s*(?:,|$)",
            Pattern.CASE_INSENSITIVE);

    static List<SortSpec> parse(Text order) {
        List<SortSpec> terms = new ArrayList<>();
        Matcher term = TERM.matcher(order.value());
        for (int at = 0; at < order.value().length(); at = term.end()) {
            if (!term.region(at, order.value().length()).lookingAt()) {
                throw order.problem(
                        "cannot read the order " + order,
                        "write `column [asc|desc] [nulls first|last]`, with commas between terms");
            }
            terms.add(new SortSpec(
                    order.with(requireNonNullElse(term.group(1), term.group(2))),
                    "desc".equalsIgnoreCase(term.group(3)),
                    term.group(4) == null ? null : "first".equalsIgnoreCase(term.group(4))));
        }
        return terms;
    }
}
