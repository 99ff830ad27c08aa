package dev.readshape.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.readshape.model.Model;
import dev.readshape.model.Shape;
import dev.readshape.model.ShapeSql;
import dev.readshape.model.error.ModelException;
import dev.readshape.testkit.Database;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** A model is refused with a line and a next step, or else its SQL is such that the database takes it. */
class ModelFuzzTest {
    static Stream<byte[]> models() {
        return Inputs.of("""
                source: ${A}
                documents:
                  d:
                    from: sample
                    key: id
                    where: n > 0
                    load: on-demand
                    search: [name, parts.label]
                    fields:
                      - name
                      - total: {sum: part.weight, where: "label <> 'x'"}
                      - count: {count: part}
                      - twice: {sql: "total * 2"}
                      - parts: {many: part, order: weight desc nulls last, limit: 2, fields: [label]}
                sinks:
                  s: {redis: "${A}", documents: [d]}
                """, """
                lists:
                  l: &l
                    from: part
                    partition: sample_id
                    order: weight desc
                    fields: [id, {name: {one: sample, join: {id: sample_id}, where: n > parent.weight, order: id, value: name}}]
                  m: {<<: *l, order: id}
                  k: {from: sample, keep: 30d after at, fields: [id, {last: {max: part.weight}}]}
                """, """
                documents:
                  d: {from: part, fields: [{fellows: {many: part, through: sample, value: id}}]}
                counters:
                  c: {table: sample, key: id, column: n, flush: 1s, batch: 10, durable: false}
                appends:
                  a: {table: part, fields: [id, label]}
                """);
    }

    @MethodSource("models")
    @FuzzTest
    void model(byte[] yaml) {
        Sample sample = Sample.on(Database.Kind.SQLITE);
        Model model;
        try {
            model = sample.check(Sample.parse(yaml)).model();
        } catch (ModelException e) {
            assertThat(e.problems())
                    .isNotEmpty()
                    .allMatch(problem ->
                            problem.at().line() > 0 && !problem.hint().isBlank());
            return;
        }
        for (Shape shape : model.shapes()) {
            sample.source().withConnection(connection -> {
                connection
                        .prepareStatement(ShapeSql.of(shape, sample.source().dialect()))
                        .close();
                return true;
            });
        }
    }
}
