package dev.readshape.bench.queries;

import dev.readshape.bench.queries.Operation.Call;
import dev.readshape.testkit.ReadshapeProcess;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Readshape's side. Its source's processor time always counts as its own. */
final class ServedQueries extends Side implements AutoCloseable {
    private static final int CONNECTIONS = 32;

    private final ReadshapeProcess readshape;
    private final SqlSession source;
    private final List<QueryConnection> connections = new ArrayList<>();
    private long answers;
    private long answersFromMemory;

    ServedQueries(
            ReadshapeProcess readshape,
            QueryConnection.Factory protocol,
            long sourcePid,
            SqlSession source,
            List<Call> writes)
            throws IOException {
        super(List.of(readshape.pid(), sourcePid), source, writes);
        this.readshape = readshape;
        this.source = source;
        while (connections.size() < CONNECTIONS) {
            connections.add(protocol.open());
        }
    }

    @Override
    void read(List<Call> calls) throws IOException {
        for (int i = 0; i < calls.size() + CONNECTIONS; i++) {
            QueryConnection connection = connections.get(i % CONNECTIONS);
            if (i >= CONNECTIONS) {
                connection.answer(calls.get(i - CONNECTIONS));
                answers++;
                answersFromMemory += connection.wasFromMemory() ? 1 : 0;
            }
            if (i < calls.size()) {
                connection.request(calls.get(i));
            }
        }
    }

    @Override
    void catchUp() {
        readshape.sync();
    }

    /** Fails unless each answer is what the source gives. */
    void check(List<Call> calls) throws IOException, SQLException {
        check(calls, source);
    }

    void check(List<Call> calls, SqlSession judge) throws IOException, SQLException {
        for (Call call : calls) {
            connections.get(0).request(call);
            judge.check(call, connections.get(0).answer(call));
        }
    }

    /** The share of the answers since the last call that came from memory. */
    double takeShareFromMemory() {
        double share = (double) answersFromMemory / answers;
        answers = 0;
        answersFromMemory = 0;
        return share;
    }

    @Override
    public void close() throws IOException {
        for (QueryConnection connection : connections) {
            connection.close();
        }
    }
}
