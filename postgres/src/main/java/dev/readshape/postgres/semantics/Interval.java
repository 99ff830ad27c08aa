package dev.readshape.postgres.semantics;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value of type {@code interval}, whose cell is the text that the database prints. Each part has its own sign. */
record Interval(long months, long days, long micros) {
    static final long SECOND = 1_000_000;
    static final long MINUTE = 60 * SECOND;
    static final long HOUR = 60 * MINUTE;
    static final long DAY = 24 * HOUR;

    /** Far within the type's range, so that no sum of two overflows. Each is some thousands of years. */
    private static final long MOST_MONTHS = 1 << 17;

    private static final long MOST_DAYS = 1 << 22;
    private static final long MOST_MICROS = MOST_DAYS * DAY;

    private static final Pattern PART = Pattern.compile(
            "\\G *+(?<sign>[+-]?)(?:(?<count>\\d{1,12}) *+(?<unit>[a-zA-Z]++)|(?<hours>\\d{1,8}):(?<minutes>[0-5]\\d)(?::(?<seconds>[0-5]\\d(?:\\.\\d{1,6})?))?)(?: ++|\\z)");

    Interval {
        Undecided.unless(Math.abs((double) months) <= MOST_MONTHS
                && Math.abs((double) days) <= MOST_DAYS
                && Math.abs((double) micros) <= MOST_MICROS);
    }

    static Interval of(Value value) {
        return parse(TextFunctions.text(value));
    }

    /** Reads whole numbers of units, and a time of day. The database refuses a unit that comes twice. */
    static Interval parse(String text) {
        Interval sum = new Interval(0, 0, 0);
        Set<Interval> units = new HashSet<>();
        int end = 0;
        for (Matcher part = PART.matcher(text); part.find(); end = part.end()) {
            int sign = part.group("sign").equals("-") ? -1 : 1;
            if (part.group("unit") != null) {
                Interval unit = unit(part.group("unit").toLowerCase(Locale.ROOT));
                Undecided.unless(units.add(unit));
                sum = sum.plus(unit.times((double) sign * Long.parseLong(part.group("count"))));
            } else {
                Undecided.unless(part.end() == text.length() && units.stream().allMatch(unit -> unit.micros == 0));
                long seconds = new BigDecimal(requireNonNullElse(part.group("seconds"), "0"))
                        .movePointRight(6)
                        .longValue();
                sum = sum.plus(new Interval(
                        0,
                        0,
                        sign
                                * (Long.parseLong(part.group("hours")) * HOUR
                                        + Long.parseLong(part.group("minutes")) * MINUTE
                                        + seconds)));
            }
        }
        Undecided.unless(end > 0 && end == text.length());
        return sum;
    }

    /** The difference of two timestamps. */
    static Interval between(long fromMicros, long toMicros) {
        return new Interval(0, (toMicros - fromMicros) / DAY, (toMicros - fromMicros) % DAY);
    }

    Interval plus(Interval other) {
        return new Interval(months + other.months, days + other.days, micros + other.micros);
    }

    Interval negated() {
        return new Interval(-months, -days, -micros);
    }

    /** A fraction of a month or a day would spill into the smaller parts. */
    Interval times(double factor) {
        Undecided.unless(Double.isFinite(factor) && (factor == Math.rint(factor) || isTimeAlone()));
        double product = Math.rint(micros * factor);
        // Past this size a product is rounded, where the same count in a literal is not.
        Undecided.unless(Math.abs(product) < 0x1p53);
        return new Interval((long) (months * factor), (long) (days * factor), (long) product);
    }

    Interval dividedBy(double divisor) {
        Undecided.unless(Double.isFinite(divisor) && divisor != 0 && isTimeAlone());
        return new Interval(0, 0, (long) Math.rint(micros / divisor));
    }

    /** The microseconds by which intervals are compared, with a month of 30 days. */
    long span() {
        return (months * 30 + days) * DAY + micros;
    }

    /** The same distance from a given time, with days in place of its months. */
    Interval withoutMonths(Value time) {
        if (months == 0) {
            return this;
        }
        LocalDate from = time.asTime().toLocalDate();
        return new Interval(0, days + ChronoUnit.DAYS.between(from, from.plusMonths(months)), micros);
    }

    /** An infinite time stays as it is. */
    Value after(Value time, ValueKind kind) {
        if (time.isInfiniteTime()) {
            return Value.ofMicros(time.asMicros(), kind);
        }
        Value moved = Value.ofMicros(time.asFiniteMicros() + withoutMonths(time).days * DAY, kind);
        return Value.ofMicros(moved.asMicros() + micros, kind);
    }

    Value value() {
        StringBuilder text = new StringBuilder();
        boolean afterNegative = false;
        long[] counts = {months / 12, months % 12, days};
        List<String> names = List.of(" year", " mon", " day");
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] != 0) {
                text.append(afterNegative && counts[i] > 0 ? "+" : "")
                        .append(counts[i])
                        .append(names.get(i))
                        .append(counts[i] == 1 ? " " : "s ");
                afterNegative = counts[i] < 0;
            }
        }
        if (micros != 0 || text.isEmpty()) {
            long size = Math.abs(micros);
            String seconds =
                    BigDecimal.valueOf(size % MINUTE, 6).stripTrailingZeros().toPlainString();
            text.append(micros < 0 ? "-" : afterNegative ? "+" : "")
                    .append(size < 10 * HOUR ? "0" : "")
                    .append(size / HOUR)
                    .append(size % HOUR < 10 * MINUTE ? ":0" : ":")
                    .append(size % HOUR / MINUTE)
                    .append(size % MINUTE < 10 * SECOND ? ":0" : ":")
                    .append(seconds);
        }
        return Value.of(text.toString().strip());
    }

    private boolean isTimeAlone() {
        return months == 0 && days == 0;
    }

    private static Interval unit(String name) {
        return switch (name) {
            case "y", "yr", "yrs", "year", "years" -> new Interval(12, 0, 0);
            case "mon", "mons", "month", "months" -> new Interval(1, 0, 0);
            case "w", "week", "weeks" -> new Interval(0, 7, 0);
            case "d", "day", "days" -> new Interval(0, 1, 0);
            case "h", "hr", "hrs", "hour", "hours" -> new Interval(0, 0, HOUR);
            case "m", "min", "mins", "minute", "minutes" -> new Interval(0, 0, MINUTE);
            case "s", "sec", "secs", "second", "seconds" -> new Interval(0, 0, SECOND);
            case "ms", "millisecond", "milliseconds" -> new Interval(0, 0, 1000);
            case "us", "microsecond", "microseconds" -> new Interval(0, 0, 1);
            default -> throw new Undecided();
        };
    }
}
