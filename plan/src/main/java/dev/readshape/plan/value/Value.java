package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One cell. It shares the bytes that it was made from, which must not change while it is in use. */
public final class Value {
    public static final Value NULL = new Value(new byte[] {Tag.NULL}, 0);
    public static final Value FALSE = new Value(new byte[] {Tag.FALSE}, 0);
    public static final Value TRUE = new Value(new byte[] {Tag.TRUE}, 0);

    private static final ThreadLocal<Buffer> SCRATCH = ThreadLocal.withInitial(Buffer::new);

    final byte[] bytes;
    final int at;

    public Value(byte[] bytes, int at) {
        this.bytes = bytes;
        this.at = at;
    }

    /** A value with bytes of its own. */
    public static Value copyOf(byte[] bytes, int at) {
        return new Value(Arrays.copyOfRange(bytes, at, Cells.end(bytes, at)), 0);
    }

    public static Value of(long integer) {
        return written(out -> CellWriter.integer(integer, out));
    }

    public static Value of(double real) {
        return written(out -> CellWriter.real(real, out));
    }

    public static Value of(BigDecimal decimal) {
        return written(out -> CellWriter.decimal(decimal, out));
    }

    public static Value of(String text) {
        return written(out -> CellWriter.text(text, out));
    }

    /** The JSON is served as it is given. */
    public static Value ofJson(Buffer json) {
        return written(out -> CellWriter.json(json, out));
    }

    /** A date or a timestamp, in UTC. A date leaves out the time of day. */
    public static Value of(LocalDateTime time, ValueKind kind) {
        Undecided.unless(time.getYear() >= 1 && time.getYear() <= Times.LAST_PLAIN_YEAR);
        long days = time.toLocalDate().toEpochDay() - Times.EPOCH_DAY;
        return ofMicros(days * Times.MICROS_PER_DAY + time.toLocalTime().toNanoOfDay() / 1000, kind);
    }

    /** The same from {@link #asMicros}. Throws {@link Undecided} for a finite time outside the years of four digits. */
    public static Value ofMicros(long micros, ValueKind kind) {
        boolean infinite = Math.abs(micros) == Long.MAX_VALUE;
        Undecided.unless(infinite || Times.isPlain(micros));
        if (kind != ValueKind.DATE) {
            return written(out -> CellWriter.timestamp(kind, micros, out));
        }
        long days =
                infinite ? Long.signum(micros) * Times.infinity(Tag.DATE) : Math.floorDiv(micros, Times.MICROS_PER_DAY);
        return written(out -> CellWriter.fixed(Tag.DATE, days, out));
    }

    static Value written(Consumer<Buffer> writer) {
        Buffer out = SCRATCH.get().clear();
        writer.accept(out);
        return new Value(out.toArray(), 0);
    }

    public boolean isNull() {
        return tag() == Tag.NULL;
    }

    public boolean isTruth() {
        return tag() == Tag.TRUE || tag() == Tag.FALSE;
    }

    /** Whether it is a number without a fraction part that fits a {@code long}. */
    public boolean isInteger() {
        return Tag.isInteger(tag());
    }

    /** Whether it is an integer or a finite decimal. */
    public boolean isExactNumber() {
        return Tag.isExactNumber(tag());
    }

    /** Whether it is a finite double. */
    public boolean isReal() {
        return tag() == Tag.REAL;
    }

    /** Whether it is an infinity or NaN. */
    public boolean isNonFinite() {
        return tag() >= Tag.NEGATIVE_INFINITY && tag() <= Tag.NAN;
    }

    public boolean isText() {
        return Tag.isText(tag());
    }

    public boolean isBytes() {
        return tag() == Tag.BYTES;
    }

    public boolean isTime() {
        return Tag.isTime(tag());
    }

