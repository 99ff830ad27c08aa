package dev.readshape.postgres.semantics;

import static dev.readshape.plan.TextFunctions.integer;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Floats;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions on dates and timestamps, in UTC. */
final class TimeFunctions {
    private static final Expr NOW = new Expr.Now(Types.TIMESTAMP_TZ);
    private static final Set<String> UTC = Set.of("utc", "etc/utc", "gmt", "z");
    private static final LocalDateTime UNIX_EPOCH = LocalDate.EPOCH.atStartOfDay();

    private final Conversions conversions;

    TimeFunctions(Conversions conversions) {
        this.conversions = conversions;
    }

    @Nullable
    Expr function(Call call) {
        return switch (call.name()) {
            case "now", "current_timestamp", "transaction_timestamp", "statement_timestamp" ->
                now(call, Types.TIMESTAMP_TZ);
            case "localtimestamp" -> now(call, Types.TIMESTAMP);
            case "current_date" -> now(call, Types.DATE);
            case "date" -> conversions.convert(time(call.taking(1, 1), 0), Types.DATE);
            case "timezone" -> {
                String zone = call.taking(2, 2).constant(0);
                Unsupported.unless(
                        Types.isText(call.type(0)) && UTC.contains(zone.toLowerCase(Locale.ROOT)),
                        "the time zone " + zone);
                yield conversions.convert(
                        time(call, 1), call.type(1).equals(Types.TIMESTAMP) ? Types.TIMESTAMP_TZ : Types.TIMESTAMP);
            }
            case "date_trunc" -> truncate(call.taking(2, 2));
            case "extract", "date_part" -> extract(call.taking(2, 2));
            case "to_char" -> {
                TimeFormat format = new TimeFormat(call.taking(2, 2).constant(1));
                yield call.strict(
                        conversions.textOf(List.of()),
                        List.of(time(call, 0), conversions.text(call.get(1))),
                        values -> format.apply(values[0]));
            }
            case "to_timestamp" ->
                call.strict(
                        Types.TIMESTAMP_TZ,
                        List.of(call.taking(1, 1).integer(0)),
                        values -> new Interval(0, 0, Interval.SECOND)
                                .times(values[0].asDouble())
                                .after(Value.of(UNIX_EPOCH, ValueKind.DATE), ValueKind.TIMESTAMP_TZ));
            case "make_date" -> call.strict(Types.DATE, integers(call.taking(3, 3)), TimeFunctions::makeDate);
            case "make_interval" ->
                call.strict(Types.INTERVAL, integers(call.taking(0, 7)), TimeFunctions::makeInterval);
            default -> null;
        };
    }

    private Expr now(Call call, ColumnType type) {
        call.taking(0, 0);
        return conversions.convert(NOW, type);
    }

    private static Expr time(Call call, int index) {
        call.require(call.type(index).kind().isTime());
        return call.get(index);
    }

    private static List<Expr> integers(Call call) {
        return IntStream.range(0, call.size()).mapToObj(call::integer).toList();
    }

    private Expr truncate(Call call) {
        ColumnType type = time(call, 1).type().equals(Types.TIMESTAMP) ? Types.TIMESTAMP : Types.TIMESTAMP_TZ;
        Expr unit = conversions.text(call.get(0));
        Function<Value, UnaryOperator<LocalDateTime>> truncation =
                Call.prepared(unit, name -> truncation(unit(TextFunctions.text(name))));
        SqlFunction.Body body = values -> Value.of(truncation.apply(values[0]).apply(values[1].asTime()), type.kind());
        return new SqlFunction(call.name(), type, body, SqlFunction.Trait.STRICT, SqlFunction.Trait.STEPWISE)
                .of(unit, call.get(1));
    }

