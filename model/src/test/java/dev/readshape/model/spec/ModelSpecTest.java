package dev.readshape.model.spec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problem;
import dev.readshape.model.error.Problems;
import dev.readshape.model.yaml.YamlFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelSpecTest {
    @Test
    void everyMistakeIsReportedAtOnceInTheOrderOfItsLines() {
        assertThat(problems("""
                        counters:
                          views: {table: t, column: c, flush: soon}
                        documents:
                          views:
                            from: t
                            laod: all
                            keep: 3d
                            load: on_demand
                            fields:
                              - a
                              - a
                              - b: {mnay: u, value: c}
                              - c: {many: u, limit: 0, value: c}
                              - d: {sum: u}
                              - e: {one: u}
                        lsits: {}
                        """))
                .extracting(problem -> problem.at().line() + " " + problem.hint())
                .containsExactly(
                        "2 documents, lists, queries and counters share their names: rename one",
                        "2 write a positive duration, such as 500ms, 5s, 10m, 4h, 30d or 1y",
                        "6 did you mean load?",
                        "7 write it as `keep: 30d after created_at`",
                        "8 did you mean on-demand?",
                        "11 rename one: `other: column`",
                        "12 did you mean many?",
                        "13 write a whole number from 1 to 2147483647",
                        "14 write `sum: u.column`, or add `of: expression`",
                        "15 write `fields: [a, b]` for objects, or `value: a` for plain values",
                        "16 did you mean lists?");
    }

    @Test
    void aMissingFromDoesNotHideTheShapesOtherMistakes() {
        assertThat(problems("documents:\n  a:\n    order: x\n    load: some\n    fields: [b]"))
                .extracting(Problem::message)
                .containsExactly("unknown option order", "`from` is missing", "load cannot be some");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            documents: [a]                                       | needs `name: value` pairs
            documents: {a: {from: t, fields: []}}                | is empty
            documents: {a/b: {from: t, fields: [c]}}             | cannot be a name
            documents: {a: {from: '${UNSET}', fields: [c]}}      | UNSET is not set
            documents: {a: *nowhere}                             | unknown anchor
            documents: &self {a: *self}                          | unknown anchor
            {documents: {}, documents: {}}                       | given twice
            lists: {a: {from: t, order: c sideways, fields: [c]}} | cannot read the order
            source: "postgresql://app:hunter2@db                 | not valid YAML
            sinks: {s: {redis: redis://app:x,hunter2@db, documents: [a]}} | needs quotes
            sinks: {s: {redis://app:hunter2@db, documents: [a]}} | unknown option
            """)
    void aMistakeIsNamedAndNoPasswordIs(String yaml, String cause) {
        assertThat(problems(yaml).toString()).contains(cause).doesNotContain("hunter2");
    }

    @Test
    void anchorsAndMergesShareDefinitions() {
        ModelSpec model = parse("""
                documents:
                  a: &base {from: t, fields: [c]}
                  b: {<<: *base, from: u}
                """.getBytes(UTF_8));
        assertThat(model.shapes())
                .extracting(shape -> shape.table() + " " + shape.fields().size())
                .containsExactly("t 1", "u 1");
    }

    @Test
    void aModelPastItsLimitsIsRefused() {
        String doubling = IntStream.range(0, 40)
                .mapToObj(i -> "a%d: &a%1$d [*a%d, *a%2$d]\n".formatted(i + 1, i))
                .collect(joining("", "a0: &a0 x\n", ""));
        assertThat(problems(doubling).toString()).contains("more than 100000 values");
        assertThat(problems("a: &a %s\nb: [%s]".formatted("x".repeat(500_000), "*a, ".repeat(50_000)))
                        .toString())
                .contains("with its aliases written out");
        assertThat(problems("a: " + "[".repeat(100_000)).toString()).contains("100 levels");
        assertThat(problems("#".repeat(2 << 20)).toString()).contains("larger than 1 MiB");
    }

    @Test
    void anyDamagedModelIsAModelErrorAtWorst() {
        byte[] whole = """
                documents:
                  a: &x {from: t, key: [k], keep: 3d after at, fields: [b, {c: {many: u, order: d desc, join: {e: f}, value: g}}]}
                counters: {h: {table: t, column: c, batch: 5}}
                sinks: {i: {redis: "r\\u0041", documents: [a], <<: *x}}
                """.getBytes(UTF_8);
        byte[] hazards = "{}[],:&*!|>'\"%@#?-\\\n\t\0é".getBytes(UTF_8);
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 3000; round++) {
            byte[] damaged = whole.clone();
            random.ints(3, 0, whole.length).forEach(at -> damaged[at] = hazards[random.nextInt(hazards.length)]);
            assertThatThrownBy(() -> parse(damaged), "%s", new String(damaged, UTF_8))
                    .isInstanceOf(ModelException.class);
        }
    }

    private static List<Problem> problems(String yaml) {
        return catchThrowableOfType(ModelException.class, () -> parse(yaml.getBytes(UTF_8)))
                .problems();
    }

    private static ModelSpec parse(byte[] content) {
        Problems problems = new Problems();
        ModelSpec model = ModelSpec.parse(Path.of("m.yaml"), YamlFile.parse("m.yaml", content), Map.of(), problems);
        problems.throwIfAny();
        return model;
    }
}
