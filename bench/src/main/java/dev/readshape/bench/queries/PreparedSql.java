package dev.readshape.bench.queries;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.readshape.bench.queries.Operation.Call;
import dev.readshape.testkit.Database;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The peer: prepared statements, with the kind of plan and the number of connections that cost PostgreSQL least for each. */
final class PreparedSql extends Side implements AutoCloseable {
    private static final List<String> PLANS = List.of("force_generic_plan", "force_custom_plan");
    private static final List<Integer> CONNECTIONS = List.of(1, 3);

    private final Map<String, List<SqlSession>> sessionsByPlan = new HashMap<>();
    private final Map<String, List<SqlSession>> sessionsByRead = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    PreparedSql(Database database, long pid, SqlSession writer, List<Call> writes) throws SQLException {
        super(List.of(pid), writer, writes);
        for (String plan : PLANS) {
            List<SqlSession> sessions = new ArrayList<>();
            sessionsByPlan.put(plan, sessions);
            while (sessions.size() < Collections.max(CONNECTIONS)) {
                SqlSession session = new SqlSession(database);
                session.plan(plan);
                sessions.add(session);
            }
        }
    }

    /** Tries each way on these calls of one read, keeps the best, and returns its figure. */
    double tune(List<Call> calls, double seconds) throws Exception {
        String read = calls.get(0).operation().name();
        NavigableMap<Double, List<SqlSession>> byRate = new TreeMap<>();
        for (List<SqlSession> all : sessionsByPlan.values()) {
            for (int connections : CONNECTIONS) {
                List<SqlSession> sessions = all.subList(0, connections);
                sessionsByRead.put(read, sessions);
                warm(Iterators.cycle(calls), seconds / 4);
                byRate.put(warm(Iterators.cycle(calls), seconds), sessions);
            }
        }
        sessionsByRead.put(read, byRate.lastEntry().getValue());
        return byRate.lastKey();
    }

    @Override
    void read(List<Call> calls) throws Exception {
        List<SqlSession> sessions =
                requireNonNull(sessionsByRead.get(calls.get(0).operation().name()));
        List<Future<?>> running = new ArrayList<>();
        for (List<Call> share : Lists.partition(calls, (calls.size() + sessions.size() - 1) / sessions.size())) {
            SqlSession session = sessions.get(running.size());
            running.add(threads.submit(() -> {
                for (Call call : share) {
                    session.run(call);
                }
                return share;
            }));
        }
        for (Future<?> share : running) {
            share.get();
        }
    }

    @Override
    public void close() throws SQLException {
        threads.shutdown();
        for (SqlSession session : Iterables.concat(sessionsByPlan.values())) {
            session.close();
        }
    }
}
