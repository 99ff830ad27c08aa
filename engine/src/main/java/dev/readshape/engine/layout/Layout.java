package dev.readshape.engine.layout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.KeepWindow;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.model.Field;
import dev.readshape.model.Shape;
import dev.readshape.model.ShapePlanner;
import dev.readshape.model.ShapeSql;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.JsonEncoder;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Retention;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A document's or a list's plan over views, with the code that evaluates it.
 *
 * <p>Each view maps a join key to that key's rows or totals, and is kept current from its own table alone. A document
 * is spliced together when it is read, by following keys down from the root. So a looked-up row is held once, and no
 * change has to find the documents that show it.
 */
public final class Layout extends ViewSet {
    /** How a read ended. Unless it is {@link #FOUND}, nothing was written. */
    public enum Outcome {
        FOUND,
        ABSENT,
        /** A group that the answer needs is missing. */
        NOT_HELD
    }

    /** Some of a {@code many} field's rows, which may lie past its limit. */
    public record Page(String field, int offset, int limit) {}

    private final Shape shape;
    private final Layout unshared;
    private final RowsView root;
    private final Projection fields;
    private final JsonEncoder json;
    private final RootRows rows;
    private final KeyParser keyParser;
    private final Map<String, RowsPart> pageable = new LinkedHashMap<>();

    private final List<Node> nodes;
    private final boolean needsWarming;
    private final List<Table> tables;

    private final Map<View, Predicate<Delta>> concerns = new HashMap<>();

    private Layout(Shape shape, Dialect dialect, @Nullable KeepWindow window, @Nullable Layout own, Choice choice) {
        this.shape = shape;
        unshared = requireNonNullElse(own, this);
        Plan.Project plan = ShapePlanner.plan(shape);
        LayoutCompiler compiler = new LayoutCompiler(dialect, choice);
        Node top = compiler.root(plan.input(), isList() ? RowsView.Use.PARTITION : RowsView.Use.LOOKUP, window);
        root = (RowsView) top.view();
        Part[] columns = compiler.parts(top, plan);
        fields = new Projection(Arrays.copyOf(columns, shape.fields().size()));
        json = new JsonEncoder(plan.names(), false, false);
        rows = new RootRows(root, List.of(columns));
        keyParser = new KeyParser(shape.key(), root.selection().forms());
        for (int i = 0; i < shape.fields().size(); i++) {
            if (shape.fields().get(i) instanceof Field.Nested nested && nested.many()) {
                pageable.put(nested.name(), (RowsPart) columns[i]);
            }
        }
        nodes = List.copyOf(compiler.nodes);
        needsWarming = compiler.needsWarming;

        if (own == null) {
            askForLoads();
        }
        setViews(compiler.views);
        tables = Stream.concat(
                        Stream.of(shape.table()),
                        views().stream()
                                .flatMap(view -> view.watches().stream())
                                .map(Watch::table))
                .distinct()
                .toList();
        compiler.views.forEach((path, view) -> {
            if (view instanceof TableView table) {
                concerns.merge(view, table.concerns((TableView) unshared.viewAt(path)), Predicate::or);
            }
        });
    }

    /** A layout with views of its own. Throws a {@link ModelException} for a {@code default} that is no plain constant. */
    public static Layout of(Shape shape, Dialect dialect, Clock clock) {
        Shape.Keep keep = shape.keep();
        KeepWindow window = keep == null
                ? null
                : new KeepWindow(
                        keep.column(),
                        new Retention(keep.window(), clock, keep.column().type().rules()));
        return new Layout(shape, dialect, window, null, (path, empty) -> empty);
    }

    @Override
    protected Layout over(Choice choice) {
        return new Layout(shape, root.dialect(), root.window(), this, choice);
    }

    @Override
    public String definition() {
        return ShapeSql.of(shape, root.dialect());
    }

    @Override
    public Shape shape() {
        return shape;
    }

    @Override
    public List<Table> tables() {
        return tables;
    }

    public boolean isList() {
        return shape.kind() == ShapeKind.LIST;
    }

    @Override
    public Layout unshared() {
        return unshared;
    }

    /** It is the first of the views. */
    public RowsView root() {
        return root;
    }

