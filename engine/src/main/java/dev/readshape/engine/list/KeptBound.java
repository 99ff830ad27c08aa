package dev.readshape.engine.list;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.query.Columns;
import dev.readshape.engine.query.Condition;
import dev.readshape.engine.value.Retention;
import dev.readshape.engine.value.Value;
import dev.readshape.model.Field;
import dev.readshape.model.catalog.Column;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a condition lets through only rows that {@code keep} covers.
 *
 * @param table the partition, once it is at hand; until then the answer is provisional
 */
record KeptBound(
        Retention retention, Columns columns, @Nullable ListTable table) implements Predicate<Condition> {
    /** SQLite compares times as text, so one with another offset or separator can pass for this much later. */
    private static final Duration TEXT_TIME_MARGIN = Duration.ofHours(38);

    @Override
    public boolean test(Condition condition) {
        int index = condition.column().index();
        Column time = requireNonNull(columns.shape().keep()).column();
        if (!(columns.all().get(index) instanceof Field.Stored stored
                && stored.column().equals(time))) {
            return false;
        }
        boolean recent = condition.operands().stream().allMatch(bound -> isRecent(bound, index));
        return switch (condition.operator()) {
            case IN, GT, GTE, IS_NULL -> recent && !condition.negated();
            case LT, LTE -> recent && condition.negated();
            default -> false;
        };
    }

    /** A bound in seconds is below every time in milliseconds or text, however old. */
    private boolean isRecent(Value bound, int index) {
        return retention.coversBy(bound, bound.isText() ? TEXT_TIME_MARGIN : Duration.ZERO)
                && (table == null
                        || Retention.notation(bound) >= Retention.notation(anyTime(table.columns.get(index))));
    }

    private static Value anyTime(PackedColumn times) {
        return IntStream.range(0, times.forms.length)
                .filter(row -> !times.isNull(row))
                .mapToObj(times::get)
                .findFirst()
                .orElse(Value.NULL);
    }
}
