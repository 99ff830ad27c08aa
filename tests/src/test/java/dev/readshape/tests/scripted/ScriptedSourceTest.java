package dev.readshape.tests.scripted;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Source;
import dev.readshape.testkit.Database;
import dev.readshape.tests.scripted.Shapes.Shape;
import dev.readshape.tests.scripted.State.Write;
import dev.readshape.tests.simulation.Seeds;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("quick")
class ScriptedSourceTest {
    private static Dialect sqlite;

    @BeforeAll
    static void findDialect() {
        try (Database database = Database.sqlite();
                Source source = Source.open(database.url(), Path.of(""))) {
            sqlite = source.dialect();
        }
    }

    static LongStream seeds() {
        return Seeds.chosen(12);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyAnswerIsThatOfACommittedMomentAndNeverGoesBack(long seed) throws SQLException {
        run(seed);
    }

    @Test
    void aSeedGivesTheSameCommitsAndRestartsWhateverTheEngineDoes() throws SQLException {
        Predicate<String> scripted = line -> line.startsWith("T") || line.startsWith("the engine");
        assertThat(run(1).stream().filter(scripted))
                .isNotEmpty()
                .containsExactlyElementsOf(run(1).stream().filter(scripted).toList());
    }

    @Test
    void linksThatAreBothStaleAndAwaitedByAFarRowAreFetchedOnce() throws SQLException {
        Map<String, Object> parcel = Map.of("id", 1, "name", "a", "seq", 1);
        Map<String, Object> tag = Map.of("id", 1, "name", "b", "seq", 1, "amount", 5);
        Map<String, Object> link = Map.of("id", 1, "name", "c", "seq", 1, "parcel_id", 1, "tag_id", 1);
        Shapes.Json tags = (state, row) ->
                state.rows("tag").isEmpty() || state.rows("parcel_tag").isEmpty() ? "0" : "1";
        Shape shape = new Shape(
                "parcels",
                "{from: parcel, fields: [{tags: {count: tag, through: parcel_tag}}]}",
                "parcel",
                null,
                List.of(new Shapes.Field("tags", "", tags, null)),
                state -> state.rows("parcel").stream());
        try (Script script = new Script(0, sqlite, List.of(), shape)) {
            script.start();
            script.settle();
            // A split transaction only marks its keys, so the first keeps the rebuilder waiting at the source.
            script.apply(2, new Write("parcel", null, parcel));
            script.apply(2, new Write("parcel_tag", null, link));
            script.apply(1, new Write("tag", null, tag));
            script.settle();
            // A link that was held twice would outlive this, and lead the tag back to the parcel.
            script.apply(1, new Write("parcel_tag", link, null), new Write("tag", tag, null));
            script.settle();
            script.apply(1, new Write("tag", null, tag));
            script.settle();
        }
    }

    private static List<String> run(long seed) throws SQLException {
        try (Script script = new Script(seed, sqlite)) {
            return script.run();
        }
    }
}
