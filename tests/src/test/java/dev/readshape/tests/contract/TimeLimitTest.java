package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.TimeLimit;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TimeLimitTest {
    private static final String ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i % 9 + 1 FROM n) SELECT ";
    private static final String SOME_ROWS_THEN_NONE =
            "i FROM (SELECT i FROM n LIMIT 5000) first_rows UNION ALL SELECT i FROM n WHERE i < 0";
    private static final List<ColumnType> NUMBER = List.of(ColumnType.of("bigint", ValueKind.BIGINT));

    @ParameterizedTest
    @EnumSource
    @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aQueryThatNeverEndsIsStoppedWhetherOrNotItSendsRows(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
            for (String selected : List.of("count(*) FROM n", "i FROM n", SOME_ROWS_THEN_NONE)) {
                try (SnapshotRead snapshot = fixture.source().read(List.of());
                        TimeLimit limit = new TimeLimit(snapshot, Duration.ofMillis(200))) {
                    assertThatThrownBy(() -> limit.run(
                                    () -> snapshot.query(Sql.of(ENDLESS + selected), NUMBER, row -> limit.check())))
                            .hasMessageContaining("has not answered this query within");
                }
            }
            assertThat(fixture.serve().assertEqualsSql()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aLimitThatPassesBetweenQueriesStopsTheNextAndNoneOnceClosed(Database.Kind kind) {
        try (Database database = kind.create();
                Source source = Source.open(database.url(), Path.of(""))) {
            try (SnapshotRead snapshot = source.read(List.of());
                    TimeLimit limit = new TimeLimit(snapshot, Duration.ZERO)) {
                Waits.sleep(Duration.ofMillis(100));
                assertThatThrownBy(() ->
                                limit.run(() -> snapshot.query(Sql.of(ENDLESS + "count(*) FROM n"), NUMBER, row -> {})))
                        .hasMessageContaining("has not answered this query within");
            }
            try (SnapshotRead snapshot = source.read(List.of())) {
                List<Long> counts = new ArrayList<>();
                Sql slow = Sql.of(ENDLESS + "count(*) FROM (SELECT i FROM n LIMIT 50000) some_rows");
                for (int i = 0; i < 20; i++) {
                    TimeLimit limit = new TimeLimit(snapshot, Duration.ZERO);
                    Waits.sleep(Duration.ofNanos(i * 100_000L));
                    limit.close();
                    snapshot.query(slow, NUMBER, row -> counts.add(row.get(0).asLong()));
                }
                assertThat(counts).hasSize(20).containsOnly(50_000L);
            }
        }
    }
}
