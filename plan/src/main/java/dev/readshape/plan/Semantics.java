package dev.readshape.plan;

import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a source's SQL means: its types, conversions, operators and functions. The database has accepted the statement, so
 * nothing here is an error. Each method throws {@link Unsupported} for what memory does not work out.
 */
public interface Semantics {
    /**
     * Where the grammars differ.
     *
     * @param ignoresCase whether even quoted names match in any case
     * @param concatenatesFirst whether {@code ||} binds more tightly than arithmetic, and not less
     * @param lenient whether any clause may name an output, a group may show any column, a scalar subquery may have more
     *     rows, and a negative limit is none
     */
    record Grammar(boolean ignoresCase, boolean concatenatesFirst, boolean lenient) {}

    /** What a function in {@code FROM} gives: a row for each element of a value. */
    record Elements(Expr source, String column, ColumnType type, Function<Value, List<Value>> split) {}

    Grammar grammar();

    /** A quoted literal, or with null, {@code NULL}. */
    Expr string(@Nullable String text);

    Expr number(String digits);

    Expr truth(boolean truth);

    /** A parameter as an operand. Its value is what {@link TypeRules#argument} gave. */
    default Expr parameter(Expr.Input parameter) {
        return parameter;
    }

    /** The type of a count or a rank. */
    ColumnType countType();

    /** Whether {@link CellOrder#ofBuilt} sorts this type's values, and tells which are equal, as the database does. */
    default boolean isOrdered(ColumnType type) {
        return type.hasPlainOrder();
    }

    /** The expression as a {@code WHERE} takes it. */
    Expr condition(Expr expr);

    /** The expression with a type of its own, where a literal has had none. */
    Expr typed(Expr expr);

    /** The type of a {@code CASE} or a {@code COALESCE} of these. */
    ColumnType common(List<Expr> choices);

    /** The type of a column that a {@code UNION} makes of these. */
    default ColumnType united(List<Expr> choices) {
        return common(choices);
    }

    /** One of the choices as their common type. */
    Expr coerce(Expr choice, ColumnType type);

    /**
     * The operands are converted as the database would convert them. One that needs no converting is left as it is, and the
     * other then has a type that {@linkplain TypeRules#joinForm joins} it, so that the comparison can become a look-up.
     */
    Expr.Comparison compare(Expr.Comparison.Operator operator, Expr left, Expr right);

    /** The comparison with each item of an {@code IN} list. */
    List<Expr> compareListed(Expr left, List<Expr> items);

    /** Any other operator by its symbol, or {@code like}, {@code ilike} or {@code glob} with any escape third. With one operand, it is a sign. */
    Expr operator(String symbol, List<Expr> operands);

    /** The type's name is in lower case, with single spaces between its words. */
    Expr cast(Expr expr, String type);

    /**
     * A function, or a keyword that stands for one, by its name in lower case. One that reads the clock does so through
     * {@link Expr.Now}. Syntax of its own comes as a call too:
     *
     * <pre>
     * ARRAY[a, b]                    array(a, b)
     * a[i]                           subscript(a, i)
     * extract(year FROM t)           extract('year', t)
     * t AT TIME ZONE z               timezone(z, t)
     * substring(s FROM a FOR n)      substring(s, a, n)
     * position(a IN s)               strpos(s, a)
     * trim(LEADING c FROM s)         ltrim(s, c)
     * </pre>
     */
    Expr call(String name, List<Expr> arguments);

    boolean isAggregate(String name, int arguments);

    /** {@code count(*)} has no arguments. {@code ARRAY(SELECT ...)} is the aggregate {@code array}, which is empty over no rows. */
    Aggregator aggregate(String name, List<Expr> arguments);

    /** A function in {@code FROM}. The array of an {@code ANY} or an {@code ALL} comes as {@code unnest}. */
    Elements elements(String function, List<Expr> arguments);
}
