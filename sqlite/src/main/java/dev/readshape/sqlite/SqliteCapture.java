package dev.readshape.sqlite;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.SqlWork;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.source.WriteTransaction;
import dev.readshape.plan.work.Patience;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One instance's change table and triggers. SQLite does not say which table a migration touched, and one can change
 * values without a trace in any table's SQL. So its one schema version stamps every table.
 */
final class SqliteCapture implements Capture {
    private static final String COST_WHILE_STOPPED = String.format(
            Locale.ROOT,
            "While the server is stopped, as while it runs, each changed row adds one or two rows to the change table, which"
                    + " trims itself to %,d. After missing more, a start loads again. `readshape teardown` ends the cost.",
            ChangeTable.MOST_ROWS);

    private static final String USE_WAL = "PRAGMA journal_mode = WAL";
    /** Short, since {@code fresh} reads wait for a repair. */
    private static final int MEND_BUSY_TIMEOUT_MILLIS = 250;

    private static final Duration MEND_WAIT_FOR_QUIET = Duration.ofMillis(500);

    /** An inspection of these watches, which began with the file in this state and generation. */
    private record Inspected(FileState state, int generation, List<Watch> watches, Inspection inspection) {}

    private final SqliteSource source;
    private final ChangeTable log;
    private final CoverageView coverage;

    private final String runSetup;
    private volatile @Nullable Inspected inspected;
    /** The last inspection that a stream found to be of an earlier schema, whatever {@code stat} shows. */
    private volatile @Nullable Inspected outdated;
    /** Where a stream with no position starts, if the log still has it. The rows before it are of no use. */
    private volatile @Nullable Position start;

    SqliteCapture(SqliteSource source, String instance) {
        this.source = source;

        log = new ChangeTable(instance);
        coverage = new CoverageView("readshape_" + instance + "_coverage");
        runSetup = Capture.setupHint(instance);
    }

    @Override
    public Report setup(List<Watch> watches, SetupOptions options) {
        return source.withConnection(connection -> {
            List<String> statements = new ArrayList<>();
            List<String> notes = new ArrayList<>(List.of(COST_WHILE_STOPPED));
            if (!isWal(connection)) {
                statements.add(USE_WAL);
                notes.add(
                        0,
                        "The database uses write-ahead logging from now on; otherwise a reader would make the application's writes fail.");
                Jdbc.execute(connection, options.dryRun() ? List.of() : statements);
            }
            List<Table> tables = watches.stream().map(Watch::table).toList();
            statements.addAll(run(connection, same -> plan(same, keysOf(watches), tables), options.dryRun()));
            return new Report(statements, notes);
        });
    }

    @Override
    public Report teardown(boolean dryRun) {
        return source.withConnection(connection -> new Report(run(connection, this::planTeardown, dryRun), List.of()));
    }

    @Override
    public List<String> mend(List<Watch> watches) {
        return source.withConnection(connection -> {
            SqlWork<List<String>> plan = same -> planRepair(same, watches);
            boolean needsWal = wasSetUp(connection) && !isWal(connection);
            if (!needsWal && run(connection, plan, true).isEmpty()) {
                return List.of();
            }
            // The migration may not be over. Without the change table, though, its writes are failing already.
            if (log.width(connection).isPresent()) {
                WriteTransaction.awaitQuiet(source, MEND_WAIT_FOR_QUIET);
            }
            List<String> statements = new ArrayList<>();
            Jdbc.execute(connection, "PRAGMA busy_timeout = " + MEND_BUSY_TIMEOUT_MILLIS);
            try {
                if (needsWal && Jdbc.strings(connection, USE_WAL).contains("wal")) {
                    statements.add(USE_WAL);
                }
                statements.addAll(run(connection, plan, false));
                return statements;
            } finally {
                Jdbc.execute(connection, "PRAGMA busy_timeout = " + SqliteFile.BUSY_TIMEOUT_MILLIS);
            }
        });
    }

