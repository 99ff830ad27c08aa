package dev.readshape.engine.list;

import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.fetch.Rebuilder;
import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.follow.Supervisor;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.view.KeepWindow;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.query.Columns;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.work.Tasks;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One list, for readers on any thread. */
public final class ListShape {
    /** A query over more rows than this takes too long for the caller's thread, which may be an event loop. */
    private static final int MOST_INLINE_ROWS = 20_000;

    private static final int MOST_INLINE_TESTS = 100_000;
    private static final int MOST_RANKED_TEXTS = 100_000;

    /** The engine's parts that it works with. */
    public record Parts(
            Supervisor supervisor,
            Fetcher fetcher,
            Rebuilder rebuilder,
            TableCache cache,
            Tasks tasks,
            SpillFolder spillFolder) {}

    /** The partition is null for all of them. */
    private record Request(
            Layout layout, Columns columns, @Nullable Key partition, ListQuery query, boolean counted) {

        ListTables.Need from(HeldShape held) {
            return new ListTables.Need(held, columns, partition, query.usedColumns());
        }
    }

    private final String name;
    private final Parts parts;
    private final Supplier<ShapeState> state;
    private final ListTables tables;
    private final FirstPages firstPages;
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private volatile @Nullable ParsedQueries lastQueries;

    public ListShape(String name, Parts parts) {
        this.name = name;
        this.parts = parts;
        state = parts.supervisor().states().follow(ShapeKind.LIST, name, null);
        tables = new ListTables(name, parts.cache(), parts.rebuilder());
        firstPages = new FirstPages(name, parts);
    }

    public String name() {
        return name;
    }

    /** The shape as it is bound now. It throws if a migration has broken the shape. */
    public Shape shape() {
        return shapeState().layoutOrThrow().shape();
    }

    /**
     * Runs a query, written as a URL's parameters. It never blocks, and a wrong query throws at once.
     *
     * @param partition a value for each partition column, or none for every row
     * @param counted whether the answer must say how many rows there are without the limit
     */
    public CompletableFuture<Answer> query(
            List<String> partition, Map<String, List<String>> parameters, boolean counted) {
        ShapeState shapeState = shapeState();
        Layout layout = shapeState.layoutOrThrow();
        Request request = parse(layout, partition, parameters, counted);
        Optional<ReadshapeException> doubt = layout.keyParser().findStrayText(partition);
        if (doubt.isEmpty()) {
            return answer(shapeState, request);
        }
        // SQLite can store text among numbers, so such a partition is a mistake only if it has no rows.
        return answer(shapeState, parse(layout, partition, Map.of("limit", List.of("1")), false))
                .thenCompose(first -> {
                    try (first) {
                        if (first.heading().rows() == 0) {
                            throw doubt.get();
                        }
                    }
                    return answer(shapeState, request);
                });
    }

    private CompletableFuture<Answer> answer(ShapeState shapeState, Request request) {
        HeldShape held = shapeState instanceof ShapeState.Held inMemory && isKept(request) ? inMemory.shape() : null;
        Optional<Answer> quick = held == null ? Optional.empty() : answerAtOnce(held, request);
        if (quick.isPresent()) {
            return CompletableFuture.completedFuture(count(quick.get()));
        }
        return parts.tasks()
                .submit(() -> count((held == null ? Optional.<Answer>empty() : answerPatiently(held, request))
                        .orElseGet(() -> askSource(request))));
    }

    public ShapeState shapeState() {
        return state.get();
    }

    public Map<String, Long> figures() {
        return Map.of(
                "rowsWorkedOut",
                tables.rowsWorkedOutCount(),
                "partitionScans",
                tables.scanCount(),
                "headLoads",
                firstPages.loadCount());
    }

    public long hitCount() {
        return hits.sum();
    }

    public long missCount() {
        return misses.sum();
    }

