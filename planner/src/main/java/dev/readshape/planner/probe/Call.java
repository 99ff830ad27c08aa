package dev.readshape.planner.probe;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement, with a value for each {@code ?}. */
public record Call(String sql, List<? extends @Nullable Object> arguments) {
    public static Call of(String sql, Object... arguments) {
        return new Call(sql, List.of(arguments));
    }

    Call after(String prefix) {
        return new Call(prefix + sql, arguments);
    }
}