    /** A migration that {@code stat} has yet to show cannot get past a mark, which checks the schema too. */
    @Override
    public synchronized Inspection inspect(List<Watch> watches) {
        SqliteFile file = source.file();
        FileState state = file.state();
        if (state.database() == null) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE, "cannot find " + file.path(), "put the database back");
        }
        int generation = file.generation();
        Inspected last = inspected;
        boolean comparable = last != null
                && !last.equals(outdated)
                && last.generation() == generation
                && last.watches().equals(watches);
        if (last != null && comparable && state.seemsUnchangedSince(last.state())) {
            return last.inspection();
        }
        Inspection inspection = source.withConnection(
                connection -> inspect(connection, watches, last != null && comparable ? last.inspection() : null));
        inspected = new Inspected(state, generation, watches, inspection);
        return inspection;
    }

    /** Every migration, and every other file, ends the stream with a gap before a mark can be reached. */
    @Override
    public Optional<String> unannouncedStamp(Patience patience) {
        return Optional.of("");
    }

    @Override
    public ChangeStream open(List<Watch> watches, @Nullable Position after) {
        return source.withConnection(connection -> {
            connection.setAutoCommit(false);
            String stamp = vouchedStamp(connection);
            Map<String, List<String>> covered = coverage.read(connection).orElse(Map.of());
            Map<String, LoggedTable> tables = new HashMap<>();
            for (int i = 0; i < watches.size(); i++) {
                String name = watches.get(i).table().name().name();
                tables.put(name, new LoggedTable(i, watches.get(i), covered.getOrDefault(name, List.of())));
            }
            Position known = start;
            Position from = after == null && known != null && log.contains(connection, known) ? known : after;
            return new SqliteStream(source, log, tables, stamp, from, confirmed -> start = confirmed);
        });
    }

    /** The schema that was last inspected, so that a migration between that and the stream's opening is a gap too. */
    private String vouchedStamp(Connection connection) throws SQLException {
        String present = source.schemaStamp(connection);
        Inspected last = inspected;
        if (last == null || last.inspection().schemaStamp().equals(present)) {
            return present;
        }
        outdated = last;
        return last.inspection().schemaStamp();
    }

    /** The tables' states in the earlier inspection hold for as long as the schema stays the same. */
    private Inspection inspect(Connection connection, List<Watch> watches, @Nullable Inspection earlier)
            throws SQLException {
        connection.setAutoCommit(false);
        String stamp = source.schemaStamp(connection);
        boolean sameSchema = earlier != null && earlier.schemaStamp().equals(stamp);
        boolean hasLog = log.width(connection).isPresent();
        boolean wasSetUp = hasLog || wasSetUp(connection);
        Optional<Position> last = hasLog ? log.last(connection) : Optional.empty();
        if (inspected == null) {
            start = last.orElse(null);
        }
        String problem = null;
        if (!wasSetUp) {
            problem = "change capture is not set up in the source";
        } else if (last.isEmpty()) {
            problem = "the change table has been " + (hasLog ? "emptied" : "dropped");
        } else if (!isWal(connection)) {
            problem = "the database no longer uses write-ahead logging";
        }
        long rows = last.isEmpty()
                ? 0
                : last.get().offset()
                        + 1
                        - Jdbc.one(connection, "SELECT min(seq) FROM " + log.sql(), row -> row.getLong(1));
        return new Inspection(
                stamp,
                earlier != null && sameSchema ? earlier.tables() : states(connection, watches),
                problem == null ? null : new Inspection.Fault(problem, runSetup),
                wasSetUp,
                new Inspection.Backlog(rows, "rows", COST_WHILE_STOPPED, false));
    }

    private Map<TableName, Inspection.TableState> states(Connection connection, List<Watch> watches)
            throws SQLException {
        String version = SqliteSource.schemaVersion(connection);
        Map<String, List<String>> covered = coverage.read(connection).orElse(Map.of());
        Map<String, String> working = log.workingTriggers(connection);
        Map<TableName, Inspection.TableState> states = new HashMap<>();
        for (Watch watch : watches) {
            List<String> logged = covered.get(watch.table().name().name());
            boolean hasTriggers = watch.table().unsupported() == null;
            boolean captured = hasTriggers
                    && logged != null
                    && logged.containsAll(names(watch))
                    && working.entrySet()
                            .containsAll(log.triggers(connection, watch.table(), logged)
                                    .entrySet());
            Inspection.Fault fault =
                    new Inspection.Fault("changes to " + watch.table() + " are not all being captured", runSetup);
            if (captured || exists(connection, watch.table())) {
                states.put(
                        watch.table().name(),
                        new Inspection.TableState(version, Map.of(), captured || !hasTriggers ? null : fault));
            }
        }
        return states;
    }

    /** Teardown removes all three in one transaction, so any that remains shows that it has not run. */
    private boolean wasSetUp(Connection connection) throws SQLException {
        return !planTeardown(connection).isEmpty();
    }

    private List<String> planTeardown(Connection connection) throws SQLException {
        List<String> statements = new ArrayList<>();
        log.existingTriggers(connection).keySet().forEach(name -> statements.add("DROP TRIGGER " + Names.quote(name)));
        log.width(connection).ifPresent(width -> statements.add("DROP TABLE " + log.sql()));
        coverage.read(connection).ifPresent(covered -> statements.add(coverage.drop()));
        return statements;
    }

    /** The watches stand in only for a record that is missing, so a server never undoes a setup for a newer model. */
    private List<String> planRepair(Connection connection, List<Watch> watches) throws SQLException {
        if (!wasSetUp(connection)) {
            return List.of();
        }
        List<Table> tables = SqliteTables.read(connection);
        return plan(connection, coverage.read(connection).orElseGet(() -> keysOf(watches)), tables);
    }

    /** The statements that make capture log exactly these columns, of those tables that exist. */
    private List<String> plan(Connection connection, Map<String, List<String>> logged, List<Table> tables)
            throws SQLException {
        List<String> statements = new ArrayList<>();
        Optional<Integer> width = log.width(connection);
        if (width.isEmpty()) {
            statements.add(log.create());
        }
        for (int i = width.orElse(0);
                i < logged.values().stream().mapToInt(List::size).max().orElse(0);
                i++) {
            statements.add("ALTER TABLE %s ADD v%s".formatted(log.sql(), i));
        }
        if (width.isEmpty() || log.last(connection).isEmpty()) {
            statements.add(log.addFirstRow());
        }
        Optional<Map<String, List<String>>> covered = coverage.read(connection);
        if (!covered.equals(Optional.of(logged))) {
            covered.ifPresent(other -> statements.add(coverage.drop()));
            statements.add(coverage.create(logged));
        }
        Map<String, String> working = log.workingTriggers(connection);
        Map<String, String> wanted = new TreeMap<>(log.trimTrigger());
        for (Table table : tables) {
            List<String> columns = logged.get(table.name().name());
            if (columns != null && table.unsupported() == null) {
                wanted.putAll(log.triggers(connection, table, columns));
            }
        }
        log.existingTriggers(connection).forEach((name, sql) -> {
            if (!sql.equals(wanted.get(name)) || !working.containsKey(name)) {
                statements.add("DROP TRIGGER " + Names.quote(name));
            }
        });
        wanted.values().stream().filter(sql -> !working.containsValue(sql)).forEach(statements::add);
        return statements;
    }

    /** Takes the write lock only where there is something to do, and then plans again, since another may have been first. */
    private static List<String> run(Connection connection, SqlWork<List<String>> plan, boolean dryRun)
            throws SQLException {
        List<String> planned = inTransaction(connection, "BEGIN", plan);
        return dryRun || planned.isEmpty()
                ? planned
                : inTransaction(connection, "BEGIN IMMEDIATE", same -> {
                    List<String> statements = plan.run(same);
                    Jdbc.execute(same, statements);
                    return statements;
                });
    }

    private static <T> T inTransaction(Connection connection, String begin, SqlWork<T> work) throws SQLException {
        Jdbc.execute(connection, begin);
        try {
            T result = work.run(connection);
            Jdbc.execute(connection, "COMMIT");
            return result;
        } catch (SQLException | RuntimeException | Error e) {
            Jdbc.rollBack(connection, e);
            throw e;
        }
    }

    private static boolean exists(Connection connection, Table table) throws SQLException {
        return !Jdbc.strings(
                        connection,
                        "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE",
                        table.name().name())
                .isEmpty();
    }

    private static boolean isWal(Connection connection) throws SQLException {
        return Jdbc.strings(connection, "PRAGMA journal_mode").contains("wal");
    }

    /** A view or a virtual table is watched only so that a migration is noticed. */
    private static Map<String, List<String>> keysOf(List<Watch> watches) {
        Map<String, List<String>> keys = new TreeMap<>();
        watches.stream()
                .filter(watch -> watch.table().unsupported() == null)
                .forEach(watch -> keys.put(watch.table().name().name(), LoggedTable.wantedColumns(watch)));
        return keys;
    }

    private static List<String> names(Watch watch) {
        return watch.keys().stream().map(Column::name).toList();
    }
}
