package dev.readshape;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes Java values as the text that a URL would hold. */
final class Spelling {
    private Spelling() {}

    /** A key's parts, given one by one or as a single list. */
    static List<String> key(Object... parts) {
        if (parts.length != 1) {
            return Arrays.stream(parts).map(Spelling::of).toList();
        }
        return parts[0] instanceof List<?> list
                ? list.stream().map(Spelling::of).toList()
                : List.of(of(parts[0]));
    }

    static List<String> parts(Key key) {
        return key.values().stream().map(Value::plain).toList();
    }

    static String of(@Nullable Object value) {
        if (value instanceof String text) {
            return text;
        }
        if (value == null) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT, "null is equal to nothing", "to find NULL, use Query.isNull");
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        }
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        }
        if (value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format((Temporal) value);
        }
        return value.toString();
    }
}
