package dev.readshape.plan.sql;

import dev.readshape.plan.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL into tokens, by one database's lexical rules. */
public enum SqlLexer {
    /** Comments nest, and text has several kinds of quotes. */
    POSTGRES(
            "\\s++|--[^\\n\\r]*+",
            "[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|(?:[xXbBnN]|[uU]&)'(?:[^']++|'')*+'|(\\$(?:[A-Za-z_]\\w*+)?\\$).*?\\1",
            "\"(?:[^\"]++|\"\")*+\"",
            "['\"]|\\$(?:[A-Za-z_]\\w*+)?\\$",
            "$"),
    /** Brackets and backticks quote names too, and a parameter has five possible marks. */
    SQLITE(
            "\\s++|--[^\\n]*+",
            "[xX]'[^']*+'",
            "\"(?:[^\"]++|\"\")*+\"|\\[[^]]*+]|`(?:[^`]++|``)*+`",
            "['\"`\\[]",
            "$?:@#");

    private record Rule(Kind kind, Pattern pattern) {
        Rule(Kind kind, String pattern) {
            this(kind, Pattern.compile(pattern, Pattern.DOTALL));
        }
    }

    private final Pattern space;

    @SuppressWarnings("ImmutableEnumChecker") // It is unmodifiable.
    private final List<Rule> rules;

    private final String parameterMarks;

    SqlLexer(String space, String otherLiteral, String quotedName, String openingQuote, String parameterMarks) {
        this.space = Pattern.compile(space);
        this.parameterMarks = parameterMarks;
        rules = List.of(
                new Rule(Kind.STRING, "'(?:[^']++|'')*+'"),
                new Rule(Kind.OTHER_LITERAL, otherLiteral),
                new Rule(Kind.QUOTED_NAME, quotedName),
                new Rule(Kind.NUMBER, "(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?\\w*+"),
                new Rule(Kind.WORD, "[A-Za-z_\\P{ASCII}][\\w$\\P{ASCII}]*+"),
                // Nothing that opens a quote is a symbol, or each one left open would cost a search to the end.
                new Rule(Kind.SYMBOL, "::|<=|>=|<>|!=|==|\\|\\||(?!" + openingQuote + ")."));
    }

    /**
     * Comments become single spaces.
     *
     * @throws IllegalArgumentException if a quote or a comment is left open, or the text holds a NUL
     */
    public List<Token.Plain> tokens(String sql) {
        return tokensByLine(sql).stream()
                .map(token -> token.is(Kind.SPACE) ? new Token.Plain(Kind.SPACE, " ") : token)
                .toList();
    }

    /** Whether the database would take it for the start of a parameter. */
    public boolean marksParameter(Token token) {
        return token.is(Kind.SYMBOL) && parameterMarks.contains(token.text());
    }

    /** As {@link #tokens}, but a space keeps its line breaks. */
    List<Token.Plain> tokensByLine(String sql) {
        if (sql.indexOf('\0') >= 0) {
            throw new Statement.Refusal("SQL cannot hold a NUL character", lineAt(sql, sql.indexOf('\0')));
        }
        List<Token.Plain> tokens = new ArrayList<>();
        int at = 0;
        while (at < sql.length()) {
            Token.Plain token = next(sql, at);
            at += token.text().length();
            tokens.add(
                    token.is(Kind.SPACE)
                            ? new Token.Plain(Kind.SPACE, " " + token.text().replaceAll("[^\\n]", ""))
                            : token);
        }
        return tokens;
    }

    private Token.Plain next(String sql, int at) {
        int end = endOfSpace(sql, at);
        if (end > at) {
            return new Token.Plain(Kind.SPACE, sql.substring(at, end));
        }
        for (Rule rule : rules) {
            Matcher matcher = rule.pattern().matcher(sql).region(at, sql.length());
            if (matcher.lookingAt()) {
                return new Token.Plain(rule.kind(), matcher.group());
            }
        }
        throw leftOpen(sql, at);
    }

    private int endOfSpace(String sql, int start) {
        Matcher plain = space.matcher(sql);
        int at = start;
        while (true) {
            if (sql.startsWith("/*", at)) {
                at = endOfComment(sql, at);
            } else if (plain.region(at, sql.length()).lookingAt()) {
                at = plain.end();
            } else {
                return at;
            }
        }
    }

    private int endOfComment(String sql, int start) {
        int at = start + 2;
        for (int depth = 1; depth > 0; ) {
            if (at >= sql.length()) {
                throw leftOpen(sql, start);
            }
            int step = sql.startsWith("*/", at) ? -1 : this == POSTGRES && sql.startsWith("/*", at) ? 1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        }
        return at;
    }

    private static Statement.Refusal leftOpen(String sql, int at) {
        return new Statement.Refusal(
                "close the quote or the comment; if the value holds a # or a comma, put all of it in double quotes",
                lineAt(sql, at));
    }

    static int lineAt(String sql, int at) {
        return (int)
                sql.chars().limit(at).filter(character -> character == '\n').count();
    }
}
