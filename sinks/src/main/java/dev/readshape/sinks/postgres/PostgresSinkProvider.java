package dev.readshape.sinks.postgres;

import dev.readshape.engine.DocumentShape;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Source;
import dev.readshape.postgres.PostgresUrl;
import dev.readshape.sinks.delivery.Sink;
import java.util.List;
import java.util.function.Function;

/** Opens sinks that are PostgreSQL tables. */
public final class PostgresSinkProvider implements Sink.Provider {
    @Override
    public String kind() {
        return "postgres";
    }

    @Override
    public Sink<String> open(String address, DocumentShape documents, Source source) {
        return new TableSink(parse(address), documents, source);
    }

    @Override
    public List<String> setup(String address, Sink.Schema schema) {
        return change(address, schema, tables -> tables.toCreate(schema.shapes(), schema.instance()));
    }

    @Override
    public List<String> teardown(String address, Sink.Schema schema) {
        return change(address, schema, tables -> tables.toDrop(schema.instance()));
    }

    private static List<String> change(String address, Sink.Schema schema, Function<SinkTables, List<String>> plan) {
        try (SinkConnection session = new SinkConnection(parse(address))) {
            SinkTables tables = new SinkTables(session);
            List<String> statements = session.isOn(schema.source()) ? plan.apply(tables) : List.of();
            if (!schema.dryRun()) {
                tables.run(statements);
            }
            return statements;
        }
    }

    private static PostgresUrl parse(String address) {
        try {
            return PostgresUrl.parse(address.strip());
        } catch (ReadshapeException e) {
            throw new IllegalArgumentException(e.hint(), e);
        }
    }
}
