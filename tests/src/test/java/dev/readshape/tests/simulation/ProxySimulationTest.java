package dev.readshape.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.tests.proxy.Proxied;
import dev.readshape.tests.proxy.WireClient;
import dev.readshape.tests.simulation.Schema.Table;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random queries through the proxy get the source's own bytes after every commit: as text, with parameters, and in binary. */
class ProxySimulationTest {
    private static final int QUERIES = 10;
    private static final int STEPS = 12;

    private record Call(DrawnQuery query, List<String> literals) {
        List<String> run(WireClient client, int way) {
            List<String> replies = way == 0
                    ? client.run(query.sql(literals::get))
                    : client.call(
                            query.sql(index -> "$" + (index + 1)),
                            way == 2,
                            literals.stream()
                                    .map(literal -> literal.equals("NULL") ? null : DrawnQuery.unquoted(literal))
                                    .toArray());
            return query.ordered() ? replies : replies.stream().sorted().toList();
        }
    }

    static LongStream seeds() {
        return Seeds.chosen(3);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyReplyIsTheSources(long seed) throws SQLException {
        Dice dice = new Dice(seed);
        Schema schema = new Schema(Database.Kind.POSTGRES, dice);
        QueryTables tables = new QueryTables(schema, dice);
        List<Table> views = Queries.addViews(schema, tables, dice);
        List<Call> calls =
                dice.several(QUERIES, QUERIES, i -> new Queries(tables, views, dice).draw("query" + i)).stream()
                        .flatMap(query -> dice.several(2, 2, i -> new Call(query, query.drawCall(dice))).stream())
                        .toList();
        try (Proxied proxied = Proxied.over(String.join(";\n", schema.statements));
                Application application = new Application(proxied.database, schema, dice)) {
            application.fill();
            tables.refill(proxied.database);
            try (WireClient direct = proxied.start().direct();
                    WireClient client = proxied.client()) {
                String zone = "SET TimeZone = '%s'".formatted(seed % 3 == 0 ? "Asia/Kathmandu" : "UTC");
                Stream.of(direct, client).forEach(each -> each.run(zone));
                // However slowly statements are adopted, a good share of the answers is to be memory's.
                for (int step = 0; step < STEPS || proxied.status().fromMemory() < 2 * STEPS * QUERIES; step++) {
                    assertThat(step).as("%s", proxied.status()).isLessThan(20 * STEPS);
                    compare(calls, direct, client, seed);
                    application.transact();
                    tables.changeSeveral(proxied.database);
                    tables.refill(proxied.database);
                    proxied.fixture.sync();
                }
            }
        }
    }

    private static void compare(List<Call> calls, WireClient direct, WireClient client, long seed) {
        for (Call call : calls) {
            for (int way = 0; way < 3; way++) {
                List<String> expected = call.run(direct, way);
                // The second read may get what the first one left behind.
                for (int read = 0; read < 2; read++) {
                    assertThat(call.run(client, way))
                            .as(
                                    "seed %d, way %d: %s with %s",
                                    seed, way, call.query().sql(), call.literals())
                            .isEqualTo(expected);
                }
            }
        }
    }
}
