package dev.readshape.engine.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Lineage;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.ValueKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A view whose groups come from a table's rows. */
public abstract class TableView extends View {
    final Selection selection;
    private @Nullable RowsView links;

    private boolean loadedWhole;

    /** The identity of the root whose expired rows take this view's groups with them; empty where there is none. */
    private String expiresWith = "";

    TableView(Selection selection) {
        super(selection.dialect);
        this.selection = selection;
    }

    public Selection selection() {
        return selection;
    }

    /** What a {@link Delta}'s rows hold of a table's row. */
    abstract List<Expr> deltaCells();

    /** Whether {@link #apply} can do more than give up. */
    abstract boolean isIncremental();

    /** Whether a delta's cells tell its row from every other. */
    boolean identifiesRows() {
        return false;
    }

    /** The cells that tell a row from the others of its group by its primary key; empty unless it holds them all. */
    Optional<IdentityCells> replacedCells() {
        List<Column> primaryKey = selection.table().primaryKey();
        if (!(this instanceof RowsView) || primaryKey.isEmpty()) {
            return Optional.empty();
        }
        boolean keyIsConstant = selection.ownsItsRows() && selection.hasPlainJoin();
        List<String> held = deltaCells().stream().map(selection::sql).toList();
        int[] cells = primaryKey.stream()
                .filter(column -> !keyIsConstant || !selection.matchedColumns().contains(column))
                .mapToInt(column -> held.indexOf(selection.sql(new Expr.ColumnRef(column))))
                .sorted()
                .toArray();
        return cells.length > 0 && cells[0] < 0 ? Optional.empty() : Optional.of(new IdentityCells(cells));
    }

    /** The query for whole groups: the key and then a row, ordered by key. */
    abstract Sql rangeQuery(Sql range);

    /** Columns that the SQL reads beyond the delta's. */
    List<Column> otherColumns() {
        return List.of();
    }

    public void loadWhole() {
        loadedWhole = true;
    }

    @Override
    public boolean isLoadedWhole() {
        return loadedWhole;
    }

    public void expireWith(RowsView root) {
        expiresWith = root.identity();
    }

    /** Has a union come and go as this view does. */
    <V extends TableView> V heldAlike(V union) {
        TableView same = union;
        same.loadedWhole = loadedWhole;
        same.expiresWith = expiresWith;
        return union;
    }

    /** Tells whether a delta concerns a view that it was shared with, rather than only the cells that others need. */
    public Predicate<Delta> concerns(TableView own) {
        List<String> cells = deltaCells().stream().map(selection::sql).toList();
        int[] used = own.deltaCells().stream()
                .map(selection::sql)
                .mapToInt(cells::indexOf)
                .distinct()
                .toArray();
        return used.length == cells.size()
                ? delta -> true
                : delta -> delta.removed() == null
                        || delta.added() == null
                        || !new Row(delta.removed(), 0, cells.size())
                                .agrees(new Row(delta.added(), 0, cells.size()), used);
    }

    record Index(String name, String statement) {}

    /** An index that would find one key's rows, unless the source has one. */
    Optional<Index> missingIndex(Catalog catalog) {
        List<String> terms = Stream.concat(selection.scannedKey().stream().map(selection::sql), orderTerms().stream())
                .map(term -> term.replaceAll("\\bt\\.(?=\")", ""))
                .toList();
        List<Column> leading = (selection.forms.isEmpty()
                        ? otherColumns().stream().limit(1)
                        : selection.scannedKey().stream().flatMap(part -> part.columns().stream()))
                .toList();
        Table table = scannedTable();
        String name = leading.stream()
                .map(Column::name)
                .collect(joining("_", table.name().name() + "_", ""));
        return leading.isEmpty() || catalog.hasIndexOn(table, leading)
                ? Optional.empty()
                : Optional.of(
                        new Index(name, dialect.createIndex(table, name, terms, catalog.canIndexConcurrently(table))));
    }

    /** Those of its {@code ORDER BY}. */
    List<String> orderTerms() {
        return List.of();
    }

    /** Whether it has {@link #links}. */
    public boolean needsLinks() {
        return selection.through != null && isEnumerable();
    }

    /** The view that maps a far row's key to the keys of the groups that it is in. It is this view's alone. */
    public synchronized RowsView links() {
        if (links == null) {
            Plan.SemiJoin through = requireNonNull(selection.through);
            links = RowsView.reverse(
                    Plan.Lookup.joining(scannedTable(), through.linked(), through.key()), scannedKey(), dialect);
            if (loadedWhole && links.isEnumerable()) {
                links.loadWhole();
            }
        }
        return links;
    }

    /** The keys of the groups that a group of {@link #links()} leads to. */
    public Set<Key> linkedKeys(byte[] linksGroup) {
        return links().keysIn(linksGroup, scannedKey(), selection.forms);
    }

    /** Adds the keys of the groups that some far rows are in. Returns false where they are too many to list. */
    public boolean collectLinkedKeys(SnapshotRead snapshot, List<Key> farKeys, int mostRows, Set<Key> into) {
        return links().collectKeys(snapshot, farKeys, scannedKey(), selection.forms, mostRows, into);
    }

    @Override
    public String definition() {
        List<Object> facts = watches().stream()
                .<Object>map(watch -> List.of(
                        watch.table().primaryKey(),
                        watch.columns().stream()
                                .map(column ->
                                        List.of(column.name(), column.type(), column.nullable(), column.generated()))
                                .toList()))
                .toList();
        return List.of(
                        super.definition(),
                        deltaCells().stream().map(selection::sql).toList(),
                        facts,
                        loadedWhole,
                        expiresWith)
                + Optional.ofNullable(selection.table().lineage())
                        .map(Lineage::definition)
                        .orElse("");
    }

