package dev.readshape.model;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.sql.Token.Kind;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.sql.Formulas;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the names in a fragment and has the database check it.
 *
 * @param parent the enclosing row's table, where {@code parent.} is allowed
 * @param siblings the earlier plain-valued fields that the fragment may name
 */
public record ExpressionBinder(
        Catalog catalog, Table row, @Nullable Table parent, Map<String, ColumnType> siblings) {
    private static final int MOST_TOKENS = 4000;
    private static final int MOST_DEPTH = 50;
    private static final Set<String> QUERY_WORDS = Set.of("select", "table", "values", "over");
    /** Keywords that follow an operand. In an operand's own place, one database or both take them for a column. */
    private static final List<String> INFIX_WORDS = List.of("end", "escape", "like", "between");

    /** Words that are otherwise no column unless quoted, even where the table has one of that name. */
    private static final Set<String> RESERVED = Set.of(
            "and",
            "or",
            "not",
            "null",
            "true",
            "false",
            "is",
            "in",
            "like",
            "between",
            "case",
            "when",
            "then",
            "else",
            "end",
            "as",
            "from",
            "collate",
            "distinct",
            "escape",
            "to");

    /** Binds a fragment that must be true or false. */
    public Expression condition(Text fragment) {
        return bind(resolve(lex(fragment), fragment), fragment, "count(CASE WHEN %s THEN 1 END)");
    }

    public Expression value(Text fragment) {
        return value(fragment, UnaryOperator.identity());
    }

    Expression value(Text fragment, UnaryOperator<List<Token>> expansion) {
        return bind(expansion.apply(resolve(lex(fragment), fragment)), fragment, "count(%s)");
    }

    /** The type of some SQL over this row, or the database's complaint as a model error. */
    public ColumnType typeOf(String sql, Text origin) {
        try {
            return catalog.typeOf(sql, row, parent);
        } catch (IllegalArgumentException e) {
            List<String> names = new ArrayList<>(siblings.keySet());
            row.columns().forEach(column -> names.add(column.name()));
            Matcher unknown = Pattern.compile("no such column: \"?([\\w.]+)|column \"?([\\w.]+)\"? does not exist")
                    .matcher(String.valueOf(e.getMessage()));
            throw origin.problem(
                    "the database refuses `%s`: %s".formatted(origin, e.getMessage()),
                    unknown.find()
                            ? Suggestions.hint(requireNonNullElse(unknown.group(1), unknown.group(2)), names)
                            : "write it in the source's SQL, over the columns of " + row);
        }
    }

    /** The context is an aggregate, since only inside one does the database refuse another. */
    private Expression bind(List<Token> tokens, Text fragment, String context) {
        String probe = catalog.probe(tokens);
        typeOf(context.formatted(probe), fragment);
        Expression expression = Formulas.expression(tokens, typeOf(probe, fragment), catalog);
        catalog.findUnstable(expression, row, parent).ifPresent(cause -> {
            throw unstable(fragment, cause);
        });
        return expression;
    }

    private List<Token.Plain> lex(Text fragment) {
        List<Token.Plain> tokens =
                fragment.as("an expression", sql -> catalog.lexer().tokens(sql.strip()));
        int depth = 0;
        for (Token.Plain token : tokens) {
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (depth < 0 || token.is(";")) {
                throw fragment.problem(
                        "`%s` is not one expression".formatted(fragment), "remove the stray " + token.text());
            }
            if (catalog.lexer().marksParameter(token)) {
                throw fragment.problem(
                        "`%s` has a parameter, which only a query can take".formatted(fragment),
                        "put a constant or a column in its place");
            }
            if (depth > MOST_DEPTH || tokens.size() > MOST_TOKENS) {
                throw fragment.problem(
                        "the expression has more than %d tokens or %d levels".formatted(MOST_TOKENS, MOST_DEPTH),
                        "split it into several fields");
            }
        }
        return tokens;
    }

    private List<Token> resolve(List<Token.Plain> lexed, Text fragment) {
        List<Token> tokens = new ArrayList<>();
        for (int i = 0; i < lexed.size(); i++) {
            Token.Plain token = lexed.get(i);
            if (!isName(token)) {
                tokens.add(token);
            } else if (i + 2 < lexed.size() && lexed.get(i + 1).is(".") && isQualifier(token)) {
                i += 2;
                tokens.add(qualified(token, fragment.with(lexed.get(i).content())));
            } else {
                Optional<Token> reference = mayBeReference(lexed, i) || isKeywordAsName(token, tokens)
                        ? reference(token.content())
                        : Optional.empty();
                tokens.add(reference.isPresent() ? reference.get() : unresolved(lexed, i, fragment));
            }
        }
        return List.copyOf(tokens);
    }

    private static boolean isKeywordAsName(Token word, List<Token> before) {
        if (INFIX_WORDS.stream().noneMatch(word::is)) {
            return false;
        }
        // After an operand, NOT starts an operator. Anywhere else it comes before one.
        Token last = before.stream()
                .filter(token -> !token.is(Kind.SPACE) && !token.is("not"))
                .reduce(new Token.Plain(Kind.SYMBOL, "("), (earlier, later) -> later);
        return Stream.of(")", "]", ".", "null", "true", "false", "end").noneMatch(last::is)
                && (last.is(Kind.SYMBOL) || RESERVED.stream().anyMatch(last::is));
    }

    private boolean isQualifier(Token.Plain name) {
        return name.is("parent") || name.content().equalsIgnoreCase(row.name().name());
    }

    private Token qualified(Token.Plain qualifier, Text column) {
        if (!qualifier.is("parent") || (parent == null && row.name().name().equalsIgnoreCase("parent"))) {
            return new Token.Own(NameBinder.column(row, column));
        }
        if (parent == null) {
            throw column.problem(
                    "there is no enclosing row for parent." + column, "use `parent.` only in a nested `where`");
        }
        return new Token.Parent(NameBinder.column(parent, column));
    }

    /** A field hides a column of the same name, as it is what the reader of the shape sees. */
    private Optional<Token> reference(String name) {
        return Names.match(name, siblings.entrySet(), Map.Entry::getKey)
                .<Token>map(field -> new Token.Sibling(field.getKey(), field.getValue()))
                .or(() -> row.findColumn(name).map(Token.Own::new));
    }

    /** Lets a name through as SQL, unless it would read something whose changes nobody follows. */
    private Token unresolved(List<Token.Plain> lexed, int index, Text fragment) {
        Token.Plain name = lexed.get(index);
        if (name.is(Kind.WORD) && QUERY_WORDS.contains(name.text().toLowerCase(Locale.ROOT))) {
            throw unstable(fragment, "a subquery or a window");
        }
        // The database would accept these aliases while it checks the expression, and in no later query.
        if (Stream.of(Catalog.ROW, Catalog.PARENT).anyMatch(name.content()::equalsIgnoreCase)
                && neighbour(lexed, index, 1).is(".")
                && !neighbour(lexed, Math.min(index + 2, lexed.size() - 1), 1).is("(")) {
            throw fragment.problem(
                    "`%s` names a table %s, which is not there".formatted(fragment, name.text()),
                    "write a column's name alone, or as parent.column for the enclosing row");
        }
        boolean readsProbe = Stream.of(
                        Catalog.ROW, Catalog.PARENT, "rowid", "oid", "_rowid_", "ctid", "xmin", "xmax", "tableoid")
                .anyMatch(name.content()::equalsIgnoreCase);
        boolean readsParent =
                parent != null && parent.findColumn(name.content()).isPresent();
        if (mayBeReference(lexed, index)
                && name.is(Kind.QUOTED_NAME)
                && neighbour(lexed, index, -1).is("=")) {
            throw fragment.problem(
                    "%s has no column %s".formatted(row, name.text()),
                    "in SQL, text goes in single quotes: " + Names.literal(name.content()));
        }
        if (mayBeReference(lexed, index) && (readsProbe || readsParent || name.is(Kind.QUOTED_NAME))) {
            throw NameBinder.noSuchColumn(row, fragment.with(name.content()));
        }
        return name;
    }

    /** Rules out functions, types, collations, the part of a date, and reserved words. */
    private static boolean mayBeReference(List<Token.Plain> tokens, int index) {
        Token.Plain name = tokens.get(index);
        Token before = neighbour(tokens, index, -1);
        Token after = neighbour(tokens, index, 1);
        boolean reserved = name.is(Kind.WORD) && RESERVED.contains(name.text().toLowerCase(Locale.ROOT));
        boolean namesType = before.is("::") || before.is("as") || before.is("collate") || after.is(Kind.STRING);
        boolean namesZone = (name.is("time") && after.is("zone"))
                || (name.is("zone") && before.is("time"))
                || (name.is("at") && after.is("time"));
        boolean namesDatePart =
                after.is("from") && index >= 2 && tokens.get(index - 2).is("extract");
        return !(reserved
                || namesType
                || namesZone
                || namesDatePart
                || after.is("(")
                || after.is(".")
                || before.is("."));
    }

    private static Token neighbour(List<Token.Plain> tokens, int index, int step) {
        for (int i = index + step; i >= 0 && i < tokens.size(); i += step) {
            if (!tokens.get(i).is(Kind.SPACE)) {
                return tokens.get(i);
            }
        }
        return new Token.Plain(Kind.SPACE, " ");
    }

    private static boolean isName(Token token) {
        return token.is(Kind.WORD) || token.is(Kind.QUOTED_NAME);
    }

    private static ModelException unstable(Text fragment, String cause) {
        return fragment.problem(
                "`%s` uses %s, whose value can change while the rows do not".formatted(fragment, cause),
                "use only the row's columns and constants; `keep` gives a moving window, and `one` another table");
    }
}