    private Request parse(
            Layout layout, List<String> partition, Map<String, List<String>> parameters, boolean counted) {
        List<Column> partitionColumns = layout.shape().key();
        if (!partition.isEmpty() && partition.size() != partitionColumns.size()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "a partition of %s has %d part(s), not %d"
                            .formatted(name, partitionColumns.size(), partition.size()),
                    partitionColumns.isEmpty()
                            ? "leave the partition out"
                            : "give a value for each of " + partitionColumns);
        }
        ParsedQueries queries = lastQueries;
        if (queries == null || !queries.columns.isOf(layout.shape())) {
            queries = new ParsedQueries(layout.shape());
            lastQueries = queries;
        }
        boolean everything = partition.size() < partitionColumns.size();
        Key key = everything ? null : layout.keyParser().require(partition);
        return new Request(layout, queries.columns, key, queries.parse(parameters), counted);
    }

    private static boolean isKept(Request request) {
        KeepWindow window = request.layout().root().window();
        return window == null
                || new KeptBound(window, request.columns())
                        .confines(request.query().filter());
    }

    private Optional<Answer> answerAtOnce(HeldShape held, Request request) {
        Optional<Answer> page =
                request.counted() ? Optional.empty() : firstPages.atOnce(request.from(held), request.query());
        if (page.isPresent() && isKept(request)) {
            return page;
        }
        try {
            int mostRows = Math.min(
                    MOST_INLINE_ROWS,
                    MOST_INLINE_TESTS
                            / Math.max(1, ListQuery.weight(request.query().filter())));
            return tables.atOnce(request.from(held), mostRows)
                    .filter(table -> isKept(request))
                    .map(table ->
                            new MemoryAnswer(table, request.query(), true, request.counted(), parts.cache().pins));
        } catch (Undecided | PackedColumn.Unranked e) {
            return Optional.empty();
        }
    }

    private Optional<Answer> answerPatiently(HeldShape held, Request request) {
        Optional<Answer> page =
                request.counted() ? Optional.empty() : firstPages.patiently(request.from(held), request.query());
        if (page.isPresent() && isKept(request)) {
            return page;
        }
        ListTables.Built built = tables.build(request.from(held)).orElse(null);
        if (built == null) {
            return shapeState().successorOf(held).flatMap(moved -> answerPatiently(moved, request));
        }
        // The window has moved while the table was being built.
        if (!isKept(request)) {
            return Optional.empty();
        }
        for (boolean fromMemory = !built.fetched(); ; fromMemory = false) {
            try {
                return Optional.of(new MemoryAnswer(
                        built.table(), request.query(), fromMemory, request.counted(), parts.cache().pins));
            } catch (PackedColumn.Unranked e) {
                if (!isWorthRanking(e.column, built.table(), request.query())) {
                    return Optional.empty();
                }
                rank(e.column);
            } catch (Undecided e) {
                return Optional.empty();
            }
        }
    }

    /** For a short page of many texts, the source is quicker, unless this version of the table is asked again. */
    private static boolean isWorthRanking(PackedColumn column, ListTable table, ListQuery query) {
        int texts = column.entries.size;
        boolean shortPage = query.grouping() == null && ListOrder.roomFor(query.wantedRows()) < texts / 8;
        return texts <= MOST_RANKED_TEXTS && (!shortPage || table.wantRankingAgain());
    }

    private void rank(PackedColumn column) {
        List<Key> texts = IntStream.range(0, column.entries.size)
                .mapToObj(entry -> Key.of(column.entries.get(entry)))
                .toList();
        column.dictionary.offerRanks(parts.fetcher().ranks(column.type(), texts));
    }

    private Answer askSource(Request request) {
        SqlPrinter sql = new SqlPrinter(
                parts.fetcher().snapshotReads().dialect(),
                request.partition() == null ? null : List.of(request.partition()));
        SourceAnswer answer = new SourceAnswer(parts.spillFolder());
        try {
            try (SnapshotRead snapshot = parts.fetcher().snapshotReads().open(request.layout())) {
                answer.read(snapshot, sql, request.query(), request.counted());
            }
            parts.fetcher().awaitStream();
            return answer;
        } catch (RuntimeException e) {
            answer.close();
            throw e instanceof ReadshapeException failure ? blame(failure, request) : e;
        }
    }

    /** Only the database can find fault with a query on a type that only it knows. */
    private static ReadshapeException blame(ReadshapeException failure, Request request) {
        Columns columns = request.columns();
        boolean refused = failure.code() == ErrorCode.QUERY_FAILED || failure.code() == ErrorCode.SHAPE_BROKEN;
        boolean unchecked = Stream.concat(
                        columns.shape().key().stream().map(Column::type), columns.rows().types().stream())
                .anyMatch(type -> !type.kind().isComparable() && !type.equals(ColumnType.NESTED));
        return refused && unchecked
                ? new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        failure.getMessage(),
                        "check the query's values and operators against its fields' types",
                        failure)
                : failure;
    }

    private Answer count(Answer answer) {
        (answer.heading().fromMemory() ? hits : misses).increment();
        return answer;
    }
}
