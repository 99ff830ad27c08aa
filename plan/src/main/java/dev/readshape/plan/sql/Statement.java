package dev.readshape.plan.sql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * One statement with named parameters.
 *
 * @param tokens all of them, with each parameter as one word that starts with a colon
 * @param parameters their names, in order of first appearance
 * @param types the names of the types that a client has given some of them; the source chooses the others
 */
public record Statement(List<Token.Plain> tokens, List<String> parameters, Map<String, String> types) {
    public Statement(List<Token.Plain> tokens, List<String> parameters) {
        this(tokens, parameters, Map.of());
    }
    /** What is wrong with a statement, and where. */
    public static final class Refusal extends IllegalArgumentException {
        private final int line;

        /** The line counts from 0. */
        public Refusal(String message, int line) {
            super(message);
            this.line = line;
        }

        public int line() {
            return line;
        }
    }

    private static final int MOST_CHARS = 256 << 10;
    private static final int MOST_DEPTH = 100;
    private static final List<String> FIRST_WORDS = List.of("select", "with", "values", "table", "(");

    /** Throws a {@link Refusal} unless the text can be one query. A last semicolon is dropped. */
    public static Statement parse(String sql, SqlLexer lexer) {
        return parse(sql, lexer, true);
    }

    /** The same for a view's definition, where no colon starts a parameter. */
    public static Statement parseDefinition(String sql, SqlLexer lexer) {
        return parse(sql, lexer, false);
    }

    private static Statement parse(String sql, SqlLexer lexer, boolean hasParameters) {
        if (sql.length() > MOST_CHARS) {
            throw new Refusal("it has more than %d characters".formatted(MOST_CHARS), 0);
        }
        List<Token.Plain> lexed = new ArrayList<>(lexer.tokensByLine(sql));
        while (!lexed.isEmpty()
                && (lexed.get(lexed.size() - 1).is(Token.Kind.SPACE)
                        || lexed.get(lexed.size() - 1).is(";"))) {
            lexed.remove(lexed.size() - 1);
        }
        List<Token.Plain> tokens = new ArrayList<>();
        Set<String> parameters = new LinkedHashSet<>();
        for (int i = 0, depth = 0, brackets = 0; i < lexed.size(); i++) {
            Token.Plain token = lexed.get(i);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            brackets += token.is("[") ? 1 : token.is("]") ? -1 : 0;
            if (token.is(";") || depth < 0 || depth > MOST_DEPTH) {
                throw new Refusal(
                        token.is(";")
                                ? "it is several statements"
                                : depth < 0
                                        ? "it has a stray )"
                                        : "it is nested more than %d deep".formatted(MOST_DEPTH),
                        lineOf(tokens));
            }
            if (hasParameters
                    && token.is(":")
                    && i + 1 < lexed.size()
                    && lexed.get(i + 1).is(Token.Kind.WORD)
                    && !(brackets > 0 && endsOperand(lexed.get(i - 1)))) {
                parameters.add(lexed.get(++i).text());
                token = new Token.Plain(Token.Kind.WORD, ":" + lexed.get(i).text());
            } else if (lexer.marksParameter(token)) {
                throw new Refusal("it has a parameter that is not written as :name", lineOf(tokens));
            }
            tokens.add(token);
        }
        Statement statement = new Statement(List.copyOf(tokens), List.copyOf(parameters));
        if (statement.words().isEmpty()
                || FIRST_WORDS.stream().noneMatch(statement.words().get(0)::is)) {
            throw new Refusal("it is not a SELECT", statement.lineOfWord(0));
        }
        return statement;
    }

    /** The tokens without the spaces. */
    public List<Token.Plain> words() {
        return Token.withoutSpaces(tokens);
    }

    /** The line, from 0, of one of the {@link #words}. */
    public int lineOfWord(int index) {
        int place = 0;
        for (int words = 0; place < tokens.size() && (tokens.get(place).is(Token.Kind.SPACE) || words++ < index); ) {
            place++;
        }
        return lineOf(tokens.subList(0, place));
    }

    /** Which parameter a token is; negative where it is none. */
    public int parameter(Token token) {
        return token.is(Token.Kind.WORD) && token.text().startsWith(":")
                ? parameters.indexOf(token.text().substring(1))
                : -1;
    }

    /** The text, with what the function gives for each parameter's index. Each token stays on its line. */
    public String sql(IntFunction<String> placeholders) {
        return tokens.stream()
                .map(token -> parameter(token) < 0 ? token.text() : placeholders.apply(parameter(token)))
                .collect(joining());
    }

    @Override
    public String toString() {
        return sql(index -> ":" + parameters.get(index));
    }

    /** A colon right after it makes a slice, as in {@code a[1:n]}. */
    private static boolean endsOperand(Token token) {
        return token.is(")") || token.is("]") || !(token.is(Token.Kind.SYMBOL) || token.is(Token.Kind.SPACE));
    }

    private static int lineOf(List<Token.Plain> before) {
        String text = before.stream().map(Token::text).collect(joining());
        return SqlLexer.lineAt(text, text.length());
    }
}
