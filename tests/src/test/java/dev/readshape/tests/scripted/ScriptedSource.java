package dev.readshape.tests.scripted;

import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.CurrentRow;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.SingleRead;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlWork;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Patience;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** One engine's connection to a {@link History}. It behaves like PostgreSQL, but each call waits for the script. */
final class ScriptedSource implements Source, Capture {
    final Gate snapshots = new Gate();
    final Gate rows = new Gate();
    final Gate marks = new Gate();

    /** The threads that found a snapshot too old and have not had another, each with that snapshot. */
    final Map<Thread, BitSet> retrying = new ConcurrentHashMap<>();

    private final History history;
    private final Queries queries;
    private final Dialect dialect;
    private volatile @Nullable ScriptedStream stream;

    ScriptedSource(History history, Queries queries, Dialect sqlite) {
        this.history = history;
        this.queries = queries;
        dialect = (Dialect) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Dialect.class},
                (self, method, given) -> Set.of("streamsRows", "hasRoundTrips").contains(method.getName())
                        ? true
                        : method.invoke(sqlite, given));
    }

    /** Null while none is open. */
    @Nullable
    ScriptedStream stream() {
        ScriptedStream last = stream;
        return last == null || last.isClosed() ? null : last;
    }

    @Override
    public String description() {
        return "a scripted source";
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public Catalog catalog() {
        return new Schema();
    }

    /** A read of no table is not held, since the engine makes those by the clock. */
    @Override
    public SnapshotRead read(Collection<Table> tables) {
        if (!tables.isEmpty()) {
            snapshots.pass();
            retrying.remove(Thread.currentThread());
        }
        return new Read(history.snapshot(), !tables.isEmpty());
    }

    @Override
    public Optional<Snapshot> readOnce(SingleRead read, Patience patience) {
        snapshots.pass();
        if (read.earlier() != null && !read.earlier().test(history.snapshot())) {
            return Optional.empty();
        }
        History.Visible seen = history.snapshot();
        rows.pass();
        queries.run(history.state(seen.ids()), read.sql())
                .forEach(row -> read.rows().accept(withJson(row, read.columns())));
        return Optional.of(history.snapshot());
    }

    @Override
    public Optional<String> unannouncedStamp(Patience patience) {
        return Optional.of("");
    }

    /** SQLite gives JSON as text. */
    private static Row withJson(Row row, List<ColumnType> columns) {
        Buffer cells = new Buffer();
        for (int i = 0; i < columns.size(); i++) {
            Value value = row.get(i);
            (columns.get(i).equals(ColumnType.NESTED) && value.isText()
                            ? Value.ofJson(new Buffer().put(value.asBytes()))
                            : value)
                    .writeTo(cells);
        }
        return new Row(cells.toArray(), 0, columns.size());
    }

    @Override
    public Capture capture(String instance) {
        return this;
    }

    @Override
    public Inspection inspect(List<Watch> watches) {
        Map<TableName, Inspection.TableState> tables = new HashMap<>();
        watches.forEach(watch -> tables.put(
                watch.table().name(),
                new Inspection.TableState(
                        history.rewrites(watch.table().name().name()).toString(), Map.of(), null)));
        return new Inspection("1", tables, null, true, new Inspection.Backlog(0, "bytes", "", false));
    }

    @Override
    public ChangeStream open(List<Watch> watches, @Nullable Position after) {
        ScriptedStream opened = new ScriptedStream(history, marks, watches, after);
        stream = opened;
        return opened;
    }

    @Override
    public void close() {
        List.of(snapshots, rows, marks).forEach(gate -> gate.end(true));
    }

    @Override
    public Report setup(List<Watch> watches, SetupOptions options) {
        throw new UnsupportedOperationException("capture is always set up");
    }

    @Override
    public Report teardown(boolean dryRun) {
        throw new UnsupportedOperationException("capture is always set up");
    }

    @Override
    public WriteDialect writes() {
        throw new UnsupportedOperationException("only the script writes");
    }

    @Override
    public <T> T withConnection(SqlWork<T> work) {
        throw new UnsupportedOperationException("only the script writes");
    }

    @Override
    public <T> T probe(Probe.Access access, Duration limit, Function<Probe, T> work) {
        throw new UnsupportedOperationException("nothing is measured here");
    }

    private final class Read implements SnapshotRead {
        private final History.Visible seen;

        /** Whether the first query has yet to wait for its rows. Later ones read the same snapshot, so they need not. */
        private boolean held;

        private boolean tooOld;

        Read(History.Visible seen, boolean held) {
            this.seen = seen;
            this.held = held;
        }

        @Override
        public Snapshot snapshot() {
            return new Snapshot() {
                @Override
                public boolean sees(long id) {
                    tooOld |= !seen.sees(id);
                    return seen.sees(id);
                }

                @Override
                public long offset() {
                    return seen.offset();
                }

                @Override
                public boolean addsOnly(Snapshot earlier, LongPredicate among) {
                    return seen.addsOnly(earlier, among);
                }
            };
        }

        @Override
        public void scan(Sql sql, List<ColumnType> columns, Consumer<CurrentRow> taker) {
            if (held) {
                held = false;
                rows.pass();
            }
            queries.run(history.state(seen.ids()), sql).forEach(row -> taker.accept(row::copy));
        }

        @Override
        public void close() {
            if (held && tooOld) {
                retrying.put(Thread.currentThread(), seen.ids());
            }
        }
    }
}
