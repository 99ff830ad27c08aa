package dev.readshape.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.planner.Planner;
import dev.readshape.planner.cost.CostPlan;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.measure.Measurement;
import dev.readshape.planner.measure.Measurer;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The planner writes SQL of its own for a model's joins, which must be valid for every model that can be served. */
class PlanningTest {
    static Stream<Arguments> seeds() {
        return Seeds.onEachDatabase(4);
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @MethodSource("seeds")
    void everyShapeCanBeSampledAndMeasured(Database.Kind kind, long seed) throws SQLException {
        Dice dice = new Dice(seed);
        Schema schema = new Schema(kind, dice);
        String model = new Models(schema, dice).model(dice.oneIn(2));
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, model);
                Application application = new Application(database, schema, dice)) {
            database.execute(String.join(";\n", schema.statements));
            application.fill();
            Evidence evidence = new Evidence(fixture.source(), Planner.DEFAULT_TIME_LIMIT);

            assertThat(CostPlan.of(fixture.model(), evidence, 1).notes())
                    .as(model)
                    .noneMatch(note -> note.contains("could not be sampled"));
            assertThat(Measurer.measure(fixture.model(), evidence).patterns())
                    .filteredOn(Measurement.Result::failed)
                    .extracting(Measurement.Result::notes)
                    .as(model)
                    .isEmpty();
        }
    }
}
