package dev.readshape.sql;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Semantics;
import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a statement's {@linkplain MaskedSql masked} text. */
final class Masker {
    private static final Set<String> KEYWORDS = Set.of(
            "select",
            "from",
            "where",
            "group",
            "having",
            "order",
            "limit",
            "offset",
            "fetch",
            "union",
            "intersect",
            "except",
            "all",
            "distinct",
            "on",
            "as",
            "and",
            "or",
            "not",
            "in",
            "is",
            "null",
            "true",
            "false",
            "case",
            "when",
            "then",
            "else",
            "end",
            "cast",
            "join",
            "inner",
            "left",
            "right",
            "full",
            "outer",
            "cross",
            "natural",
            "using",
            "lateral",
            "with",
            "asc",
            "desc",
            "like",
            "ilike",
            "between",
            "exists",
            "values",
            "window",
            "collate",
            "isnull",
            "notnull",
            "for",
            "only",
            "symmetric",
            "table",
            "tablesample");

    /** Words that are keywords only together. */
    private static final List<List<String>> PHRASES = Stream.of(
                    "group by",
                    "order by",
                    "partition by",
                    "with recursive",
                    "with ordinality",
                    "nulls first",
                    "nulls last",
                    "at time zone",
                    "within group",
                    "fetch first",
                    "fetch next",
                    "row only",
                    "rows only",
                    "rows with ties",
                    "rows fetch",
                    "as materialized (",
                    "as not materialized (",
                    "array [",
                    "filter ( where",
                    "grouping sets",
                    "rows between",
                    "range between",
                    "groups between",
                    "rows unbounded preceding",
                    "range unbounded preceding",
                    "unbounded preceding",
                    "unbounded following",
                    "preceding and",
                    "following )",
                    "current row")
            .map(phrase -> List.of(phrase.split(" ", -1)))
            .toList();

    private static final Set<String> PARSED_OPERATORS =
            Set.of("+", "-", "*", "/", "%", "||", "=", "<>", "<", "<=", ">", ">=");
    private static final Set<String> SIGNS = Set.of("+", "-");
    private static final Pattern OPERAND_END =
            Pattern.compile("(?:%s|[)\\]]|NULL|TRUE|FALSE|END|ISNULL|NOTNULL) ".formatted(MaskedSql.PLACEHOLDER));
    private static final Pattern OPERATOR_CHARS = Pattern.compile("[-+*/<>=~!@#%^&|?]+");

    /** PostgreSQL takes any run of symbols for one operator, but leaves a sign at the end of a plain one. */
    private static final Pattern OPEN_OPERATOR = Pattern.compile(".*[~!@#%^&|?].*|.*[^-+]|.");

    private static final Pattern FIXED_OPERATOR = Pattern.compile("->>|->|<<|>>|[<>!=]=|<>|\\|\\||.");
    private static final Set<String> WORDY_FUNCTIONS = Set.of("extract", "substring", "position", "trim", "overlay");
    private static final Set<String> SEPARATORS = Set.of("from", "for", "in", "both", "leading", "trailing", "placing");
    private static final Set<String> TYPE_WORDS = Set.of("precision", "varying", "with", "without", "time", "zone");
    private static final Set<String> INTERVAL_UNITS = Set.of("year", "month", "day", "hour", "minute", "second", "to");
    private static final Set<String> CLAUSES = Set.of("from", "where", ")");

    final List<Atom> atoms = new ArrayList<>();

    private final Statement statement;
    private final Semantics.Grammar grammar;
    private final List<Token.Plain> words = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();

    /** The word before each parenthesis that is open. */
    private final Deque<String> openers = new ArrayDeque<>(List.of(""));

    private int next;

    Masker(Statement statement, Semantics.Grammar grammar) {
        this.statement = statement;
        this.grammar = grammar;
        StringBuilder run = new StringBuilder();
        for (Token.Plain token : statement.tokens()) {
            if (token.is(Token.Kind.SYMBOL)
                    && OPERATOR_CHARS.matcher(token.text()).matches()) {
                run.append(token.text());
            } else {
                addOperators(run);
                if (!token.is(Token.Kind.SPACE)) {
                    words.add(token);
                }
            }
        }
        addOperators(run);
    }

