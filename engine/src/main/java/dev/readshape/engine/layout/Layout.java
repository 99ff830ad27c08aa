package dev.readshape.engine.layout;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Watch;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Cells;
import dev.readshape.engine.value.Digest;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.value.KeyForm;
import dev.readshape.engine.value.Literals;
import dev.readshape.engine.value.Value;
import dev.readshape.engine.view.Feed;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.View;
import dev.readshape.model.Field;
import dev.readshape.model.Shape;
import java.util.Arrays;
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
    private final int keepCell;
    private final List<View> views;
    private final Set<View> owned;
    private final boolean needsWarming;
    private final List<Watch> watches;
    private final String signature;

    /** Throws a {@link ModelException} for a {@code default} that is no plain constant. */
    public Layout(Shape shape, Dialect dialect) {
        LayoutCompiler compiler = new LayoutCompiler(dialect);
        this.shape = shape;
        root = compiler.root(shape);
        keepCell = shape.keep() == null ? -1 : root.hold(shape.keep().column());
        fields = compiler.parts(root, shape.fields());
        document = new ObjectPart(fields);
        views = compiler.views();
        owned = compiler.owned();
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
                        views.stream().map(View::signature).toList())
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

    /** The time that {@code keep} goes by, in a root group that has a row. */
    public Value keptSince(byte[] rootGroup) {
        return new Value(rootGroup, Cells.skip(rootGroup, Group.FIRST_ROW, keepCell));
    }

    /** The key that these parts of a URL spell, one for each key column; empty where no row could have it. */
    public Optional<Key> key(List<String> parts) {
        Buffer key = new Buffer();
        List<KeyForm> forms = root.selection().forms();
        for (int i = 0; i < parts.size(); i++) {
            Optional<Value> part = Literals.parse(shape.key().get(i).type(), parts.get(i));
            if (part.isEmpty()) {
                return Optional.empty();
            }
            forms.get(i).write(part.get(), key);
        }
        return Optional.of(new Key(key.toArray()));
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

    /** Appends a document, or the page of it that is asked for. */
    public Outcome write(Cursor cursor, Groups groups, Key key, @Nullable Page page, Buffer out) {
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
