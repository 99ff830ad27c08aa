package dev.readshape.engine.query;

import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.RowEncoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One way to write a query's answers.
 *
 * @param mark tells the answers that are kept in this form from the others
 * @param encoder null where only the source can write them
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record AnswerForm(byte[] mark, @Nullable RowEncoder encoder) {
    Key keyOf(Key call) {
        if (mark.length == 0) {
            return call;
        }
        byte[] key = Arrays.copyOf(call.bytes(), call.bytes().length + mark.length);
        System.arraycopy(mark, 0, key, call.bytes().length, mark.length);
        return new Key(key);
    }
}
