package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.model.ExpressionBinder;
import dev.readshape.model.error.Location;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random expressions over extreme values. Memory may leave one undecided, but never gives another result. */
class FormulaTest {
    private static final int ROWS = 25;
    private static final int EXPRESSIONS = 150;

    static Stream<Arguments> seeds() {
        return Seeds.onEachDatabase(3);
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @MethodSource("seeds")
    void aFormulaGivesWhatTheDatabaseGives(Database.Kind kind, long seed) {
        Dice dice = new Dice(seed);
        List<Schema.Column> columns = columns(kind);
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, "")) {
            database.execute(tables(kind, columns, dice));
            Catalog catalog = fixture.source().catalog();
            Table table = catalog.tables().get(0);
            int decided = 0;
            for (int i = 0; i < EXPRESSIONS; i++) {
                Expressions draw = new Expressions(dice, columns);
                String sql = dice.oneIn(8) ? draw.text() : dice.oneIn(2) ? draw.condition(2) : draw.number(3);
                Expression expression = new ExpressionBinder(catalog, table, null, Map.of())
                        .value(new Text(sql, new Location("", 1), true));
                decided += Optional.ofNullable(expression.formula())
                        .map(formula -> compare(fixture.source(), formula, expression))
                        .orElse(0);
            }
            assertThat(decided).isGreaterThan(EXPRESSIONS * ROWS / 4);
        }
    }

    /** Returns how many rows the formula decided. The database must not fail on any of those. */
    static int compare(Source source, Expr formula, Expression expression) {
        List<ColumnType> types = new ArrayList<>(List.of(ColumnType.of("integer", ValueKind.INTEGER)));
        StringBuilder select = new StringBuilder("SELECT id");
        for (Column input : expression.ownColumns()) {
            types.add(input.type());
            select.append(", ").append(source.dialect().selectable(input.sql(), input.type()));
        }
        Map<Long, Value> results = new TreeMap<>();
        try (SnapshotRead snapshot = source.read(List.of())) {
            snapshot.query(Sql.of(select + " FROM sample"), types, row -> {
                try {
                    results.put(row.get(0).asLong(), formula.evaluate(input -> row.get(input + 1)));
                } catch (Undecided e) {
                    // That is always allowed.
                }
            });
            String ids = results.keySet().stream().map(id -> ", " + id).collect(joining());
            snapshot.query(
                    Sql.of("SELECT id, %s FROM sample t WHERE id IN (-1%s)".formatted(expression.sql("t", ""), ids)),
                    List.of(types.get(0), expression.type()),
                    row -> assertThat(unsigned(results.get(row.get(0).asLong())))
                            .as("%s in row %s", expression, row.get(0))
                            .isEqualTo(unsigned(row.get(1))));
        }
        return results.size();
    }

    /** No query can tell the two zeros of a double apart. */
    private static Value unsigned(Value value) {
        return value.isReal() ? Value.of(value.asDouble() + 0.0) : value;
    }

    /** Here every number takes part in arithmetic, however large. PostgreSQL cannot round a float. */
    private static List<Schema.Column> columns(Database.Kind kind) {
        List<Schema.Column> columns = new ArrayList<>();
        for (Type type : Type.ofValues(kind)) {
            Set<Type.Trait> traits = new HashSet<>(type.traits());
            if (kind == Database.Kind.SQLITE || type.sql().matches("smallint|bigint|numeric")) {
                traits.add(Type.Trait.NUMBER);
            }
            columns.add(new Schema.Column("v" + columns.size(), new Type(type.sql(), traits, "", type.literals())));
        }
        return columns;
    }

    private static String tables(Database.Kind kind, List<Schema.Column> columns, Dice dice) {
        return "%s; CREATE TABLE sample(id integer, %s); INSERT INTO sample VALUES %s"
                .formatted(
                        kind == Database.Kind.POSTGRES ? Type.POSTGRES_DEFINITIONS : "",
                        columns.stream()
                                .map(column ->
                                        column.name() + " " + column.type().sql())
                                .collect(joining(", ")),
                        IntStream.range(0, ROWS)
                                .mapToObj(id -> columns.stream()
                                        .map(column -> dice.oneIn(8)
                                                ? "NULL"
                                                : dice.pick(column.type().literals()))
                                        .collect(joining(", ", "(" + id + ", ", ")")))
                                .collect(joining(", ")));
    }
}
