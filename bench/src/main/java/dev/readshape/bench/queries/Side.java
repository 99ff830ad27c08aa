package dev.readshape.bench.queries;

import com.google.common.collect.Iterators;
import dev.readshape.bench.harness.CpuMeter;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.queries.Operation.Call;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** What answers a site's reads, over a database of its own. Each measure gives calls for a second of all its servers' processor time. */
abstract class Side {
    private static final int READS_PER_WRITE = 9;
    private static final int MOST_IN_A_BATCH = 512;

    private final List<Long> pids;
    private final SqlSession writer;
    private final Iterator<Call> writes;

    Side(List<Long> pids, SqlSession writer, List<Call> writes) {
        this.pids = pids;
        this.writer = writer;
        this.writes = Iterators.cycle(writes);
    }

    /** Makes calls of one read, several at a time, and returns when all are answered. */
    abstract void read(List<Call> calls) throws Exception;

    /** Returns once the work that the writes have caused is done. */
    void catchUp() {}

    double warm(Iterator<Call> calls, double seconds) throws Exception {
        CpuMeter cpu = CpuMeter.start(pids);
        Stopwatch stopwatch = Stopwatch.start();
        int done = 0;
        // The batches grow, so that a slow read does not overrun its turn.
        for (int batch = 4; stopwatch.seconds() < seconds; batch = Math.min(batch * 2, MOST_IN_A_BATCH)) {
            read(next(calls, batch));
            done += batch;
        }
        return done / cpu.seconds();
    }

    /** Every tenth call is a write, in a transaction of its own. */
    double mixed(Iterator<Call> calls, int writeCount) throws Exception {
        CpuMeter cpu = CpuMeter.start(pids);
        for (int i = 0; i < writeCount; i++) {
            writer.run(writes.next());
            read(next(calls, READS_PER_WRITE));
        }
        catchUp();
        return writeCount * (READS_PER_WRITE + 1) / cpu.seconds();
    }

    double oneAtATime(List<Call> calls) throws Exception {
        CpuMeter cpu = CpuMeter.start(pids);
        for (Call call : calls) {
            read(List.of(call));
        }
        return calls.size() / cpu.seconds();
    }

    private static List<Call> next(Iterator<Call> calls, int count) {
        return Stream.generate(calls::next).limit(count).toList();
    }
}