    private static UnaryOperator<LocalDateTime> truncation(String unit) {
        return switch (unit) {
            case "second" -> time -> time.truncatedTo(ChronoUnit.SECONDS);
            case "minute" -> time -> time.truncatedTo(ChronoUnit.MINUTES);
            case "hour" -> time -> time.truncatedTo(ChronoUnit.HOURS);
            case "day" -> time -> time.truncatedTo(ChronoUnit.DAYS);
            case "week" -> time -> time.truncatedTo(ChronoUnit.DAYS).with(DayOfWeek.MONDAY);
            case "month" -> time -> time.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1);
            case "quarter" -> time -> time.truncatedTo(ChronoUnit.DAYS).with(IsoFields.DAY_OF_QUARTER, 1);
            case "year" -> time -> time.truncatedTo(ChronoUnit.DAYS).withDayOfYear(1);
            default -> throw new Undecided();
        };
    }

    /** {@code extract} gives a {@code numeric}, and {@code date_part} a double. */
    private Expr extract(Call call) {
        String field = unit(call.constant(0));
        Expr from = call.get(1);
        boolean exact = call.name().equals("extract");
        call.require(TimeArithmetic.concerns(from.type())
                && (exact || !from.type().equals(Types.INTERVAL) || !field.equals("epoch")));
        Function<Value, BigDecimal> read;
        if (from.type().equals(Types.INTERVAL)) {
            read = intervalField(field).compose(Interval::of);
        } else if (field.equals("epoch")) {
            int scale = from.type().equals(Types.DATE) ? 0 : 6;
            long origin = Value.of(UNIX_EPOCH, ValueKind.DATE).asMicros();
            read = time -> seconds(time.asFiniteMicros() - origin).setScale(scale, RoundingMode.UNNECESSARY);
        } else {
            call.require(!exact
                    || !from.type().equals(Types.DATE)
                    || !Set.of("hour", "minute", "second").contains(field));
            read = timeField(field).compose(Value::asTime);
            // The present time's field is then known wherever its hour is.
            if (!from.find(Expr.Now.class).isEmpty() && !field.equals("minute") && !field.equals("second")) {
                from = truncate(
                        new Call("date_trunc", List.of(new Expr.Literal(Value.of("hour"), Types.UNKNOWN), from)));
            }
        }
        Function<Value, BigDecimal> reader = read;
        Call named = new Call(
                "%s %s of %s".formatted(call.name(), field, call.type(1).sql()), List.of(from));
        SqlFunction.Body body = values ->
                exact ? Value.of(reader.apply(values[0])) : Floats.of(approximate(reader.apply(values[0]), field));
        ColumnType type = exact ? ColumnType.NUMERIC : Types.DOUBLE;
        return field.equals("epoch")
                ? named.monotonic(type, named.arguments(), body)
                : named.strict(type, named.arguments(), body);
    }

    /** Rounds in the same steps as the database. */
    private static double approximate(BigDecimal number, String field) {
        long micros = number.movePointRight(6).longValue();
        long whole = field.equals("epoch") ? 0 : micros / Interval.SECOND;
        return whole + (micros - whole * Interval.SECOND) / 1e6;
    }

    private static Function<LocalDateTime, BigDecimal> timeField(String field) {
        if (field.equals("second")) {
            return time -> seconds(time.getLong(ChronoField.MICRO_OF_DAY) % Interval.MINUTE);
        }
        ToLongFunction<LocalDateTime> read = switch (field) {
            case "year" -> LocalDateTime::getYear;
            case "isoyear" -> time -> time.get(IsoFields.WEEK_BASED_YEAR);
            case "quarter" -> time -> time.get(IsoFields.QUARTER_OF_YEAR);
            case "month" -> LocalDateTime::getMonthValue;
            case "week" -> time -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case "day" -> LocalDateTime::getDayOfMonth;
            case "doy" -> LocalDateTime::getDayOfYear;
            case "dow" -> time -> time.getDayOfWeek().getValue() % 7;
            case "isodow" -> time -> time.getDayOfWeek().getValue();
            case "hour" -> LocalDateTime::getHour;
            case "minute" -> LocalDateTime::getMinute;
            default -> throw new Unsupported("the field " + field);
        };
        return time -> BigDecimal.valueOf(read.applyAsLong(time));
    }

    private static Function<Interval, BigDecimal> intervalField(String field) {
        return switch (field) {
            case "epoch" ->
                interval -> {
                    // Versions differ on the length of a year.
                    Undecided.unless(Math.abs(interval.months()) < 12);
                    return seconds(interval.span());
                };
            case "year" -> interval -> BigDecimal.valueOf(interval.months() / 12);
            case "month" -> interval -> BigDecimal.valueOf(interval.months() % 12);
            case "day" -> interval -> BigDecimal.valueOf(interval.days());
            case "hour" -> interval -> BigDecimal.valueOf(interval.micros() / Interval.HOUR);
            case "minute" -> interval -> BigDecimal.valueOf(interval.micros() % Interval.HOUR / Interval.MINUTE);
            case "second" -> interval -> seconds(interval.micros() % Interval.MINUTE);
            default -> throw new Unsupported("the field %s of an interval".formatted(field));
        };
    }

    private static BigDecimal seconds(long micros) {
        return BigDecimal.valueOf(micros, 6);
    }

    private static String unit(String written) {
        return written.toLowerCase(Locale.ROOT).replaceFirst("^(second|minute|hour|day|week|month|year)s$", "$1");
    }

    private static Value makeDate(Value[] values) {
        try {
            return Value.of(
                    LocalDate.of(integer(values[0]), integer(values[1]), integer(values[2]))
                            .atStartOfDay(),
                    ValueKind.DATE);
        } catch (DateTimeException e) {
            throw new Undecided();
        }
    }

    private static Value makeInterval(Value[] values) {
        long[] parts = Arrays.copyOf(
                Stream.of(values).mapToLong(TextFunctions::integer).toArray(), 7);
        return new Interval(
                        parts[0] * 12 + parts[1],
                        parts[2] * 7 + parts[3],
                        parts[4] * Interval.HOUR + parts[5] * Interval.MINUTE + parts[6] * Interval.SECOND)
                .value();
    }
}
