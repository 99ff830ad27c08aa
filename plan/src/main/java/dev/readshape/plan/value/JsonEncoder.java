package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;

/** Rows as JSON. The names and the punctuation are rendered once, beforehand. */
public final class JsonEncoder implements RowEncoder {
    private final byte[][] prefixes;
    private final boolean many;
    private final boolean bare;

    /**
     * Takes the columns' names.
     *
     * @param many whether the rows make an array; otherwise there is one row, or {@code null}
     * @param bare whether a row is its only value, without an object around it
     */
    public JsonEncoder(List<String> names, boolean many, boolean bare) {
        this.many = many;
        this.bare = bare;
        prefixes = new byte[names.size()][];
        Arrays.setAll(
                prefixes, i -> (bare ? "" : (i == 0 ? "{" : ",") + CellJson.quote(names.get(i)) + ":").getBytes(UTF_8));
    }

    /** Appends a row that has been begun, up to a column. */
    public void write(Row row, int columns, Buffer out) {
        for (int column = 0; column < columns; column++) {
            row.get(column).encode(column, this, out);
        }
        endRow(out);
    }

    @Override
    public void beginRow(boolean first, Buffer out) {
        if (many) {
            out.put(first ? '[' : ',');
        }
    }

    @Override
    public void cell(int column, byte[] cells, int at, Buffer out) {
        CellJson.write(cells, at, out.put(prefixes[column]));
    }

    @Override
    public void scalar(int column, byte form, long payload, Buffer out) {
        Scalars.writeJson(form, payload, out.put(prefixes[column]));
    }

    @Override
    public int beginJson(int column, Buffer out) {
        return out.put(prefixes[column]).length();
    }

    @Override
    public void endRow(Buffer out) {
        if (!bare) {
            out.put('}');
        }
    }

    @Override
    public void end(boolean empty, Buffer out) {
        if (many) {
            (empty ? out.put('[') : out).put(']');
        } else if (empty) {
            out.put(CellJson.NULL);
        }
    }
}
