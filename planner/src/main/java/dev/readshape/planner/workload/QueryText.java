package dev.readshape.planner.workload;

import dev.readshape.model.error.ModelException;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A query that the user wrote: one {@code SELECT}, whose parameters are {@code ?} or {@code $1}, {@code $2} and so on.
 *
 * @param tokens with each parameter as one token, {@code $n}
 */
public record QueryText(Text written, List<Token.Plain> tokens) {
    private static final Set<String> STARTS = Set.of("select", "with", "values");

    /** Throws a {@link ModelException} for anything else. */
    public static QueryText parse(Text written, String what) {
        List<Token.Plain> lexed =
                written.as(what, sql -> SqlLexer.POSTGRES.tokens(sql.strip().replaceFirst(";$", "")));
        boolean numbered = IntStream.range(0, lexed.size()).anyMatch(i -> isNumberedAt(lexed, i));
        List<Token.Plain> tokens = new ArrayList<>();
        int parameters = 0;
        for (int i = 0; i < lexed.size(); i++) {
            if (isNumberedAt(lexed, i)) {
                i++;
                tokens.add(new Token.Plain(Token.Kind.SYMBOL, "$" + lexed.get(i).text()));
            } else if (!numbered && lexed.get(i).is("?")) {
                tokens.add(new Token.Plain(Token.Kind.SYMBOL, "$" + ++parameters));
            } else {
                tokens.add(lexed.get(i));
            }
        }
        String first = tokens.stream()
                .filter(token -> token.is(Token.Kind.WORD))
                .map(Token::text)
                .findFirst()
                .orElse("");
        if (!STARTS.contains(first.toLowerCase(Locale.ROOT)) || tokens.stream().anyMatch(token -> token.is(";"))) {
            throw written.problem(
                    "`%s` must be one SELECT".formatted(what),
                    "describe a write as `write: table`, which is tried on a scratch copy");
        }
        return new QueryText(written, List.copyOf(tokens));
    }

    /** The number of the parameter that a token is, from 1; zero for any other token. */
    public static int parameterOf(Token token) {
        return token.is(Token.Kind.SYMBOL)
                        && token.text().length() > 1
                        && token.text().startsWith("$")
                ? Integer.parseInt(token.text().substring(1))
                : 0;
    }

    /** The tokens without the spaces between them. */
    public List<Token.Plain> words() {
        return Token.withoutSpaces(tokens);
    }

    public int parameterCount() {
        return tokens.stream().mapToInt(QueryText::parameterOf).max().orElse(0);
    }

    /** The names that stand before the parameter with this number, with an operator of the pattern between. */
    public Stream<String> comparedWith(int parameter, String operators) {
        List<Token.Plain> words = words();
        return IntStream.range(2, words.size())
                .filter(i -> parameterOf(words.get(i)) == parameter
                        && words.get(i - 1).text().matches(operators))
                .mapToObj(i -> words.get(i - 2).content());
    }

    private static boolean isNumberedAt(List<Token.Plain> tokens, int i) {
        return tokens.get(i).is("$")
                && i + 1 < tokens.size()
                && tokens.get(i + 1).text().matches("[1-9]\\d{0,3}");
    }
}
