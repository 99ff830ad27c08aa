package dev.readshape.sql;

import dev.readshape.plan.Semantics;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.statement.select.Select;

/**
 * A statement as the parser is given it. The parser reads many dialects at once, so it reserves words, and reads literals
 * and operators, in ways that no source does. Each of those is therefore hidden behind a numbered placeholder, which it takes
 * for a plain name, and only the structure is left to it.
 */
final class MaskedSql {
    /** A placeholder, whose number is the group. */
    static final String PLACEHOLDER = "x(\\d+)_";

    private static final Pattern MASKED = Pattern.compile("(\\|\\| |LIKE |, )?%s( \\|\\| |, )?".formatted(PLACEHOLDER));
    private static final int MOST_WORDS = 20_000;
    private static final long MOST_PARSE_SECONDS = 2;

    private final List<Atom> atoms;
    private final String text;

    MaskedSql(Statement statement, Semantics.Grammar grammar) {
        Unsupported.unless(statement.words().size() <= MOST_WORDS, "more than %,d words".formatted(MOST_WORDS));
        Masker masker = new Masker(statement, grammar);
        text = Parentheses.add(masker.mask());
        atoms = masker.atoms;
    }

    Select select() {
        if (parse(CCJSqlParser::Statement) instanceof Select select) {
            return select;
        }
        throw new Unsupported("a form of SELECT that memory does not know");
    }

    Expression expression() {
        return parse(CCJSqlParser::Expression);
    }

    Atom atom(String placeholder) {
        Unsupported.unless(placeholder.matches(PLACEHOLDER), "the word " + placeholder);
        return atoms.get(Integer.parseInt(placeholder, 1, placeholder.length() - 1, 10));
    }

    /** The atom that an expression is, if it is one of this kind and stands alone. */
    Optional<Atom> atom(Expression expression, Atom.Kind kind) {
        return expression instanceof net.sf.jsqlparser.schema.Column leaf
                        && leaf.getTableName() == null
                        && leaf.getArrayConstructor() == null
                ? Optional.of(atom(leaf.getColumnName())).filter(atom -> atom.is(kind))
                : Optional.empty();
    }

    String name(String placeholder) {
        Atom atom = atom(placeholder);
        Unsupported.unless(atom.is(Atom.Kind.NAME), atom.sql() + " as a name");
        return atom.value();
    }

    /** The source's SQL for what the parser prints of some part. */
    String unmask(String printed) {
        StringBuilder sql = new StringBuilder();
        Matcher masked = MASKED.matcher(printed);
        int end = 0;
        for (int from = 0; masked.find(from); from = masked.end(2)) {
            Atom atom = atoms.get(Integer.parseInt(masked.group(2)));
            boolean isJoined =
                    atom.is(Atom.Kind.OPERATOR) || atom.is(Atom.Kind.MATCHER) || atom.is(Atom.Kind.SEPARATOR);
            sql.append(printed, end, Math.max(end, isJoined ? masked.start() : masked.start(2) - 1));
            sql.append(isJoined ? " " + atom.sql() + " " : atom.sql());
            end = isJoined || atom.is(Atom.Kind.SIGN) ? masked.end() : masked.end(2) + 1;
        }
        return sql.append(printed, end, printed.length()).toString();
    }

    private interface Rule<T> {
        T parse(CCJSqlParser parser) throws ParseException;
    }

    private <T> T parse(Rule<T> rule) {
        CCJSqlParser parser = CCJSqlParserUtil.newParser(text).withAllowComplexParsing(true);
        CompletableFuture<Boolean> overdue = new CompletableFuture<>();
        var unused = overdue.completeOnTimeout(true, MOST_PARSE_SECONDS, TimeUnit.SECONDS)
                .thenRun(() -> parser.interrupted = true);
        try {
            T parsed = rule.parse(parser);
            if (parser.getToken(1).kind == CCJSqlParserConstants.EOF && !overdue.isDone()) {
                return parsed;
            }
        } catch (ParseException | TokenMgrException | IllegalArgumentException | StackOverflowError e) {
            // The database has accepted it, so it is no mistake.
        } finally {
            overdue.cancel(false);
        }
        throw new Unsupported("syntax that memory does not know, near " + near(parser));
    }

    private String near(CCJSqlParser parser) {
        try {
            return unmask(parser.getToken(1).image + " " + parser.getToken(2).image)
                    .strip();
        } catch (TokenMgrException e) {
            return "an unusual character";
        }
    }
}
