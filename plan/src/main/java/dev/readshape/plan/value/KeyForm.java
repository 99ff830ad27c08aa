package dev.readshape.plan.value;

import java.util.List;

/** How a cell is written into a {@link Key}. */
public enum KeyForm {
    /** Unchanged, for values whose equality only the database knows. */
    VERBATIM,
    /** Numbers lose their trailing zeros. So they do in the forms below. */
    EXACT,
    ASCII_CASELESS,
    TRIMMED,
    /** Text that spells an integer becomes one, since a URL cannot tell them apart. */
    UNTYPED;

    /** The form in which values of a column are looked up. */
    public static KeyForm of(ColumnType type) {
        if (!type.hasPlainEquality()) {
            return VERBATIM;
        }
        if (type.kind() == ValueKind.PADDED_TEXT || type.collation() == Collation.TRIMMED) {
            return TRIMMED;
        }
        return type.collation() == Collation.ASCII_CASELESS ? ASCII_CASELESS : EXACT;
    }

    /** The values that a part of a key in this form stands for. */
    public List<Value> spellings(Value part) {
        return this == UNTYPED && part.isInteger() ? List.of(part, Value.of(part.plain())) : List.of(part);
    }

    public void write(Value value, Buffer out) {
        write(value.bytes, value.at, out);
    }

    /** The cell may lie in the buffer's own array. */
    public void write(byte[] bytes, int at, Buffer out) {
        int tag = Cells.tag(bytes, at);
        if (this == VERBATIM || Tag.isInteger(tag) || (this == EXACT && Tag.isText(tag))) {
            CellWriter.copy(bytes, at, out);
        } else {
            normal(new Value(bytes, at)).writeTo(out);
        }
    }

    Value normal(Value value) {
        if (value.isExactNumber()) {
            return Value.of(value.asDecimal().stripTrailingZeros());
        }
        if (value.isReal()) {
            double real = value.asDouble();
            return real == Math.rint(real) && real >= -0x1p63 && real < 0x1p63 ? Value.of((long) real) : value;
        }
        if (!value.isText() || this == EXACT || this == VERBATIM) {
            return value;
        }
        if (this == UNTYPED) {
            return ColumnType.BIGINT
                    .parse(value.asText())
                    .filter(number -> number.plain().equals(value.asText()))
                    .orElse(value);
        }
        byte[] text = value.asBytes();
        int length = text.length;
        while (this == TRIMMED && length > 0 && text[length - 1] == ' ') {
            length--;
        }
        for (int i = 0; this == ASCII_CASELESS && i < length; i++) {
            text[i] = text[i] >= 'A' && text[i] <= 'Z' ? (byte) (text[i] + 'a' - 'A') : text[i];
        }
        Buffer out = new Buffer();
        CellWriter.text(text, 0, length, out);
        return new Value(out.array(), 0);
    }
}
