package dev.readshape.sqlite;

import dev.readshape.plan.Expr;
import dev.readshape.plan.value.ClientValues;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQLite's typing: any column holds any value, and its affinity only converts some on the way in. */
final class SqliteTypes extends TypeRules {
    /** SQLite has no time type. Past these, a number is Unix seconds rather than a Julian day, and milliseconds. */
    static final long LEAST_UNIX_SECONDS = 10_000_000;

    static final long LEAST_UNIX_MILLIS = 100_000_000_000L;

    /** The type of an expression. */
    static final ColumnType ANY = of(ValueKind.ANY, Derivation.PLAIN);

    /** That of one that is meant to give numbers. */
    static final ColumnType ANY_NUMBER = type(ValueKind.ANY, Derivation.PLAIN, true);

    /** That of one that surely gives numbers. */
    static final ColumnType NUMBER = type(ValueKind.ANY_NUMERIC, Derivation.PLAIN, true);

    static final ColumnType TEXT = of(ValueKind.ANY_TEXT, Derivation.PLAIN);

    /** That of a parameter that is a limit or an offset. */
    static final ColumnType ROW_COUNT =
            ColumnType.of("INTEGER", ValueKind.BIGINT).with(NUMBER.rules());

    /** A date, a UUID or any other unknown type has numeric affinity too, but is meant for text. */
    private static final Pattern NUMBER_TYPE = Pattern.compile(
            "\\b(\\w*(?<!PO)INT(EGER|\\d+)?|REAL|FLOAT\\d*|DOUBLE|NUM(ERIC|BER)?|DEC(IMAL)?|MONEY|BOOL(EAN)?)\\b");

    private static final Pattern BLOB = Pattern.compile("\\\\x(\\p{XDigit}{2})*+");
    private static final Value ZERO = Value.of(0);
    private static final Value ONE = Value.of(1);

    private static final double JULIAN_DAY_OF_1970 = 2_440_587.5;

    /** Times are compared as text, so one with another offset or separator can pass for this much later. */
    private static final Duration TEXT_TIME_SLACK = Duration.ofHours(38);

    private final ValueKind kind;
    private final Derivation derivation;
    private final boolean meantForNumbers;

    private SqliteTypes(ValueKind kind, Derivation derivation, boolean meantForNumbers) {
        super(meantForNumbers ? "numbers" : "dynamic");
        this.kind = kind;
        this.derivation = derivation;
        this.meantForNumbers = meantForNumbers;
    }

    /** The type of a column that is declared so, in a table that may be {@code STRICT}. */
    static ColumnType declared(String declaration, boolean strict) {
        Affinity affinity = strict && declaration.equalsIgnoreCase("ANY") ? Affinity.BLOB : Affinity.of(declaration);
        return type(
                affinity.kind(),
                Derivation.ofColumn(affinity),
                affinity.kind() == ValueKind.ANY_NUMERIC
                        && NUMBER_TYPE
                                .matcher(declaration.toUpperCase(Locale.ROOT))
                                .find());
    }

    /** The kind says which values it can have, and the derivation how they compare. */
    static ColumnType of(ValueKind kind, Derivation derivation) {
        return type(kind, derivation, false);
    }

    /** The type of a function that gives one of these. One that copies the value may lose its subtype. */
    static ColumnType oneOf(List<Expr> choices, boolean copies) {
        Derivation.Subtype subtype = Derivation.subtypeOfAny(choices);
        return of(
                ValueKind.ANY,
                Derivation.PLAIN.with(
                        copies && subtype == Derivation.Subtype.JSON ? Derivation.Subtype.EITHER : subtype));
    }

    static boolean isMeantForNumbers(ColumnType type) {
        return type.rules() instanceof SqliteTypes rules && rules.meantForNumbers;
    }

    Derivation derivation() {
        return derivation;
    }

    /** A URL cannot tell 7 from '7'. Unless the statement does, text is a number only if an answer would spell it so. */
    @Override
    public Optional<Value> argument(ColumnType type, String text, boolean isString) {
        Value given = parse(type, ClientValues.checked(type, text)).orElseThrow();
        if (type.kind().isInteger()) {
            return Optional.of(given).filter(Value::isInteger);
        }
        if (isString || kind == ValueKind.ANY_TEXT || !given.isText()) {
            return Optional.of(given);
        }
        Value number = spelled(text);
        boolean canonical = number.plain().equals(text) || text.equals("true") || text.equals("false");
        return Optional.of(canonical || meantForNumbers ? number : given);
    }

    @Override
    public Optional<Value> parse(ColumnType type, String text) {
        if (kind != ValueKind.ANY_TEXT && BLOB.matcher(text).matches()) {
            return ColumnType.of("", ValueKind.BYTES).parse(text);
        }
        return Optional.of(kind == ValueKind.ANY_NUMERIC ? number(text) : Value.of(text));
    }

    /** With no type to go by, digits are a number or text. */
    @Override
    public List<Value> operands(ColumnType type, String text) {
        Value parsed = parse(type, text).orElseThrow();
        Value number = kind == ValueKind.ANY_TEXT || !parsed.isText() ? parsed : spelled(text);
        return number.equals(parsed) ? List.of(parsed) : List.of(number, parsed);
    }

    @Override
    public boolean isStray(String text) {
        return meantForNumbers && spelled(text).isText();
    }