    /** The places where views are read, each after its parent. */
    public List<Node> nodes() {
        return nodes;
    }

    /** Whether each of the view's groups belongs to one document, and can go when that does. */
    public boolean isOwned(View view) {
        return isShown(view)
                && nodes.stream().allMatch(node -> node.owned() || !node.view().equals(view));
    }

    @Override
    public boolean isShown(View view) {
        return nodes.stream().anyMatch(node -> node.view().equals(view));
    }

    @Override
    public boolean isConcernedBy(View view, List<Delta> deltas) {
        return deltas.stream().anyMatch(requireNonNull(concerns.get(view)));
    }

    public boolean sharesRootKey(View view) {
        return nodes.stream().anyMatch(node -> node.view().equals(view) && node.hasRootKey());
    }

    /** Whether an ordinary read needs groups that only rendering each document can list. */
    public boolean needsWarming() {
        return needsWarming;
    }

    /** The root's rows, column by column. */
    public RootRows rows() {
        return rows;
    }

    /** Null without {@code keep}. */
    public @Nullable Retention retention() {
        KeepWindow window = root.window();
        return window == null ? null : window.retention();
    }

    /** Whether {@code keep} covers the root row that the cursor was last on. */
    public boolean keepsLastWritten(Cursor cursor) {
        return root.window() == null || root.keeps(cursor.bytes.array(), cursor.offset(0, 0));
    }

    public KeyParser keyParser() {
        return keyParser;
    }

    /** The names of the fields that can be paged. */
    public Set<String> pageableFields() {
        return Collections.unmodifiableSet(pageable.keySet());
    }

    /** The view that the database cuts a page from. */
    public RowsView pagedView(Page page) {
        return paged(page).pagedView();
    }

    /** Appends, as JSON, a document, the page of it that is asked for, or a list's partition. */
    public Outcome write(Cursor cursor, Groups groups, Key key, @Nullable Page page, Buffer out) {
        if (isList()) {
            return writeRows(cursor, groups, key, out);
        }
        int start = out.length();
        cursor.start(groups, start);
        cursor.bytes.put(key.bytes());
        int group = cursor.open(root, 0);
        if (!cursor.hasRow(group)) {
            return group == Groups.MISSING ? Outcome.NOT_HELD : Outcome.ABSENT;
        }
        int row = cursor.pushRow(root.width());
        cursor.seek(row, root.width(), group + Group.FIRST_ROW);
        if (page == null) {
            fields.encode(cursor, row, true, json, out);
        } else {
            paged(page).write(cursor, row, page, out);
        }
        if (cursor.misses > 0) {
            out.truncate(start);
            return Outcome.NOT_HELD;
        }
        return Outcome.FOUND;
    }

    /** A partition has no order of its own, so its rows are sorted as text: equal partitions then look the same. */
    private Outcome writeRows(Cursor cursor, Groups groups, Key partition, Buffer out) {
        List<String> written = new ArrayList<>();
        Buffer text = new Buffer();
        boolean held = rows.forEach(cursor, groups, partition, row -> {
            if (keepsLastWritten(cursor)) {
                fields.encode(cursor, 0, true, json, text.clear());
                written.add(text.toString());
            }
        });
        if (held) {
            out.put(written.stream().sorted().collect(joining(",", "[", "]")));
        }
        return held ? Outcome.FOUND : Outcome.NOT_HELD;
    }

    private RowsPart paged(Page page) {
        return requireNonNull(pageable.get(page.field()));
    }

    /** Under {@code keep}, the rows that belong to one document come and go with it. */
    private void askForLoads() {
        nodes.stream()
                .filter(node -> shape.keep() != null && node.owned())
                .forEach(node -> node.view().expireWith(root));
        if (shape.onDemand()) {
            return;
        }
        if (!isList() && root.isEnumerable()) {
            root.takeNewKeys();
        }
        for (Node node : nodes) {
            TableView view = node.view();
            if (root.isEnumerable()
                    && view.isEnumerable()
                    && (shape.keep() == null || view.equals(root) || (isList() && !isOwned(view)))) {
                view.loadWhole();
            }
        }
    }
}
