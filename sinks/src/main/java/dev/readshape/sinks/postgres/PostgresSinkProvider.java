package dev.readshape.sinks.postgres;

import dev.readshape.engine.Documents;
import dev.readshape.engine.sink.Sink;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Source;
import dev.readshape.postgres.PostgresUrl;
import java.util.List;
import java.util.function.Function;

/** Opens sinks that are PostgreSQL tables. */
public final class PostgresSinkProvider implements Sink.Provider {
    @Override
    public String kind() {
        return "postgres";
    }

    @Override
    public Sink<String> open(String address, Documents documents, Source source) {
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

    private static List<String> change(String address, Sink.Schema schema, Function<Tables, List<String>> plan) {
        try (Session session = new Session(parse(address))) {
            Tables tables = new Tables(session);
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
