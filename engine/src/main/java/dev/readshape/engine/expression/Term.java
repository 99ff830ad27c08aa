package dev.readshape.engine.expression;

import dev.readshape.engine.value.Literals;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.catalog.ValueKind;
import org.jspecify.annotations.Nullable;

/**
 * A part of a formula with its static type. Building one throws {@link Undecided} where the types rule it out.
 *
 * @param type null for NULL, and for a string that takes its type from what it meets
 * @param literal that string
 */
record Term(
        Formula formula,
        @Nullable ColumnType type,
        @Nullable String literal) {
    static final Term NULL = new Term(inputs -> Value.NULL, null, null);

    static Term of(ColumnType type, Formula formula) {
        return new Term(formula, type, null);
    }

    static Term of(ValueKind kind, Formula formula) {
        return of(ColumnType.of("", kind), formula);
    }

    static Term constant(ValueKind kind, Value value) {
        return of(kind, inputs -> value);
    }

    Value evaluate(Formula.Inputs inputs) {
        return formula.evaluate(inputs);
    }

    ColumnType knownType() {
        if (type == null) {
            throw new Undecided();
        }
        return type;
    }

    ValueKind kind() {
        return knownType().kind();
    }

    /** Gives an untyped term the other's type. */
    Term like(Term other) {
        if (type != null) {
            return this;
        }
        ColumnType wanted = other.knownType();
        Value value =
                literal == null ? Value.NULL : Literals.parse(wanted, literal).orElseThrow(Undecided::new);
        return of(wanted, inputs -> value);
    }

    /** The type that two terms have in common, where neither needs converting to it. */
    static ColumnType common(ColumnType a, ColumnType b) {
        if (a.kind().isExactNumber() && b.kind().isExactNumber()) {
            return a.kind().compareTo(b.kind()) >= 0 ? a : b;
        }
        if (a.kind().isDynamic() && b.kind().isDynamic()) {
            return ColumnType.of("", ValueKind.ANY);
        }
        if (a.kind() != b.kind()
                || a.collation() != b.collation()
                || a.kind() == ValueKind.FLOAT
                || !a.hasPlainEquality()) {
            throw new Undecided();
        }
        return a;
    }
}
