package dev.readshape.engine.fetch;

import dev.readshape.engine.follow.SnapshotReads;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.model.Shape;
import dev.readshape.model.ShapePlanner;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlPrinter;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The one statement that gives a document, or a page of it, without its groups. Any thread. */
final class DocumentQuery {
    private final Sql sql;
    /** For each of its parameters, the part of the key that takes its place; negative for a literal. */
    private final int[] keyParts;

    private final List<ColumnType> types;
    private final JsonEncoder json;

    DocumentQuery(Shape shape, Layout.@Nullable Page page, Dialect dialect) {
        Plan.Project whole = ShapePlanner.plan(shape, shape.fields());
        Plan.Project plan = page == null ? whole : page(whole, page);
        // No literal holds a NUL, so these can mark the places.
        List<Value> marks = IntStream.range(0, shape.key().size())
                .mapToObj(part -> Value.of("\0" + part))
                .toList();
        Buffer key = new Buffer();
        marks.forEach(mark -> mark.writeTo(key));
        sql = new SqlPrinter(dialect, List.of(new Key(key.toArray()))).query(plan);
        keyParts = sql.parameters().stream().mapToInt(marks::indexOf).toArray();
        types = plan.types();
        json = new JsonEncoder(plan.names(), false, page != null);
    }

    /** The key's JSON, if it has any; empty where the source cannot give it so. It returns once memory could not give an older one. */
    Optional<Map<Key, byte[]>> read(SnapshotReads snapshotReads, Key key, Patience patience) {
        List<Value> parts = key.values();
        List<Value> parameters = new ArrayList<>(sql.parameters());
        for (int i = 0; i < keyParts.length; i++) {
            if (keyParts[i] >= 0) {
                parameters.set(i, parts.get(keyParts[i]));
            }
        }
        List<Row> rows = new ArrayList<>(1);
        return snapshotReads.readOnce(new Sql(sql.text(), parameters), types, 0, patience, rows::add)
                        && rows.size() <= 1
                ? Optional.of(rows.isEmpty() ? Map.of() : Map.of(key, write(rows.get(0))))
                : Optional.empty();
    }

    private byte[] write(Row row) {
        Buffer out = new Buffer();
        for (int column = 0; column < row.width(); column++) {
            row.get(column).encode(column, json, out);
        }
        json.endRow(out);
        TooLargeException.check(out.length());
        return out.toArray();
    }

    private static Plan.Project page(Plan.Project document, Layout.Page page) {
        Expr.Nest field = (Expr.Nest)
                document.outputs().get(document.names().indexOf(page.field())).value();
        Plan.TopN rows = (Plan.TopN) field.rows().input();
        Plan.Project cut = new Plan.Project(
                new Plan.TopN(rows.input(), rows.order(), page.offset(), page.limit()),
                field.rows().outputs());
        return new Plan.Project(
                document.input(), List.of(new Plan.Output(page.field(), new Expr.Nest(cut, true, field.bare()))));
    }
}