    @Override
    public Value fromJsonString(ColumnType type, String text) {
        return parse(type, text).orElseThrow();
    }

    @Override
    public Value fromJsonNumber(String digits) {
        return kind == ValueKind.ANY_TEXT ? Value.of(digits) : number(digits);
    }

    /** Which operand's collation holds depends on how each is written, and so may the affinity and whether text is JSON. */
    @Override
    public boolean isSelfContained(ColumnType type) {
        return type.collationSql().isEmpty()
                && type.collation() != Collation.OPAQUE
                && derivation.affinities().size() == 1
                && derivation.subtype() == Derivation.Subtype.NONE;
    }

    @Override
    public ColumnType ofSubquery(ColumnType type) {
        return type.with(new SqliteTypes(kind, derivation.ofSubquery(), meantForNumbers));
    }

    @Override
    public Optional<ColumnType> stringType() {
        return Optional.of(ANY);
    }

    /** What a numeric column stores for this text, which stays text unless it spells a number. */
    @Override
    public Value number(String text) {
        return SqliteValues.parse(text);
    }

    @Override
    public ColumnType truthType() {
        return ANY;
    }

    @Override
    public Value truth(boolean truth) {
        return truth ? ONE : ZERO;
    }

    @Override
    public boolean holds(ColumnType type, ValueKind kind) {
        return this.kind != ValueKind.ANY_TEXT || !kind.isInteger();
    }

    @Override
    public boolean sortsNullsFirst() {
        return true;
    }

    @Override
    public KeyForm keyForm(ColumnType type) {
        KeyForm form = KeyForm.of(type);
        return kind == ValueKind.ANY && form == KeyForm.EXACT ? KeyForm.UNTYPED : form;
    }

    @Override
    public KeyForm joinForm(ColumnType theirs, ColumnType ours) {
        return !derivation.converts() && ours.hasPlainEquality() ? KeyForm.of(theirs) : super.joinForm(theirs, ours);
    }

    /** It folds ASCII alone, and stops at a NUL. */
    @Override
    public boolean matchesPlainly(int character, boolean ignoresCase) {
        return character != 0;
    }

    @Override
    public Value calculate(char operator, ColumnType type, Value a, Value b) {
        if ((operator == '/' || operator == '%') && b.asDecimal().signum() == 0) {
            return Value.NULL;
        }
        if (!a.isReal() && !b.isReal()) {
            return super.calculate(operator, type, a, b);
        }
        return Value.of(
                        switch (operator) {
                            case '+' -> a.asDouble() + b.asDouble();
                            case '-' -> a.asDouble() - b.asDouble();
                            case '*' -> a.asDouble() * b.asDouble();
                            case '/' -> a.asDouble() / b.asDouble();
                            default -> Double.NaN;
                        })
                .requireFinite();
    }

    /** Past this it may overflow on the way, or round where they meet reals. */
    @Override
    public boolean sumsExactly(double sizes) {
        return sizes < 0x1p51;
    }

    /** Compensated, by Kahan and Babuska's method. */
    @Override
    public double sum(double[] terms) {
        double sum = 0;
        double error = 0;
        for (double term : terms) {
            double next = sum + term;
            error += Math.abs(sum) > Math.abs(term) ? (sum - next) + term : (term - next) + sum;
            sum = next;
        }
        return sum + error;
    }

    @Override
    public Value average(Value sum, long count) {
        return Value.of(sum.asDouble() / count);
    }

    @Override
    public double epochMillis(Value time) {
        if (time.isText()) {
            return super.epochMillis(ColumnType.of("", ValueKind.TIMESTAMP_TZ)
                    .parse(time.asText())
                    .orElse(time));
        }
        return switch (timeNotation(time)) {
            case 0 -> (time.asDouble() - JULIAN_DAY_OF_1970) * 86_400_000;
            case 1 -> time.asDouble() * 1000;
            case 2 -> time.asDouble();
            default -> Double.POSITIVE_INFINITY;
        };
    }

    /** Julian days, then seconds, then milliseconds, then text. */
    @Override
    public int timeNotation(Value time) {
        if (!time.isInteger() && !time.isReal()) {
            return LAST_NOTATION;
        }
        return time.asDouble() < LEAST_UNIX_SECONDS ? 0 : time.asDouble() < LEAST_UNIX_MILLIS ? 1 : 2;
    }

    @Override
    public Duration timeSlack(Value time) {
        return time.isText() ? TEXT_TIME_SLACK : Duration.ZERO;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SqliteTypes that
                && kind == that.kind
                && derivation.equals(that.derivation)
                && meantForNumbers == that.meantForNumbers;
    }

    @Override
    public int hashCode() {
        return Objects.hash(kind, derivation, meantForNumbers);
    }

    /** A number, or a word that an answer or a client uses for one. */
    private Value spelled(String text) {
        return switch (text) {
            case "true", "false" -> truth(text.equals("true"));
            case "Infinity", "-Infinity" -> Value.of(Double.parseDouble(text));
            default -> number(text);
        };
    }

    private static ColumnType type(ValueKind kind, Derivation derivation, boolean meantForNumbers) {
        String sql = kind == ValueKind.ANY_TEXT ? "TEXT" : kind == ValueKind.ANY_NUMERIC ? "NUMERIC" : "BLOB";
        return ColumnType.of(sql, kind).with(new SqliteTypes(kind, derivation, meantForNumbers));
    }
}
