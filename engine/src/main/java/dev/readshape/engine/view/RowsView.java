package dev.readshape.engine.view;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.RowIdentity;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds each key's first rows in order: the subset, not the children. A row starts with the cells that order it. */
public final class RowsView extends TableView {
    /** Rows held past the limit, once deletes have been seen to empty a subset. */
    private static final int SLACK_ROWS = 8;

    /** Readers copy a whole group, so limits are shared only between those that lie within one power of this. */
    private static final int LIMIT_BITS_SHARED = 5;

    /** The most rows of a table that a query may hold as one group. */
    public static final int MOST_TABLE_ROWS = 500_000;

    /** What a group is to its readers. */
    public enum Use {
        /** The rows that a key or another row leads to. */
        LOOKUP,
        /** A list's partition, whose changes its queries follow. */
        PARTITION,
        /** A partition's first rows, as a {@link HeadView} keeps them. */
        HEAD
    }

    private final Use use;
    private final List<Plan.Order> order;
    private final List<Expr> cells = new ArrayList<>();
    private final RowOrder rowOrder;
    private final @Nullable KeepWindow window;
    private @Nullable IdentityCells identityCells;
    private int limit;
    private boolean takesNewKeys;
    private volatile int slack;

    /** The window is null where the rows never expire. */
    public RowsView(Selection selection, List<Plan.Order> fullOrder, Use use, @Nullable KeepWindow window) {
        super(selection);
        this.use = use;
        this.window = window;
        boolean keyIsConstant = selection.ownsItsRows() && selection.hasPlainJoin();
        Set<Column> seen = new HashSet<>(keyIsConstant ? selection.matchedColumns() : List.of());
        order = selection.isUnique()
                ? List.of()
                : fullOrder.stream()
                        .filter(term -> seen.addAll(term.value().columns()))
                        .toList();
        rowOrder = new RowOrder(dialect.streamsRows() || use == Use.HEAD ? order : List.of());
        rowOrder.terms().forEach(term -> hold(term.value()));
        if (window != null) {
            hold(window.time());
        }
    }

    /** A view of all the rows for a key, holding only some columns that lead on to another view. */
    static RowsView reverse(Plan.Lookup rows, List<Column> columns, Dialect dialect) {
        RowsView view = new RowsView(new Selection(rows, dialect), List.of(), Use.LOOKUP, null);
        view.limit = Plan.UNLIMITED;
        columns.forEach(view::hold);
        return view;
    }

    /** Makes each row hold an expression over the table's row, and returns its cell. */
    public int hold(Expr expression) {
        int cell = cellOf(expression);
        if (cell < 0) {
            cells.add(expression);
        }
        return cell < 0 ? cells.size() - 1 : cell;
    }

    public int hold(Column column) {
        return hold(new Expr.ColumnRef(column));
    }

    public void holdAtLeast(int rows) {
        limit = Math.max(limit, rows);
        // Such a group can be of any size, so it must not be read again whole for one row.
        if (identityCells == null && isUnordered() && !dialect.streamsRows()) {
            holdIdentity();
        }
    }

    /** Null unless its deltas go by them. */
    public @Nullable IdentityCells identityCells() {
        return identityCells;
    }

    @Override
    public List<Watch> watches() {
        return super.watches().stream()
                .map(watch -> watch.wantingRows(takesUpserts()))
                .toList();
    }

    /** Whether a row as it is now, without its earlier state, is enough to change a group. */
    boolean takesUpserts() {
        return identityCells != null
                && Stream.concat(cells.stream(), Stream.ofNullable(selection.where))
                        .allMatch(UpsertMaker::canEvaluate);
    }

    /** Negative where it has none. */
    public int cellOf(Expr expression) {
        return cells.stream().map(selection::sql).toList().indexOf(selection.sql(expression));
    }

