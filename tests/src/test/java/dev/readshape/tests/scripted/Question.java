package dev.readshape.tests.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.DocumentBatch;
import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.list.Answer;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.tests.scripted.Shapes.Field;
import dev.readshape.tests.scripted.Shapes.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A read that can be put to the engine, with its right answer in any state.
 *
 * @param fromMemory gives nothing where the source is needed
 * @param otherwise the way to an answer then
 */
record Question(
        String name,
        Function<State, String> expected,
        Function<Engine, Optional<String>> fromMemory,
        Function<Engine, CompletableFuture<String>> otherwise) {

    static List<Question> allOf(Shape shape) {
        return shape.partition() == null ? ofDocuments(shape) : ofList(shape, shape.partition());
    }

    private static List<Question> ofDocuments(Shape shape) {
        List<Question> questions = new ArrayList<>();
        int ids = Schema.table(shape.table()).ids();
        for (int id = 1; id <= ids; id++) {
            questions.add(document(shape, id, null, shape::json));
        }
        for (Field field : shape.fields()) {
            if (field.items() != null) {
                questions.add(document(
                        shape,
                        1,
                        field.name(),
                        (state, row) -> Shapes.array(
                                field.items().apply(state, row).skip(1).limit(3))));
            }
        }
        Function<Engine, DocumentBatch> batch = engine -> {
            DocumentShape documents = engine.documents(shape.name());
            return documents.batch(IntStream.rangeClosed(1, ids)
                    .mapToObj(id -> documents.key(List.of("" + id)))
                    .toList());
        };
        questions.add(new Question(
                shape.name() + " by every key",
                state -> Shapes.array(
                        IntStream.rangeClosed(1, ids).mapToObj(id -> expected(shape, state, id, shape::json))),
                engine -> {
                    Buffer out = new Buffer();
                    return held(batch.apply(engine).readArray(out), out);
                },
                engine -> batch.apply(engine).fetchArray().thenApply(json -> new String(json, UTF_8))));
        return questions;
    }

    private static Question document(Shape shape, int id, @Nullable String paged, Shapes.Json json) {
        Function<DocumentShape, Key> key =
                documents -> documents.key(List.of("" + id)).orElseThrow();
        Layout.Page page = paged == null ? null : new Layout.Page(paged, 1, 3);
        return new Question(
                shape.name() + "/" + id + (paged == null ? "" : "/" + paged + "?offset=1&limit=3"),
                state -> expected(shape, state, id, json),
                engine -> {
                    DocumentShape documents = engine.documents(shape.name());
                    Buffer out = new Buffer();
                    return held(documents.read(key.apply(documents), page, out), out);
                },
                engine -> {
                    DocumentShape documents = engine.documents(shape.name());
                    return documents
                            .fetch(key.apply(documents), page)
                            .thenApply(found ->
                                    found.map(bytes -> new String(bytes, UTF_8)).orElse("null"));
                });
    }

    private static String expected(Shape shape, State state, int id, Shapes.Json json) {
        return shape.rowsWith(state, "id", id)
                .findFirst()
                .map(row -> json.apply(state, row))
                .orElse("null");
    }

    private static Optional<String> held(Layout.Outcome outcome, Buffer out) {
        return switch (outcome) {
            case FOUND -> Optional.of(out.toString());
            case ABSENT -> Optional.of("null");
            case NOT_HELD -> Optional.empty();
        };
    }

    private static List<Question> ofList(Shape shape, String column) {
        List<Question> questions = new ArrayList<>();
        questions.add(query(
                shape,
                List.of(),
                Map.of(),
                state -> json(shape, state, shape.rows().apply(state))));
        for (int id = 1; id <= 3; id++) {
            int partition = id;
            List<String> parts = List.of("" + id);
            Function<State, Stream<Map<String, Object>>> rows = state -> shape.rowsWith(state, column, partition);
            questions.add(query(shape, parts, Map.of(), state -> json(shape, state, rows.apply(state))));
            questions.add(query(
                    shape,
                    parts,
                    Map.of("seq", List.of("lt.7"), "limit", List.of("2")),
                    state -> json(
                            shape,
                            state,
                            rows.apply(state).filter(row -> Shapes.seq(row) < 7).limit(2))));
            questions.add(query(
                    shape,
                    parts,
                    Map.of("select", List.of("n:count(),total:amount.sum()")),
                    state -> "[{\"n\":%d,\"total\":%s}]"
                            .formatted(rows.apply(state).count(), Shapes.total(rows.apply(state), Integer::sum))));
        }
        return questions;
    }

    private static String json(Shape shape, State state, Stream<Map<String, Object>> rows) {
        return Shapes.array(rows.map(row -> shape.json(state, row)));
    }

    /** A list has one way in, which turns to the source by itself. */
    private static Question query(
            Shape shape,
            List<String> partition,
            Map<String, List<String>> parameters,
            Function<State, String> expected) {
        return new Question(
                shape.name() + partition + (parameters.isEmpty() ? "" : new TreeMap<>(parameters)),
                expected,
                engine -> Optional.empty(),
                engine -> engine.list(shape.name())
                        .query(partition, parameters, false)
                        .thenApply(Question::text));
    }

    private static String text(Answer answer) {
        try (answer) {
            Buffer json = new Buffer();
            for (boolean more = true; more; ) {
                more = answer.next(json);
            }
            return json.toString();
        }
    }
}
