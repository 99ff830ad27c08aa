package dev.readshape.postgres;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellJson;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Literals;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.postgres.semantics.Types;
import java.sql.SQLException;

/** Turns PostgreSQL's text output into cells that render as {@code to_jsonb} would. */
final class PostgresValues {
    private PostgresValues() {}

    /** Throws {@link IllegalArgumentException} if the text is not of that type. */
    static void write(ColumnType type, byte[] text, int from, int to, Buffer out) {
        switch (type.kind()) {
            case JSON -> CellWriter.json(withoutSpaces(text, from, to), out);
            case ARRAY -> CellWriter.json(array(requireNonNull(type.element()), text, from, to), out);
            default -> Literals.write(type.kind(), text, from, to, out);
        }
    }

    /** The same for a column of a query, which was {@linkplain Dialect#selectable selectable} as that type. */
    static void writeSelected(ColumnType type, byte[] text, int from, int to, Buffer out) throws SQLException {
        if (!type.kind().isInteger() && !type.kind().isTime() && !Utf8.isValid(text, from, to)) {
            throw new SQLException("a value is not valid UTF-8", "22021");
        }
        try {
            write(type.kind() == ValueKind.OPAQUE ? Types.JSONB : type, text, from, to, out);
        } catch (IllegalArgumentException e) {
            throw new SQLException("a column is no longer of type " + type.sql(), "42804", e);
        }
    }

    private static Buffer withoutSpaces(byte[] jsonb, int from, int to) {
        Buffer json = new Buffer(to - from);
        int length = json.extend(to - from);
        byte[] kept = json.array();
        boolean inString = false;
        for (int at = from; at < to; at++) {
            if (jsonb[at] == '\\' && at + 1 < to) {
                kept[length++] = jsonb[at++];
            } else if (jsonb[at] == '"') {
                inString = !inString;
            }
            if (inString || jsonb[at] != ' ') {
                kept[length++] = jsonb[at];
            }
        }
        json.truncate(length);
        return json;
    }

    /** Reads <code>{1,"a b",NULL,{...}}</code>. Bounds in front, as in <code>[0:1]={...}</code>, are not shown. */
    private static Buffer array(ColumnType element, byte[] text, int from, int to) {
        Buffer json = new Buffer();
        Buffer item = new Buffer();
        Buffer cell = new Buffer();
        int at = from;
        while (at < to && text[at] != '{') {
            at++;
        }
        if (at == to || text[to - 1] != '}') {
            throw new IllegalArgumentException("the text is not an array");
        }
        while (at < to) {
            if (isPunctuation(text[at])) {
                json.put(text[at] == '{' ? '[' : text[at] == '}' ? ']' : ',');
                at++;
                continue;
            }
            boolean quoted = text[at] == '"';
            at = readItem(text, at, to - 1, item.clear());
            if (!quoted && item.toString().equals("NULL")) {
                json.put(CellJson.NULL);
            } else {
                write(element, item.array(), 0, item.length(), cell.clear());
                CellJson.write(cell.array(), 0, json);
            }
        }
        return json;
    }

    /** Returns where the item ends. */
    private static int readItem(byte[] text, int from, int to, Buffer item) {
        boolean quoted = text[from] == '"';
        int at = quoted ? from + 1 : from;
        for (; at < to && (quoted ? text[at] != '"' : !isPunctuation(text[at])); at++) {
            item.put(text[at] == '\\' ? text[++at] : text[at]);
        }
        return quoted ? at + 1 : at;
    }

    private static boolean isPunctuation(byte character) {
        return character == '{' || character == '}' || character == ',';
    }
}
