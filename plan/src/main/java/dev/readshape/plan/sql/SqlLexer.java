package dev.readshape.plan.sql;

import dev.readshape.plan.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Splits SQL into tokens, by the rules that PostgreSQL and SQLite share. */
public final class SqlLexer {
    private record Rule(Kind kind, Pattern pattern) {
        Rule(Kind kind, String pattern) {
            this(kind, Pattern.compile(pattern, Pattern.DOTALL));
        }
    }

    private static final String QUOTED_NAME = "\"(?:[^\"]++|\"\")*+\"";
    private static final String DOLLAR_QUOTE = "\\$(?:[A-Za-z_]\\w*+)?\\$";
    private static final List<Rule> RULES = rules(QUOTED_NAME, "['\"]");
    private static final List<Rule> RULES_WITH_BRACKETS =
            rules(QUOTED_NAME + "|\\[[^]]*+]|`(?:[^`]++|``)*+`", "['\"`\\[]");

    private SqlLexer() {}

    /**
     * Comments become single spaces.
     *
     * @throws IllegalArgumentException if a quote or a comment is left open, or the text holds a NUL
     */
    public static List<Token.Plain> tokens(String sql, boolean bracketsQuoteNames) {
        return tokensByLine(sql, bracketsQuoteNames).stream()
                .map(token -> token.is(Kind.SPACE) ? new Token.Plain(Kind.SPACE, " ") : token)
                .toList();
    }

    /** Whether the database would take it for the start of a parameter. SQLite, where brackets quote names, has five such marks. */
    public static boolean marksParameter(Token token, boolean bracketsQuoteNames) {
        return token.is("$")
                || (bracketsQuoteNames && Stream.of("?", ":", "@", "#").anyMatch(token::is));
    }

    /** The same, but a space keeps its line breaks. */
    static List<Token.Plain> tokensByLine(String sql, boolean bracketsQuoteNames) {
        if (sql.indexOf('\0') >= 0) {
            throw new Statement.Refusal("SQL cannot hold a NUL character", lineAt(sql, sql.indexOf('\0')));
        }
        List<Rule> rules = bracketsQuoteNames ? RULES_WITH_BRACKETS : RULES;
        List<Token.Plain> tokens = new ArrayList<>();
        int at = 0;
        while (at < sql.length()) {
            Token.Plain token = next(sql, at, rules);
            at += token.text().length();
            tokens.add(
                    token.is(Kind.SPACE)
                            ? new Token.Plain(Kind.SPACE, " " + token.text().replaceAll("[^\\n]", ""))
                            : token);
        }
        return tokens;
    }

    /** Nothing that opens a quote or a comment is a symbol, or each one left open would cost a search to the end. */
    private static List<Rule> rules(String quotedName, String openingQuote) {
        return List.of(
                new Rule(Kind.SPACE, "(?:\\s++|--[^\\n\\r]*+|/\\*.*?\\*/)++"),
                new Rule(Kind.STRING, "'(?:[^']++|'')*+'"),
                new Rule(
                        Kind.OTHER_LITERAL,
                        "[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|(?:[xXbBnN]|[uU]&)'(?:[^']++|'')*+'|(%s).*?\\1"
                                .formatted(DOLLAR_QUOTE)),
                new Rule(Kind.QUOTED_NAME, quotedName),
                new Rule(Kind.NUMBER, "(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?\\w*+"),
                new Rule(Kind.WORD, "[A-Za-z_\\P{ASCII}][\\w$\\P{ASCII}]*+"),
                new Rule(
                        Kind.SYMBOL, "::|<=|>=|<>|!=|==|\\|\\||(?!/\\*|%s|%s).".formatted(DOLLAR_QUOTE, openingQuote)));
    }

    private static Token.Plain next(String sql, int at, List<Rule> rules) {
        for (Rule rule : rules) {
            Matcher matcher = rule.pattern().matcher(sql).region(at, sql.length());
            if (matcher.lookingAt()) {
                return new Token.Plain(rule.kind(), matcher.group());
            }
        }
        throw new Statement.Refusal(
                "close the quote or the comment; if the value holds a # or a comma, put all of it in double quotes",
                lineAt(sql, at));
    }

    static int lineAt(String sql, int at) {
        return (int)
                sql.chars().limit(at).filter(character -> character == '\n').count();
    }
}
