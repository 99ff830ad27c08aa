package dev.readshape.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class QuerySimulationTest {
    private static final Map<Database.Kind, QueryTally> TALLIES = new EnumMap<>(Database.Kind.class);

    static Stream<Arguments> seeds() {
        return Seeds.onEachDatabase(6);
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @MethodSource("seeds")
    void everyQueryEqualsTheDatabaseAfterEveryCommit(Database.Kind kind, long seed) throws SQLException {
        new QuerySimulation(kind, seed, TALLIES.computeIfAbsent(kind, absent -> new QueryTally())).run(20);
    }

    /** An engine that always asked the source would be right too. */
    @AfterAll
    static void changedAnswersOftenCameFromMemory() {
        TALLIES.forEach((kind, tally) -> System.out.println(kind + ": " + tally));
        TALLIES.forEach((kind, tally) -> assertThat(tally.changedFromMemory())
                .as("%s: %s", kind, tally)
                .isGreaterThanOrEqualTo(tally.changedAnswers() / 3));
        if (System.getProperty("readshape.seeds") == null) {
            assertThat(TALLIES.values()).allMatch(tally -> tally.changedAnswers() > 50);
        }
    }
}
