package dev.readshape.sqlite;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import java.util.List;
import java.util.Set;

/**
 * What SQLite derives from the way that an expression is written, whatever its value.
 *
 * @param affinities those that it may have; several where that depends on the plan that SQLite picks
 * @param collates whether it has a collation, as each column has, even if only the default one
 */
record Derivation(Set<Affinity> affinities, boolean collates, Subtype subtype) {
    /** Whether a JSON function takes its text as JSON, rather than as a string. */
    enum Subtype {
        NONE,
        JSON,
        /** Only text that is no JSON is surely a string. */
        EITHER
    }

    static final Derivation PLAIN = new Derivation(Set.of(Affinity.NONE), false, Subtype.NONE);

    static Derivation ofColumn(Affinity affinity) {
        return new Derivation(Set.of(affinity), true, Subtype.NONE);
    }

    static Derivation of(ColumnType type) {
        if (type.rules() instanceof SqliteTypes rules) {
            return rules.derivation();
        }
        throw new Unsupported("a value of the type " + type.sql());
    }

    /** A variable may be an aggregate, which has its subtype, or a subquery's column, which has lost it. */
    static Derivation of(Expr expr) {
        Derivation own = of(expr.type());
        if (expr instanceof Expr.Subplan) {
            return own.ofSubquery();
        }
        return expr instanceof Expr.Input && own.subtype == Subtype.JSON ? own.with(Subtype.EITHER) : own;
    }

    /** The subtype of whichever of these is chosen. */
    static Subtype subtypeOfAny(List<Expr> choices) {
        return choices.stream()
                .filter(choice -> !(choice instanceof Expr.Literal literal
                        && literal.value().isNull()))
                .map(choice -> of(choice).subtype)
                .reduce((a, b) -> a == b ? a : Subtype.EITHER)
                .orElse(Subtype.NONE);
    }

    /** A scalar subquery passes on its column's affinity alone. */
    Derivation ofSubquery() {
        return new Derivation(affinities, false, subtype == Subtype.JSON ? Subtype.NONE : subtype);
    }

    /** Whether comparing with it can convert the other side. */
    boolean converts() {
        return affinities.stream().anyMatch(affinity -> affinity.kind() != ValueKind.ANY);
    }

    Derivation with(Affinity affinity) {
        return new Derivation(Set.of(affinity), collates, subtype);
    }

    Derivation with(Subtype other) {
        return new Derivation(affinities, collates, other);
    }
}
