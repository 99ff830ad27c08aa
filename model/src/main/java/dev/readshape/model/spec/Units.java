package dev.readshape.model.spec;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Durations, rates, sizes and counts as models and flags write them. A failure's message is a hint. */
public final class Units {
    private static final Pattern QUANTITY = Pattern.compile("(\\d[\\d_]{0,24}(?:\\.\\d{1,12})?)\\s*(/?\\s*[a-zA-Z]*)");
    private static final long DAY_MILLIS = 86_400_000;
    private static final Map<String, Long> MILLIS = Map.of(
            "ms",
            1L,
            "s",
            1000L,
            "m",
            60_000L,
            "h",
            3_600_000L,
            "d",
            DAY_MILLIS,
            "w",
            7 * DAY_MILLIS,
            "y",
            365 * DAY_MILLIS);
    private static final Map<String, Long> BYTES = Map.of(
            "",
            1L,
            "b",
            1L,
            "kb",
            1000L,
            "mb",
            1_000_000L,
            "gb",
            1_000_000_000L,
            "tb",
            1_000_000_000_000L,
            "kib",
            1L << 10,
            "mib",
            1L << 20,
            "gib",
            1L << 30,
            "tib",
            1L << 40);

    /** From this share of the next unit on, a size would be shown as 1000.0. */
    private static final double ROUNDS_UP = 0.99995;

    private Units() {}

    public static Duration duration(String text) {
        String hint = "write a positive duration, such as 500ms, 5s, 10m, 4h, 30d or 1y";
        Duration duration = Duration.ofMillis(scaled(text, MILLIS::get, hint));
        if (duration.toDays() > 1000 * 365) {
            throw new IllegalArgumentException("write a duration of at most 1000y");
        }
        return duration;
    }

    public static long bytes(String text) {
        return scaled(
                text, unit -> BYTES.get(unit.toLowerCase(Locale.ROOT)), "write a positive size, such as 512MB or 4GiB");
    }

    public static int count(String text) {
        String hint = "write a whole number from 1 to " + Integer.MAX_VALUE;
        long count = scaled(text, unit -> unit.isEmpty() && !text.contains(".") ? 1L : null, hint);
        if (count > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(hint);
        }
        return (int) count;
    }

    public static double perSecond(String text) {
        Matcher rate = QUANTITY.matcher(text.strip());
        Long millis = rate.matches() && rate.group(2).startsWith("/")
                ? MILLIS.get(rate.group(2).substring(1).strip())
                : null;
        if (millis == null) {
            throw new IllegalArgumentException("write a rate, such as 42/s, 400000/d or 2/y");
        }
        return number(rate).doubleValue() * 1000 / millis;
    }

    /** A size in the largest decimal unit that suits it, for people to read. */
    public static String formatBytes(double bytes) {
        List<String> units = List.of("B", "KB", "MB", "GB", "TB", "PB");
        int unit = bytes < 1
                ? 0
                : Math.min(units.size() - 1, (int) Math.log10(bytes >= 1000 ? bytes / ROUNDS_UP : bytes) / 3);
        return String.format(
                Locale.ROOT, unit == 0 ? "%.0f %s" : "%.1f %s", bytes / Math.pow(1000, unit), units.get(unit));
    }

    private static long scaled(String text, Function<String, @Nullable Long> factors, String hint) {
        Matcher quantity = QUANTITY.matcher(text.strip());
        Long factor = quantity.matches() ? factors.apply(quantity.group(2)) : null;
        if (factor != null) {
            BigInteger value =
                    number(quantity).multiply(BigDecimal.valueOf(factor)).toBigInteger();
            if (value.signum() > 0 && value.bitLength() < Long.SIZE) {
                return value.longValue();
            }
        }
        throw new IllegalArgumentException(hint);
    }

    private static BigDecimal number(Matcher quantity) {
        return new BigDecimal(quantity.group(1).replace("_", ""));
    }
}
