package dev.readshape.engine.list;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Scalars;
import dev.readshape.plan.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One column of a table: a {@linkplain Scalars form} and a payload for each row. It never changes once built. */
final class PackedColumn implements Vector {
    /** Two texts had to be ordered, and the database has not been asked about them. */
    static final class Unranked extends RuntimeException {
        final PackedColumn column;

        Unranked(PackedColumn column) {
            super(null, null, false, false);
            this.column = column;
        }
    }

    final int rows;

    /** False only where no row is NULL. */
    final boolean hasNulls;

    /** Like the payloads, they may run on past the rows. */
    final byte[] forms;
    /** For {@link Scalars#OTHER}, the number of an entry. */
    final long[] payloads;

    final ColumnDictionary.Entries entries;
    final ColumnDictionary dictionary;
    private final CellOrder order;

    private PackedColumn(Builder builder) {
        rows = builder.size;
        hasNulls = builder.hasNulls;
        forms = builder.forms;
        payloads = builder.payloads;
        dictionary = builder.dictionary;
        entries = dictionary.entries();
        order = builder.order;
    }

    ColumnType type() {
        return order.type();
    }

    Value get(int row) {
        return forms[row] == Scalars.OTHER
                ? entries.get((int) payloads[row])
                : Scalars.value(forms[row], payloads[row]);
    }

    /** The form of the first of these rows that is not NULL, which most of the others are likely to share. */
    byte usualForm(int[] some, int from, int to) {
        for (int i = from; i < to; i++) {
            if (!isNull(some[i])) {
                return forms[some[i]];
            }
        }
        return Scalars.NULL;
    }

    long bytes() {
        return forms.length + (long) payloads.length * Long.BYTES + dictionary.bytes();
    }

    @Override
    public boolean isNull(int row) {
        return forms[row] == Scalars.NULL;
    }

    @Override
    public int compare(int a, int b) {
        boolean sameForm = forms[a] == forms[b];
        if (sameForm && (forms[a] != Scalars.OTHER || payloads[a] == payloads[b])) {
            return Long.compare(payloads[a], payloads[b]);
        }
        if (!sameForm || type().collation() != Collation.LINGUISTIC || !type().hasPlainEquality()) {
            return order.compare(get(a), get(b));
        }
        int[] ranks = dictionary.ranks();
        if (ranks.length < entries.size) {
            throw new Unranked(this);
        }
        return Integer.compare(ranks[(int) payloads[a]], ranks[(int) payloads[b]]);
    }

    @Override
    public void encode(int row, int output, RowEncoder encoder, Buffer out) {
        if (forms[row] == Scalars.OTHER) {
            get(row).encode(output, encoder, out);
        } else {
            encoder.scalar(output, forms[row], payloads[row], out);
        }
    }

    /** Builds a column from new values and from rows of its previous version, as {@link ArrayGrowth} describes. */
    static final class Builder {
        private final CellOrder order;
        private final ColumnDictionary dictionary;
        private byte[] forms = new byte[0];
        private long[] payloads = new long[0];
        private int size;
        private boolean hasNulls;

        Builder(ColumnType type, @Nullable PackedColumn previous) {
            order = previous == null ? new CellOrder(type) : previous.order;
            dictionary = previous == null ? new ColumnDictionary() : previous.dictionary;
        }

        void add(Value value) {
            byte form = Scalars.form(value);
            makeRoom(1);
            hasNulls |= form == Scalars.NULL;
            forms[size] = form;
            payloads[size++] = form == Scalars.OTHER
                    ? dictionary.add(value)
                    : form == Scalars.NULL ? 0 : Scalars.payload(value, form);
        }

        void addAll(PackedColumn previous, int fromRow, int toRow) {
            int count = toRow - fromRow;
            if (size == 0 && count == previous.rows) {
                forms = previous.forms;
                payloads = previous.payloads;
            } else {
                makeRoom(count);
                System.arraycopy(previous.forms, fromRow, forms, size, count);
                System.arraycopy(previous.payloads, fromRow, payloads, size, count);
            }
            hasNulls |= previous.hasNulls;
            size += count;
        }

        PackedColumn build() {
            resize(ArrayGrowth.settled(forms.length, size));
            return new PackedColumn(this);
        }

        private void makeRoom(int rows) {
            if (size + rows > forms.length) {
                resize(ArrayGrowth.grown(forms.length, size + rows));
            }
        }

        private void resize(int length) {
            if (length != forms.length) {
                forms = Arrays.copyOf(forms, length);
                payloads = Arrays.copyOf(payloads, length);
            }
        }
    }
}
