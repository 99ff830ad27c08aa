package dev.readshape.plan.value;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Compares cells of one type as the database does, or throws {@link Undecided}. */
public final class CellOrder {
    private final ColumnType type;
    private final boolean decidable;
    private final KeyForm textForm;
    private final @Nullable CellOrder elements;
    private final Map<Value, Integer> labelRanks = new HashMap<>();

    public CellOrder(ColumnType type) {
        this(type, null);
    }

    private CellOrder(ColumnType type, @Nullable CellOrder elements) {
        this.type = type;
        this.elements = elements;
        decidable = type.hasPlainOrder();
        textForm = KeyForm.of(type);
        type.labels().forEach(label -> labelRanks.put(Value.of(label), labelRanks.size()));
    }

    public ColumnType type() {
        return type;
    }

    /** The order of arrays that memory has built. A stored one may have other bounds, which count and are not held. */
    public static CellOrder ofBuilt(ColumnType type) {
        return new CellOrder(type, type.element() == null ? null : new CellOrder(type.element()));
    }

    /** An order for finding equal values, which memory knows even where only the database can sort them. */
    public static CellOrder forEquality(ColumnType type) {
        return new CellOrder(type.collation() == Collation.LINGUISTIC ? type.with(Collation.BINARY, "") : type);
    }

    /** Neither may be NULL. */
    public int compare(Value a, Value b) {
        return compare(a.bytes, a.at, b.bytes, b.at);
    }

    /** Neither may be NULL. */
    public int compare(byte[] a, int aAt, byte[] b, int bAt) {
        if (Tag.isInteger(Cells.tag(a, aAt)) && Tag.isInteger(Cells.tag(b, bAt))) {
            return Long.compare(Cells.number(a, aAt), Cells.number(b, bAt));
        }
        if (decidable && Tag.isTime(Cells.tag(a, aAt)) && Tag.isTime(Cells.tag(b, bAt))) {
            return Long.compare(Times.micros(a, aAt), Times.micros(b, bAt));
        }
        if (Cells.identical(a, aAt, b, bAt)) {
            return 0;
        }
        if (elements != null) {
            return compareArrays(new Value(a, aAt), new Value(b, bAt), elements);
        }
        if (!decidable) {
            throw new Undecided();
        }
        return compareUnlike(new Value(a, aAt), new Value(b, bAt));
    }

    /** Equality can be known even where the order is not. Neither may be NULL. */
    public boolean equal(Value a, Value b) {
        if (decidable || textForm == KeyForm.VERBATIM) {
            return compare(a, b) == 0;
        }
        return textForm.normal(a).equals(textForm.normal(b));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CellOrder that && type.equals(that.type);
    }

    @Override
    public int hashCode() {
        return type.hashCode();
    }

    private static int compareArrays(Value first, Value second, CellOrder order) {
        return Arrays.compare(
                JsonValues.elements(first, order.type).toArray(Value[]::new),
                JsonValues.elements(second, order.type).toArray(Value[]::new),
                (a, b) -> a.isNull() || b.isNull() ? Boolean.compare(a.isNull(), b.isNull()) : order.compare(a, b));
    }

    private int compareUnlike(Value a, Value b) {
        int byClass = Integer.compare(classOf(a), classOf(b));
        if (byClass != 0) {
            return byClass;
        }
        if (a.isReal() && b.isReal()) {
            return Double.compare(a.asDouble() + 0.0, b.asDouble() + 0.0);
        }
        if (Tag.isSmallDecimal(a.tag())
                && Tag.isSmallDecimal(b.tag())
                && Cells.scale(a.bytes, a.at) == Cells.scale(b.bytes, b.at)) {
            return Long.compare(Cells.number(a.bytes, a.at), Cells.number(b.bytes, b.at));
        }
        if (a.isExactNumber() || a.isReal()) {
            return a.asDecimal().compareTo(b.asDecimal());
        }

        if (!labelRanks.isEmpty()) {
            return Integer.compare(rank(a), rank(b));
        }
        return compareContent(textForm.normal(a), textForm.normal(b));
    }

    /** Infinities and NaN around the numbers, and then SQLite's rule: numbers, text, blobs. */
    private static int classOf(Value value) {
        return switch (value.tag()) {
            case Tag.NEGATIVE_INFINITY, Tag.FALSE -> 0;
            case Tag.INFINITY, Tag.TRUE -> 2;
            case Tag.NAN -> 3;
            case Tag.BYTES -> 5;
            default -> value.isText() ? 4 : 1;
        };
    }

    private int rank(Value label) {
        Integer rank = labelRanks.get(label);
        if (rank == null) {
            throw new Undecided(); // The label was added after the catalog was read.
        }
        return rank;
    }

    private static int compareContent(Value a, Value b) {
        return Arrays.compareUnsigned(
                a.bytes,
                Cells.content(a.bytes, a.at),
                Cells.end(a.bytes, a.at),
                b.bytes,
                Cells.content(b.bytes, b.at),
                Cells.end(b.bytes, b.at));
    }
}
