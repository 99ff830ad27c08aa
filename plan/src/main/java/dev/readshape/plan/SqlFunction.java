package dev.readshape.plan;

import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A function or an operator, for arguments of given types. Its body throws {@link Undecided} where it cannot be exact. */
public final class SqlFunction {
    /** What may be relied on. */
    public enum Trait {
        /** Any NULL argument gives NULL, and the body is not called. */
        STRICT,
        /** As a time among its arguments moves on and the others stay, its result moves only one way. */
        MONOTONIC,
        /** Monotonic, and its result stays the same for a second or longer, as a time's date does. */
        STEPWISE
    }

    /** Works out the result. */
    @FunctionalInterface
    public interface Body {
        Value apply(Value[] arguments);
    }

    private final String name;
    private final ColumnType type;
    private final Body body;
    private final Set<Trait> traits;
    private final boolean strict;

    /** Two functions of one name and type must give the same for the same arguments. */
    public SqlFunction(String name, ColumnType type, Body body, Trait... traits) {
        this.name = name;
        this.type = type;
        this.body = body;
        this.traits = Set.of(traits);
        strict = is(Trait.STRICT);
    }

    /** A call of a strict function that has no other trait. */
    public static Expr strict(String name, ColumnType type, List<Expr> arguments, Body body) {
        return new SqlFunction(name, type, body, Trait.STRICT).of(arguments);
    }

    public String name() {
        return name;
    }

    public ColumnType type() {
        return type;
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public Expr of(Expr... arguments) {
        return of(List.of(arguments));
    }

    /** A call. One whose arguments are all literals is worked out at once. */
    public Expr of(List<Expr> arguments) {
        return folded(new Expr.Apply(this, arguments), name);
    }

    /** An operation's result if its operands are all literals, and otherwise the operation. */
    public static Expr folded(Expr operation, String name) {
        try {
            return operation.children().stream().allMatch(Expr.Literal.class::isInstance)
                    ? new Expr.Literal(operation.evaluate(variable -> Value.NULL), operation.type())
                    : operation;
        } catch (Undecided e) {
            throw new Unsupported(name + " of this constant");
        }
    }

    /** Each argument is worked out even beside a NULL, since the database would fail on any of them. */
    Value apply(List<Expr> arguments, Expr.Inputs inputs) {
        Value[] values = new Value[arguments.size()];
        boolean anyNull = false;
        for (int i = 0; i < values.length; i++) {
            values[i] = arguments.get(i).evaluate(inputs);
            anyNull |= values[i].isNull();
        }
        return strict && anyNull ? Value.NULL : body.apply(values);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SqlFunction that && name.equals(that.name) && type.equals(that.type);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
