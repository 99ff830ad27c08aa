package dev.readshape.engine.expression;

import dev.readshape.engine.value.CellOrder;
import dev.readshape.engine.value.Literals;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.catalog.Collation;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.catalog.ValueKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Comparisons and three-valued logic.
 *
 * @param dynamic whether the source is SQLite, where truth values are the integers 1 and 0
 */
record Logic(boolean dynamic) {
    private static final Value ZERO = Value.of(0);
    private static final Value ONE = Value.of(1);

    static @Nullable Boolean truth(Value value) {
        if (value.isNull()) {
            return null;
        }
        if (value.isTruth()) {
            return value.equals(Value.TRUE);
        }
        if (!value.isInteger()) {
            throw new Undecided();
        }
        return value.asLong() != 0;
    }

    Term constant(boolean truth) {
        return test(inputs -> value(truth));
    }

    Term not(Term operand) {
        return test(inputs -> {
            Boolean truth = truth(operand.evaluate(inputs));
            return truth == null ? Value.NULL : value(!truth);
        });
    }

    Term and(List<Term> operands) {
        return junction(operands, false);
    }

    Term or(List<Term> operands) {
        return junction(operands, true);
    }

    Term isNull(Term operand) {
        if (operand.kind() == ValueKind.OPAQUE) {
            throw new Undecided(); // A composite value is NULL when all of its parts are.
        }
        return test(inputs -> value(operand.evaluate(inputs).isNull()));
    }

    Term compare(String operator, Term first, Term second) {
        Term left = first.like(second);
        Term right = second.like(first);
        ColumnType type = comparedAs(left.knownType(), right.knownType());
        boolean equality = List.of("=", "==", "<>", "!=").contains(operator);
        if (!equality && !type.hasPlainOrder()) {
            throw new Undecided();
        }
        CellOrder order = new CellOrder(type);
        boolean less = operator.contains("<") || operator.equals("!=");
        boolean greater = operator.contains(">") || operator.equals("!=");
        boolean equal = operator.contains("=") && !operator.equals("!=");
        boolean converts = left.kind() == ValueKind.ANY_NUMERIC || right.kind() == ValueKind.ANY_NUMERIC;
        return test(inputs -> {
            Value a = left.evaluate(inputs);
            Value b = right.evaluate(inputs);
            if (a.isNull() || b.isNull()) {
                return Value.NULL;
            }
            if (dynamic && (a.isText() != b.isText() || (converts && (spellsNumber(a) || spellsNumber(b))))) {
                throw new Undecided(); // SQLite may convert one side first.
            }
            int sign = equality ? (order.equal(a, b) ? 0 : 1) : order.compare(a, b);
            return value(sign < 0 ? less : sign > 0 ? greater : equal);
        });
    }

    private static ColumnType comparedAs(ColumnType a, ColumnType b) {
        if (a.kind().isDynamic() && (a.collation() != Collation.BINARY || b.collation() != Collation.BINARY)) {
            throw new Undecided();
        }
        return a.kind().isTime() && b.kind().isTime() ? a : Term.common(a, b);
    }

    private static boolean spellsNumber(Value value) {
        return value.isText() && !Literals.numberOrText(value.asText().strip()).isText();
    }

    /** One operand with the deciding truth settles it, even beside a NULL. */
    private Term junction(List<Term> operands, boolean deciding) {
        if (operands.size() == 1) {
            return operands.get(0);
        }
        return test(inputs -> {
            boolean unknown = false;
            for (Term operand : operands) {
                Boolean truth = truth(operand.evaluate(inputs));
                if (truth != null && truth == deciding) {
                    return value(deciding);
                }
                unknown |= truth == null;
            }
            return unknown ? Value.NULL : value(!deciding);
        });
    }

    private Term test(Formula formula) {
        return Term.of(dynamic ? ValueKind.ANY : ValueKind.BOOLEAN, formula);
    }

    private Value value(boolean truth) {
        if (dynamic) {
            return truth ? ONE : ZERO;
        }
        return truth ? Value.TRUE : Value.FALSE;
    }
}
