package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out what the expressions in a model mean, so that deltas and reads can do without the source. */
public final class Formulas {
    private Formulas() {}

    /** A fragment that the database has accepted, with its formula if memory can work it out. */
    public static Expression expression(List<Token> tokens, ColumnType type, Catalog catalog) {
        Expr formula = tokens.size() == 1 && tokens.get(0) instanceof Token.Reference only
                ? new Expr.Input(0, only.type())
                : formula(new Expression(tokens, type, null), catalog).orElse(null);
        return new Expression(
                tokens, catalog.semantics().grammar().lenient() ? inherited(type, tokens, formula) : type, formula);
    }

    /**
     * SQLite names no type for an expression. A bare column has its own, a {@code COLLATE} changes only the collation of that,
     * and a cast or a plus sign keeps only the collation.
     */
    private static ColumnType inherited(ColumnType type, List<Token> tokens, @Nullable Expr formula) {
        List<Token> words = Token.withoutSpaces(tokens).stream()
                .filter(word -> !word.is("(") && !word.is(")"))
                .toList();
        if (words.size() == 3
                && words.get(0) instanceof Token.Reference column
                && words.get(1).is("collate")) {
            return column.type().with(type.collation(), type.collationSql());
        }
        if (formula == null) {
            return type;
        }
        ColumnType own = formula.type();
        if (formula instanceof Expr.Input) {
            return own;
        }
        return own.collationSql().isEmpty() ? type : type.with(own.collation(), own.collationSql());
    }

    private static Optional<Expr> formula(Expression expression, Catalog catalog) {
        List<Token.Reference> references = expression.references();
        Statement statement = new Statement(
                expression.tokens().stream()
                        .map(token -> token instanceof Token.Plain plain
                                ? plain
                                : new Token.Plain(Token.Kind.WORD, ":" + references.indexOf(token)))
                        .toList(),
                IntStream.range(0, references.size()).mapToObj(String::valueOf).toList());
        Compilation query = new Compilation(
                catalog,
                references.stream().map(Token.Reference::type).toList(),
                catalog.ownFunctions(expression.tokens()));
        try {
            MaskedSql sql = new MaskedSql(statement, query.semantics.grammar());
            TermBinder terms = new TermBinder(Scope.empty(query, sql));
            Expr formula = terms.typed(terms.value(sql.expression()));
            return Optional.of(formula)
                    .filter(found -> query.obstacle() == null
                            && !Conditions.hasSubplan(found)
                            && found.find(Expr.Now.class).isEmpty()
                            && (query.isLenient()
                                    || found.type().kind() == expression.type().kind()));
        } catch (Unsupported | Unbound e) {
            return Optional.empty();
        }
    }
}
