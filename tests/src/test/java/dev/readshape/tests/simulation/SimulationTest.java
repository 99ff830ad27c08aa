package dev.readshape.tests.simulation;

import dev.readshape.testkit.Database;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SimulationTest {
    static Stream<Arguments> seeds() {
        return Seeds.onEachDatabase(12);
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @MethodSource("seeds")
    void everyDocumentEqualsItsSqlAfterEveryCommit(Database.Kind kind, long seed) throws SQLException {
        new Simulation(kind, seed).run(30);
    }
}
