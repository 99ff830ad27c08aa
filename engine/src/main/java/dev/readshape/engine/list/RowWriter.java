package dev.readshape.engine.list;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.query.Query;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.CellJson;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/** Writes the punctuation and the names around an answer's values. */
final class RowWriter {
    private final byte[][] prefixes;

    RowWriter(List<Query.Output> outputs) {
        prefixes = new byte[outputs.size()][];
        Arrays.setAll(
                prefixes,
                i -> ((i == 0 ? "{" : ",") + CellJson.quote(outputs.get(i).name()) + ":").getBytes(UTF_8));
    }

    /** The consumer appends the value of the output with that index. */
    void write(boolean first, IntConsumer values, Buffer out) {
        out.put(first ? '[' : ',');
        for (int i = 0; i < prefixes.length; i++) {
            out.put(prefixes[i]);
            values.accept(i);
        }
        out.put('}');
    }

    static void end(boolean empty, Buffer out) {
        (empty ? out.put('[') : out).put(']');
    }
}
