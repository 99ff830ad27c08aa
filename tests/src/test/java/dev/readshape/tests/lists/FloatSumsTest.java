package dev.readshape.tests.lists;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A sum of floats goes from the least term to the greatest, however the rows lie. */
class FloatSumsTest {
    private static final List<String> TERMS =
            List.of("0.1", "0.2", "0.3", "7.7", "1e16", "-1e16", "1e33", "-1e33", "3", "1e-9");
    private static final String MODEL = """
            documents:
              tasks: {from: task, fields: [{sum: {sum: entry.hours}}, {avg: {avg: entry.hours}}]}
            lists:
              entries: {from: entry, partition: task_id, fields: [hours]}""";

    @ParameterizedTest
    @CsvSource({"POSTGRES, double precision", "POSTGRES, real", "SQLITE, real"})
    void theSameTermsGiveTheSameSum(Database.Kind kind, String type) {
        List<String> terms = new ArrayList<>(TERMS);
        try (Database database = kind.create()) {
            database.execute(
                    "CREATE TABLE task(id int PRIMARY KEY); CREATE TABLE entry(id int PRIMARY KEY, task_id int REFERENCES task, hours %s)"
                            .formatted(type));
            StringBuilder script = new StringBuilder();
            Random random = new Random(1);
            for (int task = 0, id = 0; task < 40; task++) {
                Collections.shuffle(terms, random);
                script.append("INSERT INTO task VALUES (%d);".formatted(task));
                for (String term : terms) {
                    script.append("INSERT INTO entry VALUES (%d, %d, %s);".formatted(id++, task, term));
                }
            }
            database.execute("BEGIN;" + script + "COMMIT");
            try (EngineFixture fixture = new EngineFixture(database, MODEL).serve()) {
                Set<String> answers = new HashSet<>();
                for (int task = 0; task < 40; task++) {
                    answers.add(
                            "[" + fixture.read("tasks", Integer.toString(task)).json() + "]");
                    answers.add(Listed.of(
                                    fixture.engine(),
                                    "entries",
                                    List.of(Integer.toString(task)),
                                    "select=hours.sum(),hours.avg()")
                            .json());
                }
                assertThat(answers).hasSize(1);
                fixture.assertEqualsSql();
            }
        }
    }
}
