package dev.readshape.bench.wide;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.UrlEscapers;
import dev.readshape.bench.harness.Trial;
import dev.readshape.engine.CheckedModel;
import dev.readshape.model.Shape;
import dev.readshape.model.ShapeSql;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Source;
import dev.readshape.testkit.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** What can be asked of any model: its documents, judged by the SQL that defines them, and changes to its tables. */
final class AnyModel {
    private static final int KEYS_PER_SHAPE = 100;
    private static final int CHECKS_PER_TURN = 20;

    /** One document, and the query that gives it for its key. */
    private record LookUp(String path, String sql, List<String> key) {}

    private final Subject subject;
    private final List<LookUp> lookUps = new ArrayList<>();

    AnyModel(Subject subject) throws SQLException {
        this.subject = subject;
        Path folder = subject.readshape.folder();
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.put("DATABASE_URL", subject.database.url());
        try (Source source = Source.open(subject.database.url(), folder)) {
            ModelSpec spec = ModelSpec.read(folder.resolve("readshape.yaml"), environment);
            for (Shape shape : CheckedModel.of(spec, new Problems(), source, source.catalog())
                    .model()
                    .shapes()) {
                if (shape.kind() == ShapeKind.DOCUMENT) {
                    sample(shape, "(" + ShapeSql.of(shape, source.dialect()) + ") q");
                }
            }
        }
        Collections.shuffle(lookUps, new Random(1));
    }

    List<Probe> probes() throws SQLException {
        Tables tables = new Tables(subject.database);
        return List.of(
                new Probe("A document of any shape", n -> {}, this::served, (n, answer) -> checkSome(n), this::queried),
                Probe.checked("Catching up after rewriting 1% of all rows", n -> catchUp(), (n, answer) -> checkSome(n))
                        .after(n -> subject.sql.commit(tables.churn(n))));
    }

    private void sample(Shape shape, String rows) throws SQLException {
        List<String> columns = shape.key().stream().map(Column::sql).toList();
        String document = "SELECT document FROM %s WHERE %s = ?".formatted(rows, String.join(" = ? AND ", columns));
        String keys = "SELECT %s FROM %s ORDER BY random() LIMIT %s"
                .formatted(String.join(", ", columns), rows, KEYS_PER_SHAPE);
        for (List<String> key : subject.sql.rows(keys)) {
            String path = Stream.concat(Stream.of(shape.name()), key.stream())
                    .map(UrlEscapers.urlPathSegmentEscaper()::escape)
                    .collect(joining("/", "/v1/documents/", ""));
            lookUps.add(new LookUp(path, document, key));
        }
    }

    private String served(int number) throws IOException {
        return subject.get(lookUps.get(number % lookUps.size()).path());
    }

    private String queried(int number) throws SQLException {
        LookUp lookUp = lookUps.get(number % lookUps.size());
        return subject.sql.rows(lookUp.sql(), lookUp.key()).get(0).get(0);
    }

    private void checkSome(int first) throws SQLException, IOException {
        for (int number = first; number < first + CHECKS_PER_TURN; number++) {
            String served = served(number);
            String queried = queried(number);
            Trial.check(Answers.tree(served).equals(Answers.tree(queried)), served + " should be " + queried);
        }
    }

    /** Returns once every answer can come from memory again. */
    private JsonNode catchUp() throws IOException {
        subject.post("/v1/sync", "");
        Await.until(
                "nothing awaits a rebuild",
                () -> subject.status().findValues("awaitingRebuild").stream().allMatch(count -> count.asLong() == 0));
        return subject.status();
    }
}
