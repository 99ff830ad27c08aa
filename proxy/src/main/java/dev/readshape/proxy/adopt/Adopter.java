package dev.readshape.proxy.adopt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.Adoption;
import dev.readshape.engine.Engine;
import dev.readshape.engine.follow.AdoptedSet;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ProxySpec;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import dev.readshape.postgres.ProxiedCatalog;
import dev.readshape.postgres.ProxiedSource;
import dev.readshape.sql.QueryCompiler;
import dev.readshape.sql.Strategy;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a strategy to each statement that comes again, on a thread of its own, and lets go of those that gain nothing. */
public final class Adopter implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Adopter.class.getName());
    private static final ProxySpec ALL_TABLES = new ProxySpec(List.of(), null);
    private static final int MOST_WAITING = 500;
    private static final int MOST_AT_ONCE = 10;
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    private static final Duration WHILE_FULL = Duration.ofSeconds(30);

    /** Adopting keeps the source busy too. After a first burst of this length, it takes no more than a share of the time. */
    private static final Duration BURST = Duration.ofSeconds(10);

    private static final int TIME_PER_WORK = 10;

    /** Loads the classes that the first statement would wait for. */
    private static final String REHEARSAL = """
            SELECT a, count(*) FROM (VALUES (1, 'b')) v(a, b) LEFT JOIN (SELECT 1 AS c) w ON c = a WHERE a = :a GROUP BY a ORDER BY 1 LIMIT 1""";

    private final Engine engine;
    private final Adoption adoption;
    private final ProxiedSource source;
    private final StatementRegistry registry;
    private final SavedStatements saved;
    private final DropPolicy dropPolicy = new DropPolicy();
    private final BlockingQueue<Permit> waiting = new ArrayBlockingQueue<>(MOST_WAITING);
    private final Deque<StatementForm> remembered = new ArrayDeque<>();
    private final Worker worker;
    private volatile @Nullable AdoptedStatements adopted;

    /** When all work so far will have been made up for. */
    private long paidOffNanos = System.nanoTime();

    public Adopter(Engine engine, ProxiedSource source, StatementRegistry registry) {
        this.engine = engine;
        this.source = source;
        this.registry = registry;
        adoption = engine.adoption();
        saved = new SavedStatements(engine.options().dataFolder());
        worker = new Worker(adoption.threads(), "adopt", Duration.ofSeconds(1), this::step);
    }

    public void start() {
        remembered.addAll(saved.read());
        remembered.forEach(form -> registry.find(form.template()).isRepeated = true);
        try {
            Optional.ofNullable(refresh())
                    .ifPresent(first -> QueryCompiler.compile(
                            Statement.parse(REHEARSAL, SqlLexer.POSTGRES), first.catalog.usual()));
        } catch (ReadshapeException e) {
            LOG.log(Level.WARNING, "the proxy will pass everything for now: " + e.getMessage());
        }
        worker.start();
    }

    /** Null while there is none, as just after a migration. Any thread. */
    public @Nullable CatalogState state() {
        AdoptedStatements last = adopted;
        if (last != null && last.state.isCurrent()) {
            return last.state;
        }
        if (adoption.present() != null) {
            worker.wake();
        }
        return null;
    }

    public ProxySpec spec() {
        return requireNonNullElse(engine.model().proxy(), ALL_TABLES);
    }

    @Override
    public void close() {
        worker.close();
    }

    private boolean step() {
        long start = System.nanoTime();
        if (paidOffNanos - start > BURST.toNanos() * TIME_PER_WORK) {
            Waits.sleep(Duration.ofMillis(100));
            return true;
        }
        AdoptedStatements present = refresh();
        boolean worked = present != null && adopt(present);
        if (present != null) {
            dropWorthless(present);
            if (remembered.isEmpty() && worked) {
                saved.write(present.forms());
            }
        }
        paidOffNanos = Math.max(paidOffNanos - start, 0) + start + (System.nanoTime() - start) * TIME_PER_WORK;
        return worked;
    }

    /** Starts over after a migration, or a reload that changes the proxy's tables. */
    private @Nullable AdoptedStatements refresh() {
        AdoptedStatements last = adopted;
        ProxySpec spec = spec();
        if (last != null && last.isFor(spec)) {
            return last;
        }
        adopted = null;
        if (last != null) {
            last.state.end();
            last.drop(last.statements());
        }
        AdoptedSet set = adoption.present();
        if (set == null) {
            return null;
        }
        ProxiedCatalog catalog = source.catalog();
        List<String> ownProbe = engine.source()
                .withConnection(connection -> Jdbc.one(connection, SessionContext.PROBE, row -> {
                    List<String> values = new ArrayList<>();
                    while (values.size() < row.getMetaData().getColumnCount()) {
                        values.add(requireNonNullElse(row.getString(values.size() + 1), ""));
                    }
                    return values;
                }));
        adopted = new AdoptedStatements(
                new CatalogState(adoption, set, catalog, ownProbe, this::offer), catalog, set, adoption, spec);
        return adopted;
    }

    private boolean offer(Permit permit) {
        permit.statement.waitingIn = permit.context.state;
        boolean isTaken = waiting.offer(permit);
        worker.wake();
        return isTaken;
    }

    private boolean adopt(AdoptedStatements present) {
        List<Permit> permits = new ArrayList<>();
        waiting.drainTo(permits, MOST_AT_ONCE);
        if (permits.isEmpty() && remembered.isEmpty()) {
            return false;
        }
        permits.removeIf(permit -> !permit.context.state.equals(present.state) || permit.isRevoked);
        Map<Permit, MemoryRoute> routes = new HashMap<>();
        for (Permit permit : permits) {
            attempt(
                    present,
                    permit.statement,
                    () -> StatementForm.of(permit, present.catalog),
                    form -> present.route(permit, form).ifPresent(route -> routes.put(permit, route)));
            permit.statement.waitingIn = null;
        }
        for (int i = permits.size(); i < MOST_AT_ONCE && !remembered.isEmpty(); i++) {
            StatementForm form = remembered.remove();
            attempt(present, registry.find(form.template()), () -> form, same -> {});
        }
        try {
            if (!routes.isEmpty() || permits.isEmpty()) {
                adoption.apply();
            }
        } catch (ReadshapeException e) {
            present.state.revoke(routes::containsKey);
            throw e;
        }
        routes.forEach((permit, route) -> {
            permit.route = route;
            route.beforeAskingSource(requireNonNull(permit.first));
        });
        permits.forEach(permit -> permit.first = null);
        return true;
    }

    /** Whatever goes wrong, the statement is only passed. */
    private void attempt(
            AdoptedStatements present,
            TrackedStatement statement,
            Supplier<StatementForm> formOf,
            Consumer<StatementForm> then) {
        try {
            StatementForm form = formOf.get();
            if (statement.isForgotten || (present.isFull() && !present.holds(form))) {
                suspend(present, statement, WHILE_FULL, "there is no room for another statement");
                return;
            }
            present.adopt(statement, form);
            then.accept(form);
        } catch (ReadshapeException e) {
            suspend(present, statement, AFTER_FAILURE, "the source could not be asked about it");
        } catch (RuntimeException | StackOverflowError e) {
            // Its message may quote the statement.
            LOG.log(
                    Level.WARNING,
                    "a statement is passed after an internal error: %s at %s"
                            .formatted(
                                    e.getClass().getName(),
                                    Stream.of(e.getStackTrace()).limit(3).toList()));
            statement.place(present.state, Strategy.PASSED, "it could not be examined");
        }
    }

    /** Its other forms, if any are held, carry on. */
    private static void suspend(
            AdoptedStatements present, TrackedStatement statement, Duration duration, String reason) {
        if (!statement.isAdopted) {
            statement.suspend(duration, reason);
            present.state.revoke(permit -> permit.statement.equals(statement));
        }
    }

    private void dropWorthless(AdoptedStatements present) {
        Set<TrackedStatement> worthless = dropPolicy.findWorthless(present);
        if (!worthless.isEmpty()) {
            present.drop(worthless);
            saved.write(present.forms());
            adoption.apply();
        }
    }
}