    /** A view of each group's first rows, with some to spare. They have all of these cells, after those that order them. */
    RowsView first(List<Plan.Order> by, int rows, int spareRows) {
        RowsView first = new RowsView(selection, by, Use.HEAD, null);
        first.cells.addAll(cells);
        first.limit = rows;
        first.slack = spareRows;
        if (identityCells != null) {
            first.holdIdentity();
        }
        return first;
    }

    Subset subset(byte[] group) {
        return new Subset(group, width(), rowOrder, capacity());
    }

    private void holdIdentity() {
        Table table = selection.table();
        List<Column> identity = RowIdentity.of(table);
        if (!identity.isEmpty() && isEnumerable() && selection.ownsItsRows() && table.lineage() == null) {
            identityCells =
                    new IdentityCells(identity.stream().mapToInt(this::hold).toArray());
        }
    }

    /** Has a row that changes come into memory, even while the view is not whole. Its key must be unique. */
    public void takeNewKeys() {
        takesNewKeys = true;
    }

    public boolean takesNewKeys() {
        return takesNewKeys;
    }

    public Use use() {
        return use;
    }

    public @Nullable KeepWindow window() {
        return window;
    }

    /** Whether a row's time is covered by the window, if there is one. */
    public boolean keeps(byte[] cells, int row) {
        return window == null || window.retention().covers(new Value(cells, Cells.skip(cells, row, timeCell())));
    }

    /** The same for every row of a group. */
    public boolean keepsAll(byte[] group) {
        for (int row = Group.FIRST_ROW; window != null && row < group.length; row = Cells.skip(group, row, width())) {
            if (!keeps(group, row)) {
                return false;
            }
        }
        return true;
    }

    /** Whether a group holds all of its rows, and their order means nothing. */
    public boolean isUnordered() {
        return order.isEmpty() && limit == Plan.UNLIMITED && !selection.isUnique();
    }

    @Override
    public boolean holdsMoreThan(View own) {
        return super.holdsMoreThan(own) || (isSubset() && limit > ((RowsView) own).limit);
    }

    @Override
    public String identity() {
        return Arrays.asList("rows", selection.identity(), orderBy(), use, window)
                .toString();
    }

    @Override
    public String definition() {
        return super.definition()
                + List.of(isSubset() ? limit : 0, takesNewKeys)
                + (identityCells == null ? "" : " by identity");
    }

