package dev.readshape.engine.layout;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Watch;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Digest;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.value.Retention;
import dev.readshape.engine.view.Ascent;
import dev.readshape.engine.view.Feed;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.model.Field;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.spec.ShapeKind;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A shape as a tree of views, with the code that renders its documents from them.
 *
 * <p>Each view maps a join key to that key's rows or totals, and is kept current from its own table alone. A document
 * is spliced together when it is read, by following keys down from the root. So a looked-up row is held once, and no
 * change has to find the documents that show it.
 */
public final class Layout {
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
    private final RowsView root;
    private final Map<String, Part> fields;
    private final Part document;
    private final RootRows rows;
    private final KeyParser keyParser;
    private final int keepCell;
    private final @Nullable Retention retention;
    private final Map<View, RowsView> parents;
    private final List<View> views;
    private final Set<View> owned;
    private final boolean needsWarming;
    private final List<Watch> watches;
    private final String signature;

    /** Throws a {@link ModelException} for a {@code default} that is no plain constant. */
    public Layout(Shape shape, Dialect dialect) {
        this(shape, dialect, Clock.systemUTC());
    }

    public Layout(Shape shape, Dialect dialect, Clock clock) {
        LayoutCompiler compiler = new LayoutCompiler(dialect);
        this.shape = shape;
        root = compiler.root(shape);
        keepCell = shape.keep() == null ? -1 : root.hold(shape.keep().column());
        retention = shape.keep() == null ? null : new Retention(shape.keep().window(), clock);
        if (retention != null && shape.kind() == ShapeKind.LIST) {
            root.holdOnly(requireNonNull(shape.keep()).column(), retention);
        }
        fields = compiler.parts(root, shape.fields());
        rows = new RootRows(shape, root, fields);
        keyParser = new KeyParser(shape.key(), root.selection().forms());
        document = new ObjectPart(fields);
        views = compiler.views();
        owned = compiler.owned();
        parents = compiler.parents();
        needsWarming = compiler.needsWarming();
        watches = Watch.merge(views.stream()
                .flatMap(view -> view.feeds().stream())
                .map(Feed::watch)
                .toList());
        signature = Digest.of(Arrays.asList(
                        shape.name(),
                        shape.keep(),
                        shape.onDemand(),
                        ShapeSql.of(shape, dialect),
                        views.stream().map(View::signature).toList(),
                        watches.stream().map(Layout::catalogFacts).toList())
                .toString());
    }

    public Shape shape() {
        return shape;
    }

    public RowsView root() {
        return root;
    }

    /** Every view, by its id. The root is first. */
    public List<View> views() {
        return views;
    }

    /** Whether each of the view's groups belongs to one document, and can go when that does. */
    public boolean isOwned(View view) {
        return owned.contains(view);
    }

    /** Whether an ordinary read needs groups that only rendering each document can list. */
    public boolean needsWarming() {
        return needsWarming;
    }

    public List<Watch> watches() {
        return watches;
    }

    /** The same for two layouts only if each could use the other's groups. */
    public String signature() {
        return signature;
    }

    /** The root's rows, column by column. */
    public RootRows rows() {
        return rows;
    }

    /** Null without {@code keep}. */
    public @Nullable Retention retention() {
        return retention;
    }

    /** Whether {@code keep} covers every row of a root group. */
    public boolean keeps(byte[] rootGroup) {
        return retention == null
                || Group.rows(rootGroup, root.width()).stream().allMatch(row -> retention.covers(row.get(keepCell)));
    }

    /** Whether {@code keep} covers the root row that the cursor was last on. */
    public boolean keepsLastWritten(Cursor cursor) {
        return retention == null || retention.covers(cursor.value(0, keepCell));
    }

    /** Whether the view's rows appear in documents, rather than only helping to maintain those that do. */
    public boolean isShown(View view) {
        return view.equals(root) || parents.containsKey(view);
    }

