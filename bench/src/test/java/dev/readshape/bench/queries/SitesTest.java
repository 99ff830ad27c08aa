package dev.readshape.bench.queries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.bench.queries.Operation.Call;
import dev.readshape.testkit.Database;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SitesTest {
    /** A read that found nothing would be cheap on both sides, and its check would prove little. */
    @ParameterizedTest
    @EnumSource
    void everyReadFindsRowsAndEveryWriteRuns(Site site) throws IOException, SQLException {
        try (Database database = Database.Kind.POSTGRES.create();
                SqlSession session = new SqlSession(database)) {
            site.fill(database, 10_000);
            for (Call write : site.drawWrites(database, 500)) {
                session.run(write);
            }
            assertThat(site.reads()).hasSize(15);
            for (Operation read : site.reads()) {
                List<Call> calls = read.draw(database, 20);
                assertThatThrownBy(
                                () -> {
                                    for (Call call : calls) {
                                        session.check(call, "[]");
                                    }
                                },
                                read.name())
                        .hasMessageStartingWith("wrong answer");
            }
        }
    }
}
