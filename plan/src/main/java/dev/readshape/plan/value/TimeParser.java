package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.DateTimeException;
import java.time.LocalDate;

/** Reads one time in ISO 8601, or as PostgreSQL prints it. Every streamed timestamp passes through here. */
final class TimeParser {
    private final byte[] text;
    private final int to;
    private int at;

    TimeParser(byte[] text, int from, int to) {
        this.text = text;
        this.at = from;
        this.to = to;
    }

    /** The count that a cell with this tag holds. As in PostgreSQL, parts that the type lacks are ignored. */
    long parse(int tag) {
        if (at < to && (text[at] < '0' || text[at] > '9')) {
            int sign = skip('-') ? -1 : 1;
            require(new String(text, at, to - at, US_ASCII).equalsIgnoreCase("infinity"));
            return sign * Times.infinity(tag);
        }
        int year = digits(4, 7);
        require(skip('-'));
        int month = digits(2, 2);
        require(skip('-'));
        int day = digits(2, 2);
        boolean hasTime = at + 1 < to && text[at + 1] != 'B' && (skip('T') || skip(' '));
        long micros = hasTime ? timeOfDay() : 0;
        long offsetMicros = hasTime ? offsetSeconds() * Times.MICROS_PER_SECOND : 0;
        boolean beforeChrist = skip(' ');
        require((!beforeChrist || (skip('B') && skip('C'))) && at == to && year > 0);
        try {
            long days = LocalDate.of(beforeChrist ? 1 - year : year, month, day).toEpochDay() - Times.EPOCH_DAY;
            return tag == Tag.DATE
                    ? Math.toIntExact(days)
                    : Math.addExact(
                            Math.multiplyExact(days, Times.MICROS_PER_DAY),
                            tag == Tag.TIMESTAMP_TZ ? micros - offsetMicros : micros);
        } catch (DateTimeException | ArithmeticException e) {
            throw new IllegalArgumentException("there is no such date", e);
        }
    }

    private long timeOfDay() {
        int hour = digits(2, 2);
        require(skip(':'));
        int minute = digits(2, 2);
        int second = skip(':') ? digits(2, 2) : 0;
        require(hour < 24 && minute < 60 && second < 60);
        long fraction = 0;
        if (skip('.')) {
            int start = at;
            fraction = digits(1, 6);
            for (int width = at - start; width < 6; width++) {
                fraction *= 10;
            }
        }
        return (hour * 3600L + minute * 60L + second) * Times.MICROS_PER_SECOND + fraction;
    }

    private long offsetSeconds() {
        int sign = skip('+') ? 1 : skip('-') ? -1 : 0;
        if (sign == 0) {
            skip('Z');
            return 0;
        }
        long seconds = digits(2, 2) * 3600L;
        if (skip(':') || (at < to && text[at] != ' ')) {
            seconds += digits(2, 2) * 60L;
        }
        return sign * seconds;
    }

    private int digits(int least, int most) {
        int value = 0;
        int start = at;
        for (; at < to && at - start < most && text[at] >= '0' && text[at] <= '9'; at++) {
            value = value * 10 + text[at] - '0';
        }
        require(at - start >= least);
        return value;
    }

    private boolean skip(char expected) {
        boolean found = at < to && text[at] == expected;
        at += found ? 1 : 0;
        return found;
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("write a time such as 2026-03-01 or 2026-03-01T10:00:00Z");
        }
    }
}
