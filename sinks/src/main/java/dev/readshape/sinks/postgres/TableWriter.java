package dev.readshape.sinks.postgres;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.sinks.delivery.Sink;
import java.util.List;
import java.util.UUID;

/**
 * Applies a batch in one statement, which locks the shape's row among the writers and does nothing unless that still
 * holds this claim. So a new claim waits for a write under way, and voids one that arrives later.
 */
final class TableWriter implements Sink.Writer<String> {
    private static final String WRITE = """
            WITH claimed AS (SELECT 1 FROM %s WHERE shape = ? AND claim = ? FOR SHARE),
            deleted AS (DELETE FROM %2$s WHERE key = ANY (?::text[]) AND EXISTS (TABLE claimed)),
            written AS (
                INSERT INTO %2$s AS held (key, document)
                SELECT key, json::jsonb FROM unnest(?::text[], ?::text[]) AS batch (key, json)
                WHERE EXISTS (TABLE claimed)
                ON CONFLICT (key) DO UPDATE SET document = excluded.document)
            TABLE claimed""";

    private final SinkConnection session;
    private final String shape;
    private final String table;
    private final String claim = UUID.randomUUID().toString();

    TableWriter(SinkConnection session, String shape) {
        this.session = session;
        this.shape = shape;
        table = SinkTables.name(shape);
        session.strings(
                "INSERT INTO %s VALUES (?, '', ?) ON CONFLICT (shape) DO UPDATE SET claim = excluded.claim RETURNING shape"
                        .formatted(SinkTables.WRITERS),
                shape,
                claim);
    }

    @Override
    public long write(List<Sink.Entry<String>> entries) {
        List<Sink.Entry<String>> present =
                entries.stream().filter(entry -> entry.json().isPresent()).toList();
        List<Sink.Entry<String>> absent =
                entries.stream().filter(entry -> entry.json().isEmpty()).toList();
        if (session.strings(
                        WRITE.formatted(SinkTables.WRITERS, table),
                        shape,
                        claim,
                        TableSink.keys(absent),
                        TableSink.keys(present),
                        TableSink.texts(present))
                .isEmpty()) {
            throw lostClaim();
        }
        return present.isEmpty() ? 0 : 1;
    }

    /** The extent is 1 while the table has a row. */
    @Override
    public Sink.State state() {
        String identity = session.identity();
        String sql =
                "SELECT pg_relation_filenode(?::regclass), EXISTS (SELECT key FROM %s) FROM %s WHERE shape = ? AND claim = ?"
                        .formatted(table, SinkTables.WRITERS);
        return session
                .run(connection -> Jdbc.list(
                        connection,
                        sql,
                        row -> new Sink.State(identity + " " + row.getString(1), row.getBoolean(2) ? 1 : 0),
                        table,
                        shape,
                        claim))
                .stream()
                .findFirst()
                .orElseThrow(this::lostClaim);
    }

    @Override
    public void close() {
        session.close();
    }

    private RuntimeException lostClaim() {
        return session.strings(
                                "SELECT claim FROM " + SinkTables.WRITERS + " WHERE shape = ? AND claim IS NOT NULL",
                                shape)
                        .isEmpty()
                ? new IllegalStateException("the sink's tables have been reset")
                : new Sink.DisplacedException();
    }
}
