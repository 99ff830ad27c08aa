package dev.readshape.plan.catalog;

import java.text.Normalizer;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The rules for names: how a written one finds its owner, and how one goes into SQL. */
public final class Names {
    private Names() {}

    /** An exact match wins. Otherwise letter case and the encoding of accents are ignored, where that leaves one candidate. */
    public static <T> Optional<T> match(String written, Collection<T> candidates, Function<T, String> nameOf) {
        String composed = Normalizer.normalize(written, Normalizer.Form.NFC);
        List<T> alike = candidates.stream()
                .filter(candidate -> Normalizer.normalize(nameOf.apply(candidate), Normalizer.Form.NFC)
                        .equalsIgnoreCase(composed))
                .toList();
        return alike.size() == 1
                ? Optional.of(alike.get(0))
                : alike.stream()
                        .filter(one -> nameOf.apply(one).equals(written))
                        .findFirst();
    }

    public static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    /** A string literal, in a session where backslashes are ordinary characters. */
    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
