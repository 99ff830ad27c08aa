package dev.readshape.postgres.semantics;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.function.Function;

/** A use of a function or an operator, while its form is being chosen. */
record Call(String name, List<Expr> arguments) {
    int size() {
        return arguments.size();
    }

    Expr get(int index) {
        require(index < size());
        return arguments.get(index);
    }

    ColumnType type(int index) {
        return get(index).type();
    }

    /** Returns itself, if it has that many arguments. */
    Call taking(int least, int most) {
        require(size() >= least && size() <= most);
        return this;
    }

    /** An argument that must be a number without a fraction. A quoted one could choose another form of the function. */
    Expr integer(int index) {
        require(type(index).kind().isInteger());
        return get(index);
    }

    /** An argument that must be a literal text. */
    String constant(int index) {
        if (get(index) instanceof Expr.Literal literal && literal.value().isText()) {
            return literal.value().asText();
        }
        throw unsupported();
    }

    Expr strict(ColumnType type, List<Expr> converted, SqlFunction.Body body) {
        return SqlFunction.strict(name, type, converted, body);
    }

    /** A strict call that moves only one way as a time among its arguments does. */
    Expr monotonic(ColumnType type, List<Expr> converted, SqlFunction.Body body) {
        return new SqlFunction(name, type, body, SqlFunction.Trait.STRICT, SqlFunction.Trait.MONOTONIC).of(converted);
    }

    /** A call whose body sees NULLs too. */
    Expr lax(ColumnType type, List<Expr> converted, SqlFunction.Body body) {
        return new SqlFunction(name, type, body).of(converted);
    }

    void require(boolean supported) {
        if (!supported) {
            throw unsupported();
        }
    }

    Unsupported unsupported() {
        return new Unsupported(
                Character.isLetter(name.charAt(0))
                        ? name + "()"
                        : arguments.stream()
                                .map(operand -> operand.type().sql())
                                .collect(joining(" and ", "the operator " + name + " on ", "")));
    }

    /** Prepares an argument's value for a body: once if it is a literal, and otherwise at each call. */
    static <T> Function<Value, T> prepared(Expr argument, Function<Value, T> prepare) {
        if (argument instanceof Expr.Literal literal && !literal.value().isNull()) {
            try {
                T ready = prepare.apply(literal.value());
                return value -> ready;
            } catch (Undecided e) {
                throw new Unsupported("the constant " + literal.value());
            }
        }
        return prepare;
    }

    static Value truth(boolean truth) {
        return truth ? Value.TRUE : Value.FALSE;
    }
}