    String mask() {
        while (next < words.size()) {
            Token.Plain token = words.get(next);
            switch (token.kind()) {
                case SYMBOL -> symbol(token.text());
                case NUMBER -> hide(Atom.Kind.NUMBER, token.text(), 1);
                case STRING -> hide(Atom.Kind.STRING, token.content(), 1);
                case QUOTED_NAME -> hide(Atom.Kind.NAME, token.content(), 1);
                case WORD -> word(token);
                default -> hide(Atom.Kind.OTHER_LITERAL, token.text(), 1);
            }
        }
        return text.toString();
    }

    /** Lower case for ASCII alone, as both sources fold names. */
    static String folded(String name) {
        return TextFunctions.withCase(name, false);
    }

    private void addOperators(StringBuilder run) {
        while (!run.isEmpty()) {
            Matcher operator = (grammar.lenient() ? FIXED_OPERATOR : OPEN_OPERATOR).matcher(run);
            String symbol = operator.lookingAt() ? operator.group() : run.toString();
            run.delete(0, symbol.length());
            words.add(new Token.Plain(
                    Token.Kind.SYMBOL,
                    symbol.equals("!=") ? "<>" : symbol.equals("==") && grammar.lenient() ? "=" : symbol));
        }
    }

    private void symbol(String symbol) {
        if (symbol.equals("(")) {
            openers.push(at(-1));
        } else if (symbol.equals(")") && openers.pop().equals("exists")) {
            text.append(") ");
        }
        if (OPERATOR_CHARS.matcher(symbol).matches() && !PARSED_OPERATORS.contains(symbol)) {
            hideBetween("||", Atom.Kind.OPERATOR, 1, "||");
            return;
        }
        if (SIGNS.contains(symbol) && !followsOperand()) {
            // Two minus signs that touch would start a comment.
            add(new Atom(Atom.Kind.SIGN, symbol, SIGNS.contains(at(1)) ? symbol + " " : symbol));
            text.append("|| ");
            next++;
            return;
        }
        keep(1);
        if (symbol.equals("::")) {
            hideType(typeLength());
        }
    }

    private boolean followsOperand() {
        return OPERAND_END
                .matcher(text.substring(text.lastIndexOf(" ", text.length() - 2) + 1))
                .matches();
    }

    private void word(Token.Plain token) {
        String word = at(0);
        Optional<List<String>> phrase = PHRASES.stream().filter(this::isNext).findFirst();
        if (statement.parameter(token) >= 0) {
            hide(Atom.Kind.PARAMETER, String.valueOf(statement.parameter(token)), 1);
        } else if (at(-1).equals(".") || at(-1).equals("as")) {
            hide(Atom.Kind.NAME, word, 1);
        } else if (phrase.isPresent()) {
            keep((int) phrase.get().stream()
                    .takeWhile(part -> Character.isLetter(part.charAt(0)))
                    .count());
        } else if (WORDY_FUNCTIONS.contains(openers.element()) && SEPARATORS.contains(word) && !grammar.lenient()) {
            hideBetween(text.toString().matches("(?s).*[(,] ") ? "" : ",", Atom.Kind.SEPARATOR, 1, ",");
        } else if (KEYWORDS.contains(word) && !isFunction(word)) {
            keyword(word);
        } else if (word.equals("over") && at(-1).equals(")")) {
            keep(1);
        } else if (word.equals("escape") && (kindAt(1) == Token.Kind.STRING || at(1).startsWith(":"))) {
            hideBetween("||", Atom.Kind.OPERATOR, 1, "||");
        } else if (grammar.lenient() ? word.equals("glob") && !at(1).equals("(") : isNext(List.of("similar", "to"))) {
            hideBetween("LIKE", Atom.Kind.MATCHER, grammar.lenient() ? 1 : 2, "||");
        } else if (!grammar.lenient() && kindAt(typeLength()) == Token.Kind.STRING) {
            typedLiteral();
        } else {
            hide(Atom.Kind.NAME, word, 1);
        }
    }

    private void keyword(String word) {
        if (word.equals("exists") && at(1).equals("(")) {
            // The parser takes no operator after one, unless it stands in parentheses.
            text.append("( ");
        }
        keep(1);
        if (word.equals("select") && CLAUSES.contains(at(0))) {
            text.append("NULL ");
        } else if (word.equals("as") && openers.element().equals("cast")) {
            int length = 0;
            for (int depth = 0;
                    next + length < words.size() && (depth > 0 || !at(length).equals(")"));
                    length++) {
                depth += at(length).equals("(") ? 1 : at(length).equals(")") ? -1 : 0;
            }
            hideType(length);
        } else if (word.equals("in") && grammar.lenient() && !at(0).equals("(")) {
            tableAsSubquery();
        } else if (word.equals("is") && grammar.lenient()) {
            boolean negated = at(0).equals("not");
            if (!Set.of("null", "true", "false", "distinct").contains(at(negated ? 1 : 0))) {
                next += negated ? 1 : 0;
                text.append(negated ? "DISTINCT FROM " : "NOT DISTINCT FROM ");
            }
        }
    }

