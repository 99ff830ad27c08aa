package dev.readshape.server.resp;

import dev.readshape.plan.value.Buffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The commands that read by key. */
record ReadCommands(Keyspace keyspace) {
    void get(RespSession session, List<String> words) {
        read(session, words.subList(1, 2), values -> session.reply.bulk(values[0]));
    }

    void getMany(RespSession session, List<String> words) {
        read(session, words.subList(1, words.size()), values -> {
            session.reply.array(values.length);
            Stream.of(values).forEach(session.reply::bulk);
        });
    }

    void exists(RespSession session, List<String> words) {
        read(
                session,
                words.subList(1, words.size()),
                values -> session.reply.integer(
                        Stream.of(values).filter(Objects::nonNull).count()));
    }

    void type(RespSession session, List<String> words) {
        read(session, words.subList(1, 2), values -> session.reply.status(values[0] == null ? "none" : "string"));
    }

    /** The path {@code $} gives its matches as an array, and the older {@code .} gives the value itself. */
    void getJson(RespSession session, List<String> words) {
        String path = String.join(" ", words.subList(2, words.size()));
        switch (path) {
            case "", "." -> get(session, words);
            case "$" ->
                read(
                        session,
                        words.subList(1, 2),
                        values -> session.reply.bulk(
                                values[0] == null
                                        ? null
                                        : new Buffer()
                                                .put('[')
                                                .put(values[0])
                                                .put(']')
                                                .toArray()));
            default -> throw new Refusal("ERR", "JSON.GET reads whole documents only", "use the path $ or ., or none");
        }
    }

    private void read(RespSession session, List<String> names, Consumer<byte[][]> write) {
        keyspace.requireCurrent(session);
        Values values = new Values(keyspace, session, names);
        CompletableFuture<byte[][]> gathered = values.gather();
        session.later(gathered, gathered.isDone() ? 0 : values.bytes(), found -> {
            values.confirmGrants();
            write.accept(found);
        });
    }
}
