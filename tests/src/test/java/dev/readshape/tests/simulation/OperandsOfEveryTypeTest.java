package dev.readshape.tests.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.QueryShape;
import dev.readshape.engine.layout.Layout;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A function that memory lacks is worked out by the source, on values that are sent back to it. Each must act as its column. */
class OperandsOfEveryTypeTest {
    private static final int ROWS = 9;

    @ParameterizedTest
    @EnumSource
    void aFunctionOfTwoTablesGivesWhatTheSqlDoes(Database.Kind kind) throws SQLException {
        List<Type> types = Type.ofValues(kind);
        List<DrawnQuery> queries = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            for (String expression : expressions(kind, types, i)) {
                String sql = "SELECT %s AS v FROM sample a, sample b ORDER BY a.id, b.id".formatted(expression);
                queries.add(new DrawnQuery("q" + queries.size(), sql, Map.of(), true, false, false));
            }
        }
        String model = queries.stream().map(DrawnQuery::yaml).collect(joining("", "queries:\n", ""));
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(table(kind, types));
            fixture.serve().settle();
            try (QueryOracle oracle = new QueryOracle(database)) {
                for (DrawnQuery query : queries) {
                    assertThat(fixture.oracle().canonical(held(fixture, query)))
                            .as(query.sql())
                            .isEqualTo(fixture.oracle().canonical(oracle.answer(query, List.of())));
                }
            }
        }
    }

    private static List<String> expressions(Database.Kind kind, List<Type> types, int column) {
        if (kind == Database.Kind.SQLITE) {
            return IntStream.range(0, types.size())
                    .mapToObj(other -> "quote(a.v%1$s || (a.v%1$s = b.v%2$s) || (a.v%1$s < b.v%2$s) || typeof(a.v%1$s))"
                            .formatted(column, other))
                    .toList();
        }
        String compared = types.get(column).is(Type.Trait.ORDERED) ? "a.v# = b.v#, a.v# < b.v#" : "b.v# IS NULL";
        return List.of(
                "quote_nullable(concat_ws('|', a.v#, %s))".formatted(compared).replace("#", "" + column));
    }

    private static String held(EngineFixture fixture, DrawnQuery query) {
        QueryShape shape = fixture.engine().query(query.name());
        Key call = shape.query().call(List.of());
        Buffer json = new Buffer();
        fixture.await("memory answers " + query.sql(), () -> {
            Waits.result(shape.fetch(call));
            json.truncate(0);
            return shape.read(call, json) != Layout.Outcome.NOT_HELD;
        });
        return new String(json.toArray(), UTF_8);
    }

    private static String table(Database.Kind kind, List<Type> types) {
        return "%s; CREATE TABLE sample(id integer PRIMARY KEY, %s); INSERT INTO sample VALUES %s"
                .formatted(
                        kind == Database.Kind.POSTGRES ? Type.POSTGRES_DEFINITIONS : "",
                        IntStream.range(0, types.size())
                                .mapToObj(i -> "v" + i + " " + types.get(i).sql())
                                .collect(joining(", ")),
                        IntStream.range(0, ROWS)
                                .mapToObj(id -> types.stream()
                                        .map(Type::literals)
                                        .map(values -> id < values.size() ? values.get(id) : "NULL")
                                        .collect(joining(", ", "(" + id + ", ", ")")))
                                .collect(joining(", ")));
    }
}