    /** SQLite takes a table's name after {@code IN}, which would otherwise pass for an expression that reads no table. */
    private void tableAsSubquery() {
        int end = next + (at(1).equals(".") ? 3 : 1);
        Unsupported.unless(!at(end - next).equals("("), "IN over a function's rows");
        text.append("( SELECT * FROM ");
        while (next < Math.min(end, words.size())) {
            if (at(0).equals(".")) {
                keep(1);
            } else {
                hide(
                        Atom.Kind.NAME,
                        kindAt(0) == Token.Kind.WORD ? at(0) : words.get(next).content(),
                        1);
            }
        }
        text.append(") ");
    }

    private boolean isFunction(String keyword) {
        return at(1).equals("(")
                && (keyword.equals("left")
                        || keyword.equals("right")
                        || (keyword.equals("all")
                                && (OPERATOR_CHARS.matcher(at(-1)).matches() || at(-1).endsWith("like"))));
    }

    /** As in {@code date '2026-03-01'}. Units after it change what an interval means. */
    private void typedLiteral() {
        int length = typeLength();
        int end = length + 1;
        while (at(0).equals("interval") && INTERVAL_UNITS.contains(at(end))) {
            end++;
        }
        if (end > length + 1) {
            hide(Atom.Kind.OTHER_LITERAL, "", end);
            return;
        }
        Token.Plain literal = words.get(next + length);
        text.append("CAST ( ");
        add(new Atom(Atom.Kind.STRING, literal.content(), literal.text()));
        text.append("AS ");
        hideType(length);
        text.append(") ");
        next++;
    }

    /** How many words the type has that starts here. */
    private int typeLength() {
        int length = at(1).equals(".") ? 3 : 1;
        while (true) {
            if (TYPE_WORDS.contains(at(length)) || (at(0).equals("interval") && INTERVAL_UNITS.contains(at(length)))) {
                length++;
            } else if (at(length).equals("[") && at(length + 1).equals("]")) {
                length += 2;
            } else if (at(length).equals("(")
                    && kindAt(length + 1) == Token.Kind.NUMBER
                    && at(length + 2).equals(")")) {
                length += 3;
            } else if (at(length).equals("(")
                    && at(length + 2).equals(",")
                    && at(length + 4).equals(")")) {
                length += 5;
            } else {
                return length;
            }
        }
    }

    private void hideType(int length) {
        String name = IntStream.range(0, length).mapToObj(this::at).collect(joining(" "));
        hide(Atom.Kind.TYPE, name.replaceAll(" ?([(\\[,.]) ?| ([)\\]])", "$1$2"), length);
    }

    private void hideBetween(String before, Atom.Kind kind, int length, String after) {
        text.append(before).append(' ');
        hide(kind, at(0), length);
        text.append(after).append(' ');
    }

    private void hide(Atom.Kind kind, String value, int length) {
        add(new Atom(
                kind,
                value,
                words.stream().skip(next).limit(length).map(Token::text).collect(joining(" "))));
        next += length;
    }

    private void add(Atom atom) {
        text.append('x').append(atoms.size()).append("_ ");
        atoms.add(atom);
    }

    private void keep(int count) {
        for (int i = 0; i < count; i++) {
            text.append(words.get(next++).text().toUpperCase(Locale.ROOT)).append(' ');
        }
    }

    private boolean isNext(List<String> phrase) {
        return IntStream.range(0, phrase.size())
                .allMatch(i -> next + i < words.size() && words.get(next + i).is(phrase.get(i)));
    }

    /** The token that lies so far from the next, folded if it is a word. */
    private String at(int distance) {
        Token.Kind kind = kindAt(distance);
        return kind == Token.Kind.SPACE
                ? ""
                : kind == Token.Kind.WORD
                        ? folded(words.get(next + distance).text())
                        : words.get(next + distance).text();
    }

    private Token.Kind kindAt(int distance) {
        return next + distance >= 0 && next + distance < words.size()
                ? words.get(next + distance).kind()
                : Token.Kind.SPACE;
    }
}