    /** What a value that is not NULL counts as in a condition. Throws {@link Undecided} unless it is a truth or an integer. */
    public boolean isTrue() {
        if (!isTruth() && !isInteger()) {
            throw new Undecided();
        }
        return isTruth() ? tag() == Tag.TRUE : asLong() != 0;
    }

    /** Throws {@link Undecided} unless it is a finite number. */
    public Value requireFinite() {
        if (!isExactNumber() && !isReal()) {
            throw new Undecided();
        }
        return this;
    }

    /** An integer's value. */
    public long asLong() {
        return Cells.number(bytes, at);
    }

    /** The exact value of any finite number. */
    public BigDecimal asDecimal() {
        if (isReal()) {
            return new BigDecimal(asDouble());
        }
        return tag() == Tag.BIG_DECIMAL
                ? new BigDecimal(asText())
                : BigDecimal.valueOf(Cells.number(bytes, at), Cells.scale(bytes, at));
    }

    /** The nearest double to any number. */
    public double asDouble() {
        return switch (tag()) {
            case Tag.REAL -> Double.longBitsToDouble(Cells.number(bytes, at));
            case Tag.NEGATIVE_INFINITY -> Double.NEGATIVE_INFINITY;
            case Tag.INFINITY -> Double.POSITIVE_INFINITY;
            case Tag.NAN -> Double.NaN;
            default -> isInteger() ? (double) asLong() : asDecimal().doubleValue();
        };
    }

    /** The characters of a text. */
    public String asText() {
        return new String(asBytes(), UTF_8);
    }

    /** The content of a blob or a text. */
    public byte[] asBytes() {
        return Arrays.copyOfRange(bytes, Cells.content(bytes, at), Cells.end(bytes, at));
    }

    /** A date or a timestamp as milliseconds since 1970, UTC. */
    public long asEpochMillis() {
        return Math.floorDiv(Times.micros(bytes, at), 1000) + Times.EPOCH_DAY * 86_400_000;
    }

    /** A date or a timestamp as microseconds since 2000, UTC, with the extreme numbers for the infinities. */
    public long asMicros() {
        return Times.micros(bytes, at);
    }

    public boolean isInfiniteTime() {
        return Math.abs(asMicros()) == Long.MAX_VALUE;
    }

    /** Throws {@link Undecided} outside the years of four digits, as {@link #asTime} does. */
    public long asFiniteMicros() {
        Undecided.unless(Times.isPlain(asMicros()));
        return asMicros();
    }

    /** A date or a timestamp, in UTC. */
    public LocalDateTime asTime() {
        long micros = asFiniteMicros();
        return LocalDate.ofEpochDay(Times.EPOCH_DAY + Math.floorDiv(micros, Times.MICROS_PER_DAY))
                .atStartOfDay()
                .plusNanos(Math.floorMod(micros, Times.MICROS_PER_DAY) * 1000);
    }

    public void writeTo(Buffer out) {
        CellWriter.copy(bytes, at, out);
    }

    public void writeJson(Buffer out) {
        CellJson.write(bytes, at, out);
    }

    /** Hands it to an encoder as a column of the current row. */
    public void encode(int column, RowEncoder encoder, Buffer out) {
        encoder.cell(column, bytes, at, out);
    }

    public String json() {
        Buffer out = new Buffer();
        writeJson(out);
        return out.toString();
    }

    /** The value as a URL or an SQL literal has it: its JSON, without the quoting. */
    public String plain() {
        if (isText() || tag() == Tag.JSON) {
            return asText();
        }
        String json = json();
        return json.startsWith("\"") ? json.substring(1, json.length() - 1).replace("\\\\", "\\") : json;
    }

    int tag() {
        return Cells.tag(bytes, at);
    }

    /** Whether the two are {@linkplain Cells#identical identical}. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Value that && Cells.identical(bytes, at, that.bytes, that.at);
    }

    @Override
    public int hashCode() {
        return Key.hash(bytes, at, Cells.end(bytes, at));
    }

    @Override
    public String toString() {
        return json();
    }
}
