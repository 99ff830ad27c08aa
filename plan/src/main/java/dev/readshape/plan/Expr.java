package dev.readshape.plan;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.LikePattern;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A typed value. Each operation is defined here once, with SQL's three-valued logic; what differs between databases is
 * asked of the type's {@link TypeRules}.
 */
public sealed interface Expr {
    /** Gives each {@link Input} its value. */
    @FunctionalInterface
    interface Inputs {
        Value get(int index);

        /** Works out one of the forms that take more than inputs: a subplan, a fragment or the time. */
        default Value resolve(Expr expr) {
            throw new Undecided();
        }
    }

    ColumnType type();

    /** Its operands. A subquery's expressions are not among them. */
    default List<Expr> children() {
        return List.of();
    }

    /**
     * Works it out from inputs alone.
     *
     * @throws Undecided where that takes a table, or only the database can tell, as after an overflow
     */
    default Value evaluate(Inputs inputs) {
        return inputs.resolve(this);
    }

    /** Whether a {@code WHERE} would let the row through. */
    default boolean accepts(Inputs inputs) {
        Value truth = evaluate(inputs);
        return !truth.isNull() && truth.isTrue();
    }

    /** The parts of one kind, each once, in order of appearance. */
    default <T extends Expr> List<T> find(Class<T> kind) {
        return kind.isInstance(this)
                ? List.of(kind.cast(this))
                : children().stream()
                        .flatMap(child -> child.find(kind).stream())
                        .distinct()
                        .toList();
    }

    /** The columns of its own row that it reads. */
    default List<Column> columns() {
        return find(ColumnRef.class).stream().map(ColumnRef::column).toList();
    }

    /** A column of the table's row. */
    record ColumnRef(Column column) implements Expr {
        @Override
        public ColumnType type() {
            return column.type();
        }
    }

    /** A column of the enclosing row. */
    record OuterRef(Column column) implements Expr {
        @Override
        public ColumnType type() {
            return column.type();
        }
    }

    /** A part of the key that a reader gives. */
    record Parameter(int index, ColumnType type) implements Expr {}

    /** An output of the plan below, an argument of a {@link Fragment}, or a variable of a {@link QueryPlan}. */
    record Input(int index, ColumnType type) implements Expr {
        @Override
        public Value evaluate(Inputs inputs) {
            return inputs.get(index);
        }
    }

    record Literal(Value value, ColumnType type) implements Expr {
        @Override
        public Value evaluate(Inputs inputs) {
            return value;
        }
    }

    /**
     * SQL as the user wrote it, which defines the result.
     *
     * @param text what stands before each use of an argument, and after the last
     * @param uses which argument stands at each of those places
     * @param equivalent the same over the arguments as inputs; null where only the database can work it out
     */
    record Fragment(
            List<String> text,
            List<Integer> uses,
            List<Expr> children,
            ColumnType type,
            @Nullable Expr equivalent) implements Expr {
        /** Its text, with what the function gives for each argument, and without the parentheses around it. */
        public String sql(Function<Expr, String> arguments) {
            String sql = text.get(0)
                    + IntStream.range(0, uses.size())
                            .mapToObj(i -> arguments.apply(children.get(uses.get(i))) + text.get(i + 1))
                            .collect(joining());
            return sql.replaceFirst("^\\(([^()]*+(?:\\([^()]*+\\)[^()]*+)*+)\\)$", "$1");
        }

        /** SQL around one argument. */
        public static Fragment around(String before, Expr argument, String after, ColumnType type) {
            return new Fragment(List.of(before, after), List.of(0), List.of(argument), type, null);
        }
    }

    /** The only value of a plan's first row, or NULL. */
    record Subquery(Plan plan, ColumnType type) implements Expr {}

    /**
     * A plan's rows as JSON: an array, or the first alone.
     *
     * @param bare whether a row is shown as its only value, without an object around it
     */
    record Nest(Plan.Project rows, boolean many, boolean bare) implements Expr {
        @Override
        public ColumnType type() {
            return ColumnType.NESTED;
        }
    }

