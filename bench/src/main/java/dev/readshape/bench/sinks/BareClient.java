package dev.readshape.bench.sinks;

import java.sql.SQLException;
import java.util.List;

/** A store's own client, overwriting documents that are ready to send, as fast as it can. */
interface BareClient<D> extends AutoCloseable {
    /** Runs before the clock starts. */
    D prepare(String key, String json);

    /** Returns once the store has acknowledged them all. */
    void write(List<List<D>> batches) throws Exception;

    @Override
    void close() throws SQLException;
}
