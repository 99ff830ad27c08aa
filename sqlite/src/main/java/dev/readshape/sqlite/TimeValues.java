package dev.readshape.sqlite;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads, moves and prints times as SQLite's date functions do: in UTC, to the millisecond. Unusual notations are left undecided. */
final class TimeValues {
    private static final Pattern TIME = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d)(?:(:\\d\\d)(\\.\\d{1,9})?)? ?(Z|[+-](?:0\\d|1[0-4]):\\d\\d)?)?");
    private static final Pattern SHIFT =
            Pattern.compile("([+-]?\\d{1,9}(?:\\.\\d{1,3})?) +(second|minute|hour|day|month|year)s?");
    private static final Pattern WEEKDAY = Pattern.compile("weekday [0-6]");
    private static final Pattern WHOLE_DAYS =
            Pattern.compile("[+-]?\\d+ +(day|month|year)s?|start of (day|month|year)|" + WEEKDAY.pattern());
    private static final Pattern DATE_FORMAT = Pattern.compile("(?:[^%]|%[deFGjmuUVwWY%])*+");
    private static final long MILLIS_PER_DAY = 86_400_000;
    private static final long JULIAN_MILLIS_OF_1970 = 210_866_760_000_000L;
    private static final double JULIAN_DAY_OF_10000 = 5_373_484.5;

    private TimeValues() {}

    /** Whether a modifier gives one date for all times of a day. */
    static boolean movesWholeDays(String modifier) {
        return WHOLE_DAYS.matcher(modifier.toLowerCase(Locale.ROOT)).matches();
    }

    /** Whether a format of {@code strftime} shows nothing of the time of day. */
    static boolean showsDateAlone(String format) {
        return DATE_FORMAT.matcher(format).matches();
    }

    /** The time after its modifiers; empty where SQLite gives NULL. Unless {@code precise}, only its seconds are exact. */
    static Optional<LocalDateTime> read(Value time, List<String> modifiers, boolean precise) {
        Value number = SqliteValues.spelled(time);
        String first = modifiers.isEmpty() ? "" : modifiers.get(0).toLowerCase(Locale.ROOT);
        boolean namesUnit = first.equals("unixepoch") || first.equals("auto");
        Optional<LocalDateTime> start;
        if (SqliteValues.isNumber(number)) {
            double real = number.asDouble();
            boolean julian = real >= 0 && real < JULIAN_DAY_OF_10000 && !first.equals("unixepoch");
            Undecided.unless(julian || namesUnit || modifiers.isEmpty());
            start = julian
                    ? Optional.of(ofJulianMillis(real * MILLIS_PER_DAY))
                    : namesUnit ? Optional.of(ofJulianMillis(real * 1000 + JULIAN_MILLIS_OF_1970)) : Optional.empty();
        } else {
            start = parse(TextFunctions.text(time), precise).filter(parsed -> !first.equals("unixepoch"));
        }
        for (String modifier : modifiers.subList(namesUnit ? 1 : 0, modifiers.size())) {
            start = start.map(earlier -> checked(modify(earlier, modifier.toLowerCase(Locale.ROOT))));
        }
        return start;
    }

    static double julianDay(LocalDateTime time) {
        return (time.toInstant(ZoneOffset.UTC).toEpochMilli() + JULIAN_MILLIS_OF_1970) / (double) MILLIS_PER_DAY;
    }

    /** As {@code strftime} prints it. */
    static String format(String format, LocalDateTime time) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < format.length(); i++) {
            if (format.charAt(i) == '%') {
                Undecided.unless(++i < format.length());
                text.append(field(format.charAt(i), time));
            } else {
                text.append(format.charAt(i));
            }
        }
        return text.toString();
    }

    private static String field(char letter, LocalDateTime time) {
        int weekday = time.getDayOfWeek().getValue();
        return switch (letter) {
            case 'Y' -> digits(time.getYear(), 4);
            case 'm' -> digits(time.getMonthValue(), 2);
            case 'd' -> digits(time.getDayOfMonth(), 2);
            case 'e' -> (time.getDayOfMonth() < 10 ? " " : "") + time.getDayOfMonth();
            case 'H' -> digits(time.getHour(), 2);
            case 'I' -> digits((time.getHour() + 11) % 12 + 1, 2);
            case 'p' -> time.getHour() < 12 ? "AM" : "PM";
            case 'M' -> digits(time.getMinute(), 2);
            case 'S' -> digits(time.getSecond(), 2);
            case 'f' -> digits(time.getSecond(), 2) + "." + digits(time.getNano() / 1_000_000, 3);
            case 'F' -> format("%Y-%m-%d", time);
            case 'R' -> format("%H:%M", time);
            case 'T' -> format("%H:%M:%S", time);
            case 's' -> Long.toString(time.toEpochSecond(ZoneOffset.UTC));
            case 'j' -> digits(time.getDayOfYear(), 3);
            case 'u' -> digits(weekday, 1);
            case 'w' -> digits(weekday % 7, 1);
            case 'U' -> digits((time.getDayOfYear() + 6 - weekday % 7) / 7, 2);
            case 'W' -> digits((time.getDayOfYear() + 7 - weekday) / 7, 2);
            case 'V' -> digits(time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR), 2);
            case 'G' -> digits(time.get(IsoFields.WEEK_BASED_YEAR), 4);
            case '%' -> "%";
            default -> throw new Undecided();
        };
    }

    private static String digits(int number, int width) {
        String digits = Integer.toString(number);
        return "0".repeat(width - digits.length()) + digits;
    }

    private static Optional<LocalDateTime> parse(String text, boolean precise) {
        Matcher parts = TIME.matcher(text);
        if (!parts.matches()) {
            // Every other notation that SQLite reads has a digit, or is a word for the present.
            Undecided.unless(!text.toLowerCase(Locale.ROOT).matches("(?s).*\\d.*|now|subsec.*"));
            return Optional.empty();
        }
        try {
            BigDecimal millis = new BigDecimal(requireNonNullElse(parts.group(4), "0")).movePointRight(3);
            BigDecimal rounded = millis.setScale(0, RoundingMode.HALF_UP);
            Undecided.unless(!precise || rounded.compareTo(millis.setScale(0, RoundingMode.HALF_DOWN)) == 0);
            LocalTime time = LocalTime.parse(
                    requireNonNullElse(parts.group(2), "00:00") + requireNonNullElse(parts.group(3), ""));
            return Optional.of(checked(LocalDate.parse(parts.group(1))
                    .atTime(time)
                    .plus(Math.min(999, rounded.longValue()), ChronoUnit.MILLIS)
                    .minusSeconds(ZoneOffset.of(requireNonNullElse(parts.group(5), "Z"))
                            .getTotalSeconds())));
        } catch (DateTimeException e) {
            throw new Undecided();
        }
    }

    /** Near a tie, the result depends on whether the processor rounds the product first. */
    private static LocalDateTime ofJulianMillis(double millis) {
        Undecided.unless(Math.abs(millis) < 1e15 && Math.abs(millis - Math.rint(millis)) < 0.4);
        return checked(LocalDateTime.ofInstant(
                Instant.ofEpochMilli(Math.round(millis) - JULIAN_MILLIS_OF_1970), ZoneOffset.UTC));
    }

    private static LocalDateTime modify(LocalDateTime time, String modifier) {
        if (WEEKDAY.matcher(modifier).matches()) {
            return time.with(
                    TemporalAdjusters.nextOrSame(DayOfWeek.SUNDAY.plus(modifier.charAt(modifier.length() - 1) - '0')));
        }
        return switch (modifier) {
            case "start of day" -> time.truncatedTo(ChronoUnit.DAYS);
            case "start of month" -> time.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1);
            case "start of year" -> time.truncatedTo(ChronoUnit.DAYS).withDayOfYear(1);
            default -> shift(time, modifier);
        };
    }

    /** By whole seconds only. Days that a shorter month lacks run over into the next. */
    private static LocalDateTime shift(LocalDateTime time, String modifier) {
        Matcher shift = SHIFT.matcher(modifier);
        Undecided.unless(shift.matches());
        BigDecimal amount = new BigDecimal(shift.group(1));
        ChronoUnit unit = ChronoUnit.valueOf(shift.group(2).toUpperCase(Locale.ROOT) + "S");
        try {
            return unit == ChronoUnit.MONTHS || unit == ChronoUnit.YEARS
                    ? time.withDayOfMonth(1).plus(amount.longValueExact(), unit).plusDays(time.getDayOfMonth() - 1L)
                    : time.plusSeconds(amount.multiply(
                                    BigDecimal.valueOf(unit.getDuration().toSeconds()))
                            .longValueExact());
        } catch (ArithmeticException | DateTimeException e) {
            throw new Undecided();
        }
    }

    private static LocalDateTime checked(LocalDateTime time) {
        Undecided.unless(time.getYear() > 1000 && time.getYear() < 9999);
        return time;
    }
}
