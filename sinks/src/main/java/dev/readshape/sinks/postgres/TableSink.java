package dev.readshape.sinks.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.DocumentShape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.value.Key;
import dev.readshape.postgres.PostgresUrl;
import dev.readshape.sinks.TextKeys;
import dev.readshape.sinks.delivery.Sink;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table with a row for each document: its key as text, and its JSON. */
record TableSink(PostgresUrl url, DocumentShape documents, Source source) implements Sink<String> {
    @Override
    public String description() {
        return url + " " + SinkTables.name(documents.name());
    }

    @Override
    public String id(Key key) {
        return TextKeys.spell(key);
    }

    @Override
    public Optional<Key> key(String id) {
        return TextKeys.parse(documents, id);
    }

    @Override
    public Sink.Writer<String> claim() {
        SinkConnection session = new SinkConnection(url);
        try {
            SinkTables tables = new SinkTables(session);
            // Each shape has a session of its own, and they would all create the schema at once.
            session.beginExclusively(SinkTables.SCHEMA);
            List<String> missing = tables.toCreate(List.of(documents.name()), "");
            if (!missing.isEmpty() && session.isOn(source)) {
                throw new ReadshapeException(
                        ErrorCode.SOURCE_NOT_READY,
                        "the table %s is missing from the source".formatted(SinkTables.name(documents.name())),
                        "run readshape setup");
            }
            tables.run(missing);
            return new TableWriter(session, documents.name());
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public Sink.Reader<String> read() {
        return new TableReader(new SinkConnection(url), SinkTables.name(documents.name()));
    }

    static String[] keys(List<Sink.Entry<String>> entries) {
        return entries.stream().map(Sink.Entry::id).toArray(String[]::new);
    }

    /** Null stands for an absent document. */
    static @Nullable String[] texts(List<Sink.Entry<String>> entries) {
        return entries.stream()
                .map(entry -> entry.json().map(json -> new String(json, UTF_8)).orElse(null))
                .toArray(String[]::new);
    }
}
