package dev.readshape.engine.fetch;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.follow.SnapshotReads;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.memory.HeldRoot;
import dev.readshape.engine.view.RowsView;
import dev.readshape.model.Shape;
import dev.readshape.model.ShapePlanner;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.JsonEncoder;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a page of a document's field. Where memory has the document's own row, the source is asked for the page's rows alone. */
final class PageQuery implements KeyQuery {
    private static final Expr ONE = new Expr.Fragment(List.of("1"), List.of(), List.of(), ColumnType.INTEGER, null);
    private static final ThreadLocal<Buffer> OUT = ThreadLocal.withInitial(Buffer::new);

    private final SnapshotReads snapshotReads;
    private final JsonEncoder json;
    private final List<ColumnType> types;
    /** Its placeholders are the cells of the root's row. Null where those cannot stand for the columns that it reads. */
    private final @Nullable SqlTemplate byRoot;
    /** Its placeholders are the key's parts. Each row ends with the number of the key's documents, and an empty page is NULLs. */
    private final SqlTemplate byKey;

    private final List<ColumnType> countedTypes;

    PageQuery(SnapshotReads snapshotReads, Layout layout, Layout.Page page) {
        this.snapshotReads = snapshotReads;
        Shape shape = layout.shape();
        Plan.Project document = ShapePlanner.plan(shape, shape.fields());
        Expr.Nest field = (Expr.Nest)
                document.outputs().get(document.names().indexOf(page.field())).value();
        Plan.TopN all = (Plan.TopN) field.rows().input();
        Plan.Project rows = new Plan.Project(
                new Plan.TopN(all.input(), all.order(), page.offset(), page.limit()),
                field.rows().outputs());
        json = new JsonEncoder(rows.names(), true, field.bare());
        types = rows.types();
        byRoot = byRoot(layout.root(), rows);

        Plan.Output count = new Plan.Output("", layout.root().isKeptUnique() ? ONE : count(document.input()));
        Plan.Project counted = new Plan.Project(
                rows.input(),
                Stream.concat(rows.outputs().stream(), Stream.of(count)).toList());
        countedTypes = counted.types();
        byKey = new SqlTemplate(new SqlPrinter(
                        snapshotReads.dialect(),
                        List.of(SqlTemplate.key(shape.key().size())))
                .pageUnder(document.input(), counted));
    }

    @Override
    public Optional<Map<Key, byte[]>> read(ShapeState state, Key key, Patience patience) {
        HeldRoot root = byRoot != null && state instanceof ShapeState.Held held ? HeldRoot.of(held.shape(), key) : null;
        if (byRoot == null || root == null) {
            return readByKey(key, patience);
        }
        Buffer out = OUT.get().clear();
        if (!snapshotReads.readOnce(byRoot.bind(root.row()::get), types, 0, patience, row -> write(row, out))) {
            return Optional.empty();
        }
        // The query saw all that memory had before it, and memory now has all that the query saw.
        return root.isUnchanged() ? Optional.of(Map.of(key, finish(out))) : readByKey(key, patience);
    }

    private Optional<Map<Key, byte[]>> readByKey(Key key, Patience patience) {
        Buffer out = OUT.get().clear();
        long[] documents = {0};
        boolean isRead = snapshotReads.readOnce(byKey.bind(key.values()::get), countedTypes, 0, patience, row -> {
            Value count = row.get(types.size());
            documents[0] = count.isNull() ? documents[0] + 1 : count.asLong();
            if (!count.isNull()) {
                write(row, out);
            }
        });
        return isRead && documents[0] <= 1
                ? Optional.of(documents[0] == 0 ? Map.of() : Map.of(key, finish(out)))
                : Optional.empty();
    }

    private void write(Row row, Buffer out) {
        json.beginRow(out.length() == 0, out);
        json.write(row, types.size(), out);
        TooLargeException.check(out.length());
    }

    private byte[] finish(Buffer out) {
        json.end(out.length() == 0, out);
        return out.toArray();
    }

    private static @Nullable SqlTemplate byRoot(RowsView root, Plan.Project rows) {
        List<Integer> cells = new ArrayList<>();
        SqlTemplate sql = new SqlTemplate(new SqlPrinter(root.dialect())
                .pageUnder(
                        column -> {
                            int cell =
                                    column.type().kind().isComparable() ? root.cellOf(new Expr.ColumnRef(column)) : -1;
                            cells.add(cell);
                            return SqlTemplate.placeholder(cell);
                        },
                        rows));
        return cells.contains(-1) ? null : sql;
    }

    private static Expr count(Plan rows) {
        Plan.Call call = new Plan.Call(Aggregation.COUNT, null, ColumnType.INTEGER);
        return new Expr.Subquery(new Plan.Aggregate(rows, List.of(), List.of(call)), call.type());
    }
}
