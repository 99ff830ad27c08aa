package dev.readshape.plan.sql;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An SQL fragment that the database has accepted, and whose value depends on its references alone.
 *
 * @param formula the same over its {@link #references} as inputs; null where only the database can work it out
 */
public record Expression(
        List<Token> tokens, ColumnType type, @Nullable Expr formula) {
    /** The expression that is just this column. */
    public static Expression of(Column column) {
        return new Expression(List.of(new Token.Own(column)), column.type(), new Expr.Input(0, column.type()));
    }

    /** The fragment in parentheses, each reference replaced as the caller says. */
    public String sql(Function<Token.Reference, String> references) {
        return sql(tokens, references);
    }

    /** The fragment over two aliased rows. It must name no sibling field. */
    public String sql(String row, String parent) {
        return sql(reference -> reference instanceof Token.Parent outer
                ? parent + "." + outer.column().sql()
                : row + "." + reference.text());
    }

    public static String sql(List<Token> tokens, Function<Token.Reference, String> references) {
        String sql = tokens.stream()
                .map(token -> token instanceof Token.Reference reference ? references.apply(reference) : token.text())
                .collect(joining());
        return tokens.size() == 1 && tokens.get(0) instanceof Token.Reference
                ? sql
                : "(" + sql.replaceAll("^ | \\z", "") + ")";
    }

    /** The tokens without the spaces. */
    public List<Token> words() {
        return Token.withoutSpaces(tokens);
    }

    /** Each reference once, in order of appearance. */
    public List<Token.Reference> references() {
        return only(Token.Reference.class).toList();
    }

    public List<Column> ownColumns() {
        return only(Token.Own.class).map(Token.Own::column).toList();
    }

    public List<Column> parentColumns() {
        return only(Token.Parent.class).map(Token.Parent::column).toList();
    }

    /** A use of a function, or of a keyword that looks like one. */
    public record Call(String name, List<List<Token>> arguments) {}

    public List<Call> calls() {
        return calls(words());
    }

    /** The calls among some tokens that have no spaces between them. */
    public static List<Call> calls(List<Token> words) {
        List<Call> calls = new ArrayList<>();
        for (int i = 0; i + 1 < words.size(); i++) {
            if (words.get(i) instanceof Token.Plain name
                    && name.kind() != Token.Kind.SYMBOL
                    && words.get(i + 1).is("(")) {
                String written = name.content();
                calls.add(new Call(
                        name.is(Token.Kind.WORD) ? written.toLowerCase(Locale.ROOT) : written,
                        splitAtCommas(words, i + 1)));
            }
        }
        return calls;
    }

    /** The comma-separated parts inside the parenthesis that opens at the given index. */
    public static <T extends Token> List<List<T>> splitAtCommas(List<T> tokens, int open) {
        List<List<T>> parts = new ArrayList<>();
        int start = open + 1;
        for (int i = start, depth = 1; depth > 0 && i < tokens.size(); i++) {
            Token token = tokens.get(i);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if ((depth == 0 && i > start) || (depth == 1 && token.is(","))) {
                parts.add(tokens.subList(start, i));
                start = i + 1;
            }
        }
        return parts;
    }

    private <T extends Token> Stream<T> only(Class<T> kind) {
        return tokens.stream().filter(kind::isInstance).map(kind::cast).distinct();
    }

    @Override
    public String toString() {
        return sql(Token::text);
    }
}
