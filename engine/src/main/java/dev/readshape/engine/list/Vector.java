package dev.readshape.engine.list;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Value;
import java.util.List;

/** Numbered values: a column of a table, or of a query's groups. */
interface Vector {
    boolean isNull(int index);

    /** Neither may be NULL. */
    int compare(int a, int b);

    void encode(int index, int output, RowEncoder encoder, Buffer out);

    /** The heap that it takes beside its table's. */
    default long ownBytes() {
        return 0;
    }

    /** Some of a column's rows. A negative row is NULL. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Picked(Vector column, int[] rows) implements Vector {
        @Override
        public boolean isNull(int index) {
            return rows[index] < 0 || column.isNull(rows[index]);
        }

        @Override
        public int compare(int a, int b) {
            return column.compare(rows[a], rows[b]);
        }

        @Override
        public void encode(int index, int output, RowEncoder encoder, Buffer out) {
            if (rows[index] < 0) {
                Value.NULL.encode(output, encoder, out);
            } else {
                column.encode(rows[index], output, encoder, out);
            }
        }

        @Override
        public long ownBytes() {
            return (long) rows.length * Integer.BYTES;
        }
    }

    /** Counts, sums and averages. */
    record Numbers(List<Value> values) implements Vector {
        private static final int VALUE_BYTES = 64;
        private static final CellOrder ORDER = new CellOrder(ColumnType.NUMERIC);

        @Override
        public boolean isNull(int index) {
            return values.get(index).isNull();
        }

        @Override
        public int compare(int a, int b) {
            return ORDER.compare(values.get(a), values.get(b));
        }

        @Override
        public void encode(int index, int output, RowEncoder encoder, Buffer out) {
            values.get(index).encode(output, encoder, out);
        }

        @Override
        public long ownBytes() {
            return (long) values.size() * VALUE_BYTES;
        }
    }
}
