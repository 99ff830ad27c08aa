package dev.readshape.plan.value;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How a source's types read, compare and calculate. Each {@link ColumnType} has its rules. These are for columns that
 * hold only their own type, as PostgreSQL has them; a source overrides what it does otherwise. Where memory cannot give
 * the database's own result, a method throws {@link Undecided}.
 */
public class TypeRules {
    public static final TypeRules STANDARD = new TypeRules("standard");

    /** The place of plain times among the {@linkplain #timeNotation notations}. */
    public static final int LAST_NOTATION = 3;

    private final String name;

    /** The name is stored with the views, which are loaded again if it changes. */
    protected TypeRules(String name) {
        this.name = name;
    }

    /** The value that a user means by this text, or empty where the type has none. */
    public Optional<Value> parse(ColumnType type, String text) {
        return Literals.parse(type, text);
    }

    /** The value of a query's parameter. A client that has types of its own says whether it gave a string. */
    public Optional<Value> argument(ColumnType type, String text, boolean isString) {
        return type.element() == null
                ? parse(type, ClientValues.checked(type, text))
                : ArrayLiterals.parse(type.element(), text);
    }

    /** The values that a filter's text can stand for, the likeliest first. */
    public List<Value> operands(ColumnType type, String text) {
        return parse(type, text).stream().toList();
    }

    /** Whether the type could hold this text, though it is meant for other values. */
    public boolean isStray(String text) {
        return false;
    }

    /** What is written to the source for a JSON string. */
    public Value fromJsonString(ColumnType type, String text) {
        return Value.of(text);
    }

    /** The same for a JSON number. */
    public Value fromJsonNumber(String digits) {
        return Value.ofJson(new Buffer().put(digits));
    }

    /** Whether a value acts the same in any expression, however the operand that gave it was written. */
    public boolean isSelfContained(ColumnType type) {
        return true;
    }

    /** The type of a scalar subquery that selects this one. */
    public ColumnType ofSubquery(ColumnType type) {
        return type;
    }

    /** The type of a quoted literal; empty where it takes that of whatever it meets. */
    public Optional<ColumnType> stringType() {
        return Optional.empty();
    }

    /** The value of a number in SQL. */
    public Value number(String literal) {
        return Value.of(new BigDecimal(literal));
    }

    public ColumnType truthType() {
        return ColumnType.BOOLEAN;
    }

    public Value truth(boolean truth) {
        return truth ? Value.TRUE : Value.FALSE;
    }

    /** Whether the type can hold values of a kind. */
    public boolean holds(ColumnType type, ValueKind kind) {
        return type.kind() == kind;
    }

    public boolean sortsNullsFirst() {
        return false;
    }

    /** The form in which a reader's key is looked up. */
    public KeyForm keyForm(ColumnType type) {
        return KeyForm.of(type);
    }

    /** The form for {@code theirs = ours}: verbatim where the database would convert one side first. */
    public KeyForm joinForm(ColumnType theirs, ColumnType ours) {
        ValueKind kind = theirs.kind();
        boolean alike = (kind.isExactNumber() && ours.kind().isExactNumber())
                || (kind == ours.kind()
                        && (kind != ValueKind.FLOAT || theirs.sql().equals(ours.sql())));
        return alike && ours.hasPlainEquality() ? KeyForm.of(theirs) : KeyForm.VERBATIM;
    }

    /** Whether {@link LikePattern} treats a character as the database does. Beyond ASCII, case goes by a locale. */
    public boolean matchesPlainly(int character, boolean ignoresCase) {
        return !ignoresCase || character <= Byte.MAX_VALUE;
    }

    /** One of {@code + - * / %} on finite numbers. */
    public Value calculate(char operator, ColumnType type, Value a, Value b) {
        if ((operator == '/' || operator == '%') && b.asDecimal().signum() == 0) {
            throw new Undecided();
        }
        if (type.kind() == ValueKind.DECIMAL) {
            return Value.of(Decimals.calculate(operator, a.asDecimal(), b.asDecimal()));
        }
        try {
            Value result = Value.of(
                    switch (operator) {
                        case '+' -> Math.addExact(a.asLong(), b.asLong());
                        case '-' -> Math.subtractExact(a.asLong(), b.asLong());
                        case '*' -> Math.multiplyExact(a.asLong(), b.asLong());
                        case '/' -> b.asLong() == -1 ? Math.negateExact(a.asLong()) : a.asLong() / b.asLong();
                        default -> a.asLong() % b.asLong();
                    });
            if (Literals.fits(result, type.kind())) {
                return result;
            }
        } catch (ArithmeticException overflow) {
            // The database says what becomes of it.
        }
        throw new Undecided();
    }

    /** Whether integers whose sizes add up to this much have their exact sum, in any order. */
    public boolean sumsExactly(double sizes) {
        return true;
    }

    /** The sum of doubles that are in ascending order. */
    public double sum(double[] terms) {
        throw new Undecided();
    }

    /** The average of some terms, given their finite sum. */
    public Value average(Value sum, long count) {
        return Value.of(Decimals.divide(sum.asDecimal(), BigDecimal.valueOf(count)));
    }

    /** A time as milliseconds since 1970; infinite for NULL, and for anything else that is no time. */
    public double epochMillis(Value time) {
        return time.isTime() ? (double) time.asEpochMillis() : Double.POSITIVE_INFINITY;
    }

    /** Where times can be written in several ways, how this way sorts among the others. */
    public int timeNotation(Value time) {
        return LAST_NOTATION;
    }

    /** How much earlier than this time another can be, and still sort after it. */
    public Duration timeSlack(Value time) {
        return Duration.ZERO;
    }

    @Override
    public String toString() {
        return name;
    }
}
