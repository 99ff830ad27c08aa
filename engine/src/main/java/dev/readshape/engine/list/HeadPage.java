package dev.readshape.engine.list;

import dev.readshape.engine.layout.RootRows;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Undecided;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** A short page, encoded from rows that come in the query's order. It throws {@link Undecided} where it cannot be. */
final class HeadPage implements Consumer<RootRows.Visit>, Answer {
    /** A larger answer should be streamed. */
    private static final int MOST_BYTES = 1 << 20;

    private final ListQuery query;
    private final boolean fromMemory;
    private final int[] columns;
    private final Buffer json = new Buffer();
    private int skipped;
    private int rows;

    HeadPage(ListQuery query, boolean fromMemory) {
        this.query = query;
        this.fromMemory = fromMemory;
        columns = new int[query.plan().outputs().size()];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = ListQuery.index(query.plan().outputs().get(i).value());
        }
    }

    @Override
    public void accept(RootRows.Visit row) {
        if (isFull()
                || !query.filter().accepts(row::get)
                || skipped++ < query.page().offset()) {
            return;
        }
        RowEncoder encoder = query.encoder();
        encoder.beginRow(rows++ == 0, json);
        for (int i = 0; i < columns.length; i++) {
            row.get(columns[i]).encode(i, encoder, json);
        }
        encoder.endRow(json);
        Undecided.unless(json.length() <= MOST_BYTES);
    }

    boolean isFull() {
        return rows == query.page().limit();
    }

    @Override
    public Heading heading() {
        return new Heading(fromMemory, query.page().offset(), rows, OptionalLong.empty());
    }

    @Override
    public long retainedBytes() {
        return json.array().length;
    }

    @Override
    public boolean next(Buffer out) {
        query.encoder().end(rows == 0, out.put(json.array(), 0, json.length()));
        return false;
    }
}