    public boolean sharesRootKey(View view) {
        return view.equals(root)
                || (root.equals(parents.get(view))
                        && view.isEnumerable()
                        && ascent(view).filter(Ascent::keepsKey).isPresent());
    }

    /** Every view, each before those that show it, and a view's links before the view. */
    public List<View> viewsFromTheLeaves() {
        List<View> reversed = new ArrayList<>(views);
        Collections.reverse(reversed);
        return reversed;
    }

    /** The view whose links this one holds, if it is one of links. */
    public Optional<TableView> linkedBy(View links) {
        return views.stream()
                .filter(view -> view instanceof TableView table
                        && table.needsLinks()
                        && table.links().equals(links))
                .map(TableView.class::cast)
                .findFirst();
    }

    /** The way up from a view that a field reads; empty where a change to it could show anywhere. */
    public Optional<Ascent> ascent(View view) {
        return Ascent.of((TableView) view, requireNonNull(parents.get(view)));
    }

    public KeyParser keyParser() {
        return keyParser;
    }

    /** The names of the fields that can be paged. */
    public List<String> pageableFields() {
        return shape.fields().stream()
                .filter(field -> field instanceof Field.Nested nested && nested.many())
                .map(Field::name)
                .toList();
    }

    /** The view that the database cuts a page from. */
    public RowsView pagedView(Page page) {
        Part part = requireNonNull(fields.get(page.field()));
        return (RowsView) (part instanceof EitherPart either ? either.byDatabase() : (RowsPart) part)
                .link()
                .view();
    }

    /** Appends a document, the page of it that is asked for, or a list's partition. */
    public Outcome write(Cursor cursor, Groups groups, Key key, @Nullable Page page, Buffer out) {
        if (shape.kind() == ShapeKind.LIST) {
            return writeRows(cursor, groups, key, out);
        }
        int start = out.length();
        cursor.start(groups, out);
        cursor.bytes.put(key.bytes());
        int group = cursor.open(root, 0);
        if (!cursor.hasRow(group)) {
            return group == Groups.MISSING ? Outcome.NOT_HELD : Outcome.ABSENT;
        }
        int row = cursor.pushRow(root.width());
        cursor.seek(row, root.width(), group + Group.FIRST_ROW);
        if (page == null) {
            document.write(cursor, row, out);
        } else {
            writePage(cursor, row, page, out);
        }
        if (cursor.misses > 0) {
            out.truncate(start);
            return Outcome.NOT_HELD;
        }
        return Outcome.FOUND;
    }

    /** All that the catalog says of a table's part in the shape, apart from its other indexes. */
    private static List<Object> catalogFacts(Watch watch) {
        return List.of(
                watch.table().primaryKey(),
                watch.columns().stream()
                        .map(column -> List.of(column.name(), column.type(), column.nullable(), column.generated()))
                        .toList());
    }

    /** A partition has no order of its own, so its rows are sorted as text: equal partitions then look the same. */
    private Outcome writeRows(Cursor cursor, Groups groups, Key partition, Buffer out) {
        List<String> written = new ArrayList<>();
        Buffer json = new Buffer();
        boolean held = rows.forEach(cursor, groups, partition, row -> {
            if (keepsLastWritten(cursor)) {
                document.write(cursor, 0, json.clear());
                written.add(json.toString());
            }
        });
        if (held) {
            out.put(written.stream().sorted().collect(joining(",", "[", "]")));
        }
        return held ? Outcome.FOUND : Outcome.NOT_HELD;
    }

    private void writePage(Cursor cursor, int row, Page page, Buffer out) {
        Consumer<RowsPart> writer = rows -> rows.writeRows(cursor, row, page.offset(), page.limit(), out);
        Part part = requireNonNull(fields.get(page.field()));
        if (part instanceof EitherPart either) {
            either.write(cursor, out, writer);
        } else {
            writer.accept((RowsPart) part);
        }
    }
}