    @Override
    String lifetime() {
        return loadedWhole + expiresWith;
    }

    /**
     * A cell that no delta has would cost the others their deltas. SQL that only
     * the source knows can be slow, fail or be redefined, so it stays with those who wrote it.
     */
    @Override
    String sharingKey() {
        List<String> opaque = deltaCells().stream()
                .filter(cell -> cell instanceof Expr.Fragment fragment && fragment.equivalent() == null)
                .map(selection::sql)
                .distinct()
                .sorted()
                .toList();
        return List.of(identity(), isIncremental(), opaque).toString();
    }

    @Override
    public boolean isEnumerable() {
        return selection.hasPlainJoin() && !selection.hasParameters();
    }

    @Override
    public int guardCells() {
        if (isEnumerable()) {
            return -1;
        }
        return selection.hasPlainJoin() && selection.through == null
                ? selection.lookup.key().size()
                : 0;
    }

    @Override
    public List<TableFeed> feeds() {
        Table table = selection.table();
        if (table.lineage() != null) {
            return table.lineage().bases().stream().map(this::feed).toList();
        }
        List<Column> matched = selection.matchedColumns();
        Plan.SemiJoin through = selection.through;
        if (through == null) {
            return List.of(
                    isEnumerable()
                            ? new TableFeed(
                                    TableFeed.Role.ROWS,
                                    table,
                                    matched,
                                    selection.computedKey,
                                    selection.forms,
                                    readColumns())
                            : guard(table, matched.subList(0, guardCells()), readColumns()));
        }
        return isEnumerable()
                ? List.of(
                        new TableFeed(TableFeed.Role.FAR_ROWS, table, matched, selection.farForms, readColumns()),
                        new TableFeed(
                                TableFeed.Role.LINKS, scannedTable(), scannedKey(), selection.forms, through.linked()))
                : List.of(
                        guard(table, List.of(), readColumns()),
                        guard(
                                scannedTable(),
                                List.of(),
                                Stream.concat(scannedKey().stream(), through.linked().stream())
                                        .toList()));
    }

    /** The table that a load runs through. */
    public Table scannedTable() {
        return selection.lookup.table();
    }

    /** Its columns that make up the key. */
    public List<Column> scannedKey() {
        return selection.lookup.key();
    }

    /** The parts of the key, each as SQL over that table under the alias {@code t}. */
    public List<String> scannedKeySql() {
        return selection.scannedKey().stream().map(selection::sql).toList();
    }

    public List<ColumnType> scannedKeyTypes() {
        return selection.scannedKey().stream().map(Expr::type).toList();
    }

    /** The key that a row of just the key's values makes. None may be NULL. */
    public Key keyOf(Row values) {
        return requireNonNull(
                DeltaMaker.key(values, IntStream.range(0, values.width()).toArray(), selection.forms, new Buffer()));
    }

    /** Reads every group that has rows within a condition over the scanned table, whose alias is {@code t}. */
    public void scan(SnapshotRead snapshot, Sql range, BiConsumer<Key, byte[]> groups) {
        int[] cells = IntStream.range(0, selection.forms.size()).toArray();
        Buffer scratch = new Buffer();
        GroupCollector collector = new GroupCollector(
                this,
                cells.length,
                capacity(),
                key -> requireNonNull(DeltaMaker.key(key, cells, selection.forms, scratch)),
                groups);
        snapshot.scan(rangeQuery(range), withCells(scannedKeyTypes()), collector::add);
        collector.finish();
    }

    List<Column> readColumns() {
        Expr where = selection.where;
        return Stream.of(
                        selection.matchedColumns(),
                        selection.computedKey.stream()
                                .flatMap(part -> part.columns().stream())
                                .toList(),
                        where == null ? List.<Column>of() : where.columns(),
                        deltaCells().stream()
                                .flatMap(cell -> cell.columns().stream())
                                .toList(),
                        otherColumns())
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    /** A column as an input, or a fragment over its arguments; null unless the stream's rows are enough to work it out. */
    @Nullable
    Expr formula(Expr expression) {
        if (!dialect.streamsRows()
                || selection.table().lineage() != null
                || !expression.find(Expr.OuterRef.class).isEmpty()
                || expression.columns().stream()
                        .anyMatch(column -> column.generated() || column.type().kind() == ValueKind.OPAQUE)) {
            return null;
        }
        return RowFormula.of(expression);
    }

    /** One item for each name, in an order that does not depend on the model's. */
    static <T> List<T> sorted(Stream<T> items, Function<T, String> name) {
        return List.copyOf(items.collect(Collectors.toMap(name, item -> item, (first, second) -> first, TreeMap::new))
                .values());
    }

    /** Each column is followed by a comma. */
    String selectableRangeKey() {
        List<String> key = selection.rangeKey();
        return IntStream.range(0, key.size())
                .mapToObj(i -> dialect.selectable(key.get(i), scannedKeyTypes().get(i)) + " AS g" + i + ", ")
                .collect(joining());
    }

    private TableFeed feed(Lineage.Base base) {
        List<Column> key = base.key();
        return key != null && isEnumerable()
                ? new TableFeed(TableFeed.Role.BASE, base.table(), key, selection.forms, base.reads())
                : new TableFeed(TableFeed.Role.UNKEYED_BASE, base.table(), List.of(), List.of(), base.reads());
    }

    private TableFeed guard(Table table, List<Column> key, List<Column> reads) {
        return new TableFeed(TableFeed.Role.GUARD, table, key, selection.forms.subList(0, key.size()), reads);
    }
}
