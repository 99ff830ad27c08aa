package dev.readshape.engine.value;

import java.time.LocalDate;

/** Dates and timestamps over PostgreSQL's whole range, with its infinities as the extreme counts. */
final class Times {
    /** 2000-01-01, from which PostgreSQL's last timestamp still fits a {@code long} of microseconds. */
    static final long EPOCH_DAY = 10_957;

    static final long MICROS_PER_SECOND = 1_000_000;
    static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    private Times() {}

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
        LocalDate date =
                LocalDate.ofEpochDay(EPOCH_DAY + (tag == Tag.DATE ? count : Math.floorDiv(count, MICROS_PER_DAY)));
        int year = date.getYear();
        out.put('"').putDigits(year > 0 ? year : 1 - year, 4);
        pair('-', date.getMonthValue(), out);
        pair('-', date.getDayOfMonth(), out);
        if (tag != Tag.DATE) {
            writeTimeOfDay(Math.floorMod(count, MICROS_PER_DAY), out);
        }
        if (tag == Tag.TIMESTAMP_TZ) {
            pair('+', 0, out);
            pair(':', 0, out);
        }
        (year > 0 ? out : out.put(" BC")).put('"');
    }

    private static void writeTimeOfDay(long micros, Buffer out) {
        int seconds = (int) (micros / MICROS_PER_SECOND);
        pair('T', seconds / 3600, out);
        pair(':', seconds / 60 % 60, out);
        pair(':', seconds % 60, out);
        long fraction = micros % MICROS_PER_SECOND;
        if (fraction != 0) {
            int width = 6;
            for (; fraction % 10 == 0; width--) {
                fraction /= 10;
            }
            out.put('.').putDigits(fraction, width);
        }
    }

    private static void pair(char separator, int twoDigits, Buffer out) {
        int at = out.extend(3);
        byte[] json = out.array();
        json[at] = (byte) separator;
        json[at + 1] = (byte) ('0' + twoDigits / 10);
        json[at + 2] = (byte) ('0' + twoDigits % 10);
    }
}
