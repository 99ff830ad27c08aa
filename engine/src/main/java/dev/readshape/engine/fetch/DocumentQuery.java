package dev.readshape.engine.fetch;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.follow.SnapshotReads;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.model.Shape;
import dev.readshape.model.ShapePlanner;
import dev.readshape.plan.Plan;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.JsonEncoder;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.work.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives a whole document. */
final class DocumentQuery implements KeyQuery {
    private final SnapshotReads snapshotReads;
    private final SqlTemplate sql;
    private final List<ColumnType> types;
    private final JsonEncoder json;

    DocumentQuery(SnapshotReads snapshotReads, Shape shape) {
        this.snapshotReads = snapshotReads;
        Plan.Project plan = ShapePlanner.plan(shape, shape.fields());
        sql = new SqlTemplate(new SqlPrinter(
                        snapshotReads.dialect(),
                        List.of(SqlTemplate.key(shape.key().size())))
                .query(plan));
        types = plan.types();
        json = new JsonEncoder(plan.names(), false, false);
    }

    @Override
    public Optional<Map<Key, byte[]>> read(ShapeState state, Key key, Patience patience) {
        List<Row> rows = new ArrayList<>(1);
        return snapshotReads.readOnce(sql.bind(key.values()::get), types, 0, patience, rows::add) && rows.size() <= 1
                ? Optional.of(rows.isEmpty() ? Map.of() : Map.of(key, write(rows.get(0))))
                : Optional.empty();
    }

    private byte[] write(Row row) {
        Buffer out = new Buffer();
        json.write(row, row.width(), out);
        TooLargeException.check(out.length());
        return out.toArray();
    }
}