    /** A subquery in SQL: the result for the first row of a plan, which may read the variables around it. */
    record Subplan(QueryPlan plan, Expr result, Value overNoRows) implements Expr {
        @Override
        public ColumnType type() {
            return result.type();
        }
    }

    /** The source's present time, as a timestamp with a time zone. */
    record Now(ColumnType type) implements Expr {}

    /** A value that moves only one way as {@link Now} does. Where it is the same at two times, it is so between them. */
    record Timed(Expr operand) implements Expr {
        @Override
        public ColumnType type() {
            return operand.type();
        }

        @Override
        public List<Expr> children() {
            return List.of(operand);
        }
    }

    /** A value that is the same for all the rows of one call, and so is worked out once. */
    record Invariant(Expr operand) implements Expr {
        @Override
        public ColumnType type() {
            return operand.type();
        }

        @Override
        public List<Expr> children() {
            return List.of(operand);
        }
    }

    /** SQL that memory does not work out. It stands in a plan that only tells what an answer depends on. */
    record Opaque(String construct, List<Expr> children) implements Expr {
        public static final ColumnType TYPE = ColumnType.of("opaque", ValueKind.OPAQUE);

        @Override
        public ColumnType type() {
            return TYPE;
        }
    }

    /** A call of a function or an operator. */
    record Apply(SqlFunction function, List<Expr> children) implements Expr {
        @Override
        public ColumnType type() {
            return function.type();
        }

        @Override
        public Value evaluate(Inputs inputs) {
            return function.apply(children, inputs);
        }
    }

    /** A condition. */
    sealed interface Test extends Expr {
        @Override
        default ColumnType type() {
            return children().get(0).type().rules().truthType();
        }

        @Override
        default Value evaluate(Inputs inputs) {
            Boolean truth = test(inputs);
            return truth == null ? Value.NULL : type().rules().truth(truth);
        }

        @Override
        default boolean accepts(Inputs inputs) {
            return Boolean.TRUE.equals(test(inputs));
        }

        /** Null for SQL's unknown. */
        @Nullable
        Boolean test(Inputs inputs);

        private static @Nullable Boolean truth(Expr condition, Inputs inputs) {
            if (condition instanceof Test test) {
                return test.test(inputs);
            }
            Value value = condition.evaluate(inputs);
            return value.isNull() ? null : value.isTrue();
        }
    }

    record Comparison(Operator operator, Expr left, Expr right, CellOrder order) implements Test {
        /** The ways of comparing. */
        public enum Operator {
            EQUAL("="),
            UNEQUAL("<>"),
            LESS("<"),
            AT_MOST("<="),
            GREATER(">"),
            AT_LEAST(">=");

            private final String sql;

            Operator(String sql) {
                this.sql = sql;
            }

            public String sql() {
                return sql;
            }

            public boolean isEquality() {
                return this == EQUAL || this == UNEQUAL;
            }

            /** The result, given the sign of the left side less the right. */
            public boolean accepts(int sign) {
                return switch (this) {
                    case EQUAL -> sign == 0;
                    case UNEQUAL -> sign != 0;
                    case LESS -> sign < 0;
                    case AT_MOST -> sign <= 0;
                    case GREATER -> sign > 0;
                    case AT_LEAST -> sign >= 0;
                };
            }
        }

        /** A comparison with a value of the left side's own type. */
        public Comparison(Operator operator, Expr left, Value right) {
            this(operator, left, new Literal(right, left.type()), new CellOrder(left.type()));
        }

        @Override
        public List<Expr> children() {
            return List.of(left, right);
        }

        @Override
        public @Nullable Boolean test(Inputs inputs) {
            Value a = left.evaluate(inputs);
            Value b = right.evaluate(inputs);
            if (a.isNull() || b.isNull()) {
                return null;
            }

            return operator.accepts(operator.isEquality() ? (order.equal(a, b) ? 0 : 1) : order.compare(a, b));
        }
    }

