package dev.readshape.engine.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.CellJson;
import dev.readshape.engine.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Named fields as a JSON object. The names and the punctuation are rendered once, beforehand. */
final class ObjectPart implements Part {
    private final byte[][] prefixes;
    private final Part[] parts;

    ObjectPart(Map<String, Part> fields) {
        List<String> names = List.copyOf(fields.keySet());
        prefixes = new byte[names.size()][];
        Arrays.setAll(prefixes, i -> ((i == 0 ? "{" : ",") + CellJson.quote(names.get(i)) + ":").getBytes(UTF_8));
        parts = fields.values().toArray(Part[]::new);
    }

    @Override
    public void write(Cursor cursor, int row, Buffer out) {
        for (int i = 0; i < parts.length; i++) {
            parts[i].write(cursor, row, out.put(prefixes[i]));
        }
        out.put('}');
    }

    @Override
    public Value value(Cursor cursor, int row) {
        throw new IllegalStateException("an object is not a plain value");
    }
}
