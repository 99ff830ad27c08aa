package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells from an expression's outermost operation what SQLite, which names no type for it, makes of it. */
final class FragmentTypes {
    private static final Set<Affinity> ANY_AFFINITY = Set.of(Affinity.values());

    private FragmentTypes() {}

    /** Takes tokens without spaces. A {@code COLLATE} anywhere in an expression holds for all of it. */
    static ColumnType of(List<Token.Plain> words) {
        ColumnType type = uncollated(words);
        List<String> collations = IntStream.range(1, words.size())
                .filter(i -> words.get(i - 1).is("collate"))
                .mapToObj(i -> words.get(i).content().toUpperCase(Locale.ROOT))
                .distinct()
                .toList();
        if (collations.size() > 1) {
            return type.with(Collation.OPAQUE, "");
        }
        return collations.isEmpty() ? type : SqliteTables.collated(type, type.collation(), collations.get(0));
    }

    private static ColumnType uncollated(List<Token.Plain> words) {
        List<Token.Plain> outer = new ArrayList<>();
        int depth = 0;
        for (Token.Plain word : words) {
            depth -= word.is(")") || word.is("end") ? 1 : 0;
            if (depth == 0) {
                outer.add(word);
            }
            depth += word.is("(") || word.is("case") ? 1 : 0;
        }
        if (outer.size() == 2 && outer.get(0).is("(")) {
            return uncollated(words.subList(1, words.size() - 1));
        }
        if (outer.size() > 2 && outer.get(outer.size() - 2).is("collate")) {
            return uncollated(words.subList(0, words.size() - 2));
        }
        if (givesNumbers(outer)) {
            return SqliteTypes.ANY_NUMBER;
        }
        boolean mayBeJson = IntStream.range(0, words.size())
                .anyMatch(i -> words.get(i).content().toLowerCase(Locale.ROOT).startsWith("json")
                        || words.get(i).is("null")
                        || (words.get(i).is("-")
                                && TableReference.at(words, i + 1).is(">")));
        Set<Affinity> affinities = affinities(words, outer);
        return SqliteTypes.of(
                affinities.equals(Set.of(Affinity.TEXT)) ? ValueKind.ANY_TEXT : ValueKind.ANY,
                new Derivation(affinities, false, mayBeJson ? Derivation.Subtype.EITHER : Derivation.Subtype.NONE));
    }

    /** A cast has that of its type. A bare column has its own, and so may the field that a NULL stands for. */
    private static Set<Affinity> affinities(List<Token.Plain> words, List<Token.Plain> outer) {
        if (outer.size() == 3 && outer.get(0).is("cast")) {
            int as = IntStream.range(0, words.size())
                    .filter(i -> words.get(i).is("as"))
                    .max()
                    .orElseThrow();
            return Set.of(Affinity.of(words.subList(as + 1, words.size() - 1).stream()
                    .map(Token::text)
                    .collect(joining(" "))));
        }
        boolean isReference = outer.size() == 1
                ? outer.get(0).is("null")
                : outer.size() == 3 && outer.get(1).is(".");
        return isReference ? ANY_AFFINITY : Set.of(Affinity.NONE);
    }

    /** Arithmetic binds less tightly than any operator that gives text. */
    private static boolean givesNumbers(List<Token.Plain> outer) {
        return (outer.size() == 3 && ParameterTypes.GIVING_NUMBERS.stream().anyMatch(outer.get(0)::is))
                || IntStream.range(1, outer.size() - 1)
                        .anyMatch(i -> Stream.of("+", "-", "*", "/", "%").anyMatch(outer.get(i)::is)
                                && !outer.get(i + 1).is(">"));
    }
}