    /** The values are of the operand's type. They are searched by halves, where memory can tell which are equal. */
    record In(Expr operand, List<Value> values, CellOrder order) implements Test {
        public static In of(Expr operand, List<Value> values) {
            CellOrder order = CellOrder.forEquality(operand.type());
            return new In(
                    operand,
                    operand.type().hasPlainEquality()
                            ? values.stream().distinct().sorted(order::compare).toList()
                            : values,
                    order);
        }

        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public @Nullable Boolean test(Inputs inputs) {
            Value value = operand.evaluate(inputs);
            if (value.isNull() && !values.isEmpty()) {
                return null;
            }
            return operand.type().hasPlainEquality()
                    ? Collections.binarySearch(values, value, order::compare) >= 0
                    : values.stream().anyMatch(listed -> order.equal(value, listed));
        }
    }

    record Like(Expr operand, LikePattern pattern) implements Test {
        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public @Nullable Boolean test(Inputs inputs) {
            Value value = operand.evaluate(inputs);
            return value.isNull() ? null : pattern.matches(value, operand.type());
        }
    }

    /** {@code IS TRUE}, {@code IS FALSE}, or with no truth given, {@code IS NULL}. */
    record Is(Expr operand, @Nullable Boolean truth) implements Test {
        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public Boolean test(Inputs inputs) {
            return truth == null ? operand.evaluate(inputs).isNull() : truth.equals(Test.truth(operand, inputs));
        }
    }

    record Not(Expr operand) implements Test {
        @Override
        public List<Expr> children() {
            return List.of(operand);
        }

        @Override
        public @Nullable Boolean test(Inputs inputs) {
            Boolean truth = Test.truth(operand, inputs);
            return truth == null ? null : !truth;
        }
    }

    /** {@code AND} over all of the conditions, or else {@code OR}. */
    record Junction(boolean all, List<Expr> children) implements Test {
        @Override
        public ColumnType type() {
            return children.isEmpty() ? ColumnType.BOOLEAN : Test.super.type();
        }

        /** One that goes against the others settles it, even beside a NULL. */
        @Override
        public @Nullable Boolean test(Inputs inputs) {
            boolean unknown = false;
            for (Expr condition : children) {
                Boolean truth = Test.truth(condition, inputs);
                if (truth != null && truth != all) {
                    return truth;
                }
                unknown |= truth == null;
            }
            return unknown ? null : all;
        }
    }

    /** The operator is one of {@code + - * / %}. */
    record Arithmetic(char operator, Expr left, Expr right, ColumnType type) implements Expr {
        @Override
        public List<Expr> children() {
            return List.of(left, right);
        }

        @Override
        public Value evaluate(Inputs inputs) {
            Value a = left.evaluate(inputs);
            Value b = right.evaluate(inputs);
            return a.isNull() || b.isNull()
                    ? Value.NULL
                    : type.rules().calculate(operator, type, a.requireFinite(), b.requireFinite());
        }
    }

    record Coalesce(List<Expr> children, ColumnType type) implements Expr {
        @Override
        public Value evaluate(Inputs inputs) {
            Value value = Value.NULL;
            for (int i = 0; i < children.size() && value.isNull(); i++) {
                value = children.get(i).evaluate(inputs);
            }
            return value;
        }
    }

    /** The result beside the first condition that holds, or NULL. */
    record Case(List<Expr> conditions, List<Expr> results, ColumnType type) implements Expr {
        @Override
        public List<Expr> children() {
            return Stream.concat(conditions.stream(), results.stream()).toList();
        }

        @Override
        public Value evaluate(Inputs inputs) {
            for (int i = 0; i < conditions.size(); i++) {
                if (conditions.get(i).accepts(inputs)) {
                    return results.get(i).evaluate(inputs);
                }
            }
            return Value.NULL;
        }
    }
}