    @Override
    String sharingKey() {
        return super.sharingKey()
                + (isSubset()
                        ? (Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, limit - 1)) - 1) / LIMIT_BITS_SHARED
                        : -1);
    }

    @Override
    View union(List<View> alike) {
        List<RowsView> views = alike.stream().map(RowsView.class::cast).toList();
        RowsView union = new RowsView(selection, order, use, window);
        sorted(views.stream().flatMap(view -> view.cells.stream()), selection::sql)
                .forEach(union::hold);
        for (RowsView view : views) {
            union.holdAtLeast(view.limit);
            union.takesNewKeys |= view.takesNewKeys;
        }
        return heldAlike(union);
    }

    @Override
    public String toString() {
        return (isSubset() ? "the first " + limit + " of " : "") + selection;
    }

    /** Whether the source itself sees to it that no key has two rows. */
    public boolean isKeptUnique() {
        return selection.isUnique() && !selection.isSaidUnique();
    }

    /** Whether a group can hold fewer rows than there are. */
    public boolean isSubset() {
        return limit != Plan.UNLIMITED && !selection.isUnique();
    }

    @Override
    public void fetch(SnapshotRead snapshot, List<Key> keys, BiConsumer<Key, byte[]> groups) {
        if (use == Use.LOOKUP && selection.forms.isEmpty() && !isSubset()) {
            fetch(
                    snapshot,
                    keyedQuery(keys).within("", " LIMIT " + (MOST_TABLE_ROWS + 1)),
                    MOST_TABLE_ROWS,
                    keys,
                    (key, group) -> groups.accept(key, group[0] == Group.CUT ? Group.of(Group.TOO_LARGE) : group));
        } else {
            super.fetch(snapshot, keys, groups);
        }
    }

    /** Where rows tie, or have no order, they may stand in any. A subset may be cut at any place. */
    @Override
    public Optional<Boolean> agree(byte[] first, byte[] second) {
        List<List<String>> rows = Stream.of(first, second)
                .map(group ->
                        Group.rows(group, width()).stream().map(Row::toString).toList())
                .toList();
        if (first[0] == Group.WHOLE && second[0] == Group.WHOLE) {
            return Optional.of(rows.get(0).stream()
                    .sorted()
                    .toList()
                    .equals(rows.get(1).stream().sorted().toList()));
        }
        int common = Math.min(rows.get(0).size(), rows.get(1).size());
        boolean endsFit = (first[0] == Group.CUT
                        || rows.get(0).size() >= rows.get(1).size())
                && (second[0] == Group.CUT || rows.get(1).size() >= rows.get(0).size());
        return Optional.of(endsFit
                        && rows.get(0).subList(0, common).equals(rows.get(1).subList(0, common)))
                .filter(same -> same || !selection.table().identity().isEmpty());
    }

    /** Reads one key's rows from an offset on, as a group that is not fit to be held. */
    public void fetchPage(SnapshotRead snapshot, Key key, int offset, int rows, BiConsumer<Key, byte[]> groups) {
        fetch(snapshot, keyedQuery(List.of(key), offset, rows), Integer.MAX_VALUE, List.of(key), groups);
    }

    /** The keys that some columns of a group's rows make. */
    Set<Key> keysIn(byte[] group, List<Column> columns, List<KeyForm> forms) {
        int[] keyCells = columns.stream()
                .mapToInt(column -> cells.indexOf(new Expr.ColumnRef(column)))
                .toArray();
        Buffer scratch = new Buffer();
        Set<Key> keys = new LinkedHashSet<>();
        for (Row row : Group.rows(group, width())) {
            Optional.ofNullable(DeltaMaker.key(row, keyCells, forms, scratch)).ifPresent(keys::add);
        }
        return keys;
    }

    /** Fetches some groups and adds {@linkplain #keysIn their keys}. Returns false if one was too large. */
    boolean collectKeys(
            SnapshotRead snapshot,
            List<Key> keys,
            List<Column> columns,
            List<KeyForm> forms,
            int mostRows,
            Set<Key> into) {
        List<Key> tooLarge = new ArrayList<>();
        fetch(snapshot, keyedQuery(keys, 0, mostRows + 1L), mostRows, keys, (key, group) -> {
            into.addAll(keysIn(group, columns, forms));
            if (group[0] == Group.TOO_LARGE || group[0] == Group.CUT) {
                tooLarge.add(key);
            }
        });
        return tooLarge.isEmpty();
    }

    @Override
    public int width() {
        return cells.size();
    }

    @Override
    public byte[] apply(byte[] group, List<Delta> received) {
        List<Delta> deltas = identityCells == null ? received : identityCells.resolve(group, width(), received);
        Subset subset = subset(group);
        try {
            if (window == null || use != Use.PARTITION) {
                deltas.forEach(subset::apply);
            } else {
                window.apply(deltas, subset, timeCell());
            }
        } catch (Undecided e) {
            return Group.of(Group.STALE);
        }
        if (subset.isShortOf(limit)) {
            slack = use == Use.HEAD ? slack : SLACK_ROWS;
            return Group.of(Group.STALE);
        }
        return subset.toGroup();
    }

    @Override
    int capacity() {
        return isSubset() ? (int) Math.min(Integer.MAX_VALUE - 1, (long) limit + slack) : Integer.MAX_VALUE;
    }

    @Override
    List<ColumnType> cellTypes() {
        return cells.stream().map(Expr::type).toList();
    }

    @Override
    List<Expr> deltaCells() {
        return cells;
    }

    @Override
    boolean isIncremental() {
        return cells.stream().allMatch(cell -> formula(cell) != null);
    }

    @Override
    boolean identifiesRows() {
        return selection.isUnique() || !selection.table().primaryKey().isEmpty();
    }

    @Override
    List<Column> otherColumns() {
        return order.stream().flatMap(term -> term.value().columns().stream()).toList();
    }

    @Override
    void requireMayRepeatKeys() {
        if (selection.isSaidUnique()) {
            throw new ReadshapeException(
                    ErrorCode.QUERY_FAILED,
                    "%s has several rows for one key".formatted(selection.table()),
                    "set `key` to columns that are unique in it");
        }
    }

    /** One row more than is held shows whether that is all of them. */
    @Override
    Sql keyedQuery(List<Key> keys) {
        return isSubset()
                ? keyedQuery(keys, 0, capacity() + 1L)
                : windowed(selection.fromKeys(keys))
                        .within("SELECT k.n, " + selectList(), " ORDER BY k.n" + thenOrder());
    }

    @Override
    Sql rangeQuery(Sql range) {
        // With the key running the same way as the order, one index can give both.
        String direction = !order.isEmpty() && order.get(0).descending() ? " DESC" : "";
        List<String> terms = new ArrayList<>(
                selection.rangeKey().stream().map(key -> key + direction).toList());
        if (!order.isEmpty()) {
            terms.add(orderBy());
        }
        String orderBy = isKeptUnique() || terms.isEmpty() ? "" : " ORDER BY " + String.join(", ", terms);
        return windowed(selection.fromRange(range)).within("SELECT " + selectableRangeKey() + selectList(), orderBy);
    }

    private Sql windowed(Sql rows) {
        return window == null || use != Use.PARTITION
                ? rows
                : rows.and(
                        window.notBefore(window.retention().cutoff(), dialect).orNull("t", window.time()));
    }

    /** It is the first that is not there for the order. */
    private int timeCell() {
        return rowOrder.terms().size();
    }

    @Override
    List<String> orderTerms() {
        return order.stream()
                .map(term -> selection.sql(term.value()) + (term.descending() ? " DESC" : ""))
                .toList();
    }

    private String orderBy() {
        return new SqlPrinter(dialect).order(order, SqlPrinter.row("t"));
    }

    private Sql keyedQuery(List<Key> keys, int offset, long rows) {
        String orderBy = order.isEmpty() ? "" : " ORDER BY " + orderBy();
        if (!selection.isIndexed() && (keys.size() > 1 || !selection.ownsItsRows())) {
            // Without an index, a subquery per key would scan the table once for each.
            String cellNames =
                    IntStream.range(0, width()).mapToObj(i -> "c" + i).collect(joining(", "));
            return selection
                    .fromKeys(keys)
                    .within(
                            "SELECT n, %s FROM (SELECT k.n, %s, row_number() OVER (PARTITION BY k.n%s) AS r"
                                    .formatted(cellNames, selectList(), orderBy),
                            ") ranked WHERE r > " + offset + " AND r <= " + (offset + rows) + " ORDER BY n, r");
        }
        Table table = selection.table();
        String firstRows = " FROM %s t WHERE %s%s".formatted(table.sql(), selection.condition(), orderBy) + " LIMIT "
                + rows + " OFFSET " + offset;
        String identity = Sql.columns("t", table.rowId() == null ? table.primaryKey() : List.of(table.rowId()));
        String join = dialect.hasLateralJoins()
                ? " CROSS JOIN LATERAL (SELECT %s%s) t".formatted(Sql.columns("t", readColumns()), firstRows)
                : " CROSS JOIN %s t ON (%s) IN (SELECT %s%s)".formatted(table.sql(), identity, identity, firstRows);
        return selection
                .keys(keys)
                .within("SELECT k.n, %s FROM ".formatted(selectList()), join + " ORDER BY k.n" + thenOrder());
    }

    private String selectList() {
        return IntStream.range(0, width())
                .mapToObj(i -> dialect.selectable(
                                selection.sql(cells.get(i)), cells.get(i).type()) + " AS c" + i)
                .collect(joining(", "));
    }

    private String thenOrder() {
        return order.isEmpty() ? "" : ", " + orderBy();
    }
}
