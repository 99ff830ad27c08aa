package dev.readshape.postgres.semantics;

import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.Value;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A pattern of {@code to_char} for a timestamp. Names of months and days are in English, whatever the locale. */
final class TimeFormat {
    /** A longer keyword comes before any that it starts with. No letter passes as plain text outside quotes. */
    private static final Pattern PART =
            Pattern.compile("\\G(?:\"(?<quoted>[^\"\\\\]*+)\"|(?<plain>[^A-Za-z\"\\\\]++)|(?<tight>FM)?(?<keyword>"
                    + "YYYY|yyyy|YY|yy|IYYY|IW|MM|mm|DDD|DD|dd(?!d)|HH24|hh24|HH12|hh12|HH|MI|mi|SS(?!S)|ss(?!s)|MS|US|Q"
                    + "|MONTH|Month|MON|Mon|DAY|Day|DY|Dy|AM|PM|am|pm))");

    private static final int NAME_WIDTH = 9;

    private final List<Function<LocalDateTime, String>> parts = new ArrayList<>();

    TimeFormat(String pattern) {
        int end = 0;
        for (Matcher part = PART.matcher(pattern); part.find(); end = part.end()) {
            String text = part.group("quoted") != null ? part.group("quoted") : part.group("plain");
            parts.add(text != null ? time -> text : keyword(part.group("keyword"), part.group("tight") == null));
        }
        Unsupported.unless(end > 0 && end == pattern.length(), "to_char() with the pattern " + pattern);
    }

    Value apply(Value value) {
        LocalDateTime time = value.asTime();
        return TextFunctions.join(parts.stream().map(part -> part.apply(time)));
    }

    private static Function<LocalDateTime, String> keyword(String keyword, boolean padded) {
        return switch (keyword.toUpperCase(Locale.ROOT)) {
            case "YYYY" -> number(ChronoField.YEAR, padded ? 4 : 0);
            case "YY" -> time -> digits(time.getYear() % 100, padded ? 2 : 0);
            case "IYYY" -> number(IsoFields.WEEK_BASED_YEAR, padded ? 4 : 0);
            case "IW" -> number(IsoFields.WEEK_OF_WEEK_BASED_YEAR, padded ? 2 : 0);
            case "Q" -> number(IsoFields.QUARTER_OF_YEAR, 0);
            case "MM" -> number(ChronoField.MONTH_OF_YEAR, padded ? 2 : 0);
            case "DDD" -> number(ChronoField.DAY_OF_YEAR, padded ? 3 : 0);
            case "DD" -> number(ChronoField.DAY_OF_MONTH, padded ? 2 : 0);
            case "HH24" -> number(ChronoField.HOUR_OF_DAY, padded ? 2 : 0);
            case "HH12", "HH" -> number(ChronoField.CLOCK_HOUR_OF_AMPM, padded ? 2 : 0);
            case "MI" -> number(ChronoField.MINUTE_OF_HOUR, padded ? 2 : 0);
            case "SS" -> number(ChronoField.SECOND_OF_MINUTE, padded ? 2 : 0);
            case "MS" -> number(ChronoField.MILLI_OF_SECOND, 3);
            case "US" -> number(ChronoField.MICRO_OF_SECOND, 6);
            case "MONTH", "MON" -> time -> name(time.getMonth().name(), keyword, keyword.length() == 3, padded);
            case "DAY", "DY" -> time -> name(time.getDayOfWeek().name(), keyword, keyword.length() == 2, padded);
            default ->
                time -> (time.getHour() < 12 ? "amAM" : "pmPM")
                        .substring(Character.isLowerCase(keyword.charAt(0)) ? 0 : 2)
                        .substring(0, 2);
        };
    }

    private static Function<LocalDateTime, String> number(TemporalField field, int width) {
        return time -> digits(time.get(field), width);
    }

    private static String digits(int number, int width) {
        String digits = Integer.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    /** The name takes its case from the keyword. */
    private static String name(String capitals, String keyword, boolean abbreviated, boolean padded) {
        String name = Character.isUpperCase(keyword.charAt(1))
                ? capitals
                : capitals.charAt(0) + capitals.substring(1).toLowerCase(Locale.ROOT);
        return abbreviated ? name.substring(0, 3) : name + " ".repeat(padded ? NAME_WIDTH - name.length() : 0);
    }
}
