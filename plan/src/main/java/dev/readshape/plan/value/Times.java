package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** Dates and timestamps over PostgreSQL's whole range, with its infinities as the extreme counts. */
final class Times {
    /** 2000-01-01, from which PostgreSQL's last timestamp still fits a {@code long} of microseconds. */
    static final long EPOCH_DAY = 10_957;

    static final int LAST_PLAIN_YEAR = 9999;
    static final long MICROS_PER_SECOND = 1_000_000;
    static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    private static final long PLAIN_FROM = startOfYear(1);
    private static final long PLAIN_UNTIL = startOfYear(LAST_PLAIN_YEAR + 1);
    private static final byte[] UTC = "+00:00".getBytes(US_ASCII);

    private Times() {}

    /** Whether a time lies in the years from 1 to {@link #LAST_PLAIN_YEAR}. */
    static boolean isPlain(long micros) {
        return micros >= PLAIN_FROM && micros < PLAIN_UNTIL;
    }

    private static long startOfYear(int year) {
        return (LocalDate.of(year, 1, 1).toEpochDay() - EPOCH_DAY) * MICROS_PER_DAY;
    }

    static long infinity(int tag) {
        return tag == Tag.DATE ? Integer.MAX_VALUE : Long.MAX_VALUE;
    }

    /** A date counts as its midnight. */
    static long micros(byte[] bytes, int at) {
        long count = Cells.number(bytes, at);
        if (Cells.tag(bytes, at) != Tag.DATE) {
            return count;
        }
        if (Math.abs(count) == infinity(Tag.DATE)) {
            return Long.signum(count) * Long.MAX_VALUE;
        }
        if (count > Long.MAX_VALUE / MICROS_PER_DAY) {
            return Long.MAX_VALUE - (Integer.MAX_VALUE - count); // Past every timestamp, and still in order.
        }
        return count * MICROS_PER_DAY;
    }

    static void writeJson(int tag, long count, Buffer out) {
        if (Math.abs(count) == infinity(tag)) {
            out.put(count < 0 ? "\"-infinity\"" : "\"infinity\"");
            return;
        }
        long days = tag == Tag.DATE ? count : Math.floorDiv(count, MICROS_PER_DAY);
        RecentDay day = RecentDay.of(days);
        out.put(day.json);
        if (tag != Tag.DATE) {
            writeTimeOfDay(count - days * MICROS_PER_DAY, out);
        }
        if (tag == Tag.TIMESTAMP_TZ) {
            out.put(UTC);
        }
        (day.beforeChrist ? out.put(" BC") : out).put('"');
    }

    private static void writeTimeOfDay(long micros, Buffer out) {
        int seconds = (int) (micros / MICROS_PER_SECOND);
        int at = out.extend(9);
        pair('T', seconds / 3600, out.array(), at);
        pair(':', seconds / 60 % 60, out.array(), at + 3);
        pair(':', seconds % 60, out.array(), at + 6);
        long fraction = micros % MICROS_PER_SECOND;
        if (fraction != 0) {
            int width = 6;
            for (; fraction % 10 == 0; width--) {
                fraction /= 10;
            }
            out.put('.').putDigits(fraction, width);
        }
    }

    private static void pair(char separator, int twoDigits, byte[] json, int at) {
        json[at] = (byte) separator;
        json[at + 1] = (byte) ('0' + twoDigits / 10);
        json[at + 2] = (byte) ('0' + twoDigits % 10);
    }

    /** A date's JSON up to its day. Most data spans few days, so they are remembered; threads may race to do so. */
    private static final class RecentDay {
        private static final @Nullable RecentDay[] RECENT = new RecentDay[1024];

        final long days;
        final byte[] json;
        final boolean beforeChrist;

        private RecentDay(long days) {
            LocalDate date = LocalDate.ofEpochDay(EPOCH_DAY + days);
            this.days = days;
            beforeChrist = date.getYear() <= 0;
            json = new Buffer()
                    .put('"')
                    .putDigits(beforeChrist ? 1 - date.getYear() : date.getYear(), 4)
                    .put('-')
                    .putDigits(date.getMonthValue(), 2)
                    .put('-')
                    .putDigits(date.getDayOfMonth(), 2)
                    .toArray();
        }

        static RecentDay of(long days) {
            int slot = (int) days & (RECENT.length - 1);
            RecentDay day = RECENT[slot];
            if (day == null || day.days != days) {
                day = new RecentDay(days);
                RECENT[slot] = day;
            }
            return day;
        }
    }
}
