package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.Aggregator;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.sql.Formulas;
import dev.readshape.testkit.Database;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL's functions over awkward values. Memory may leave a result undecided, but never gives another. */
class PostgresSemanticsTest {
    private static final int ROWS = 40;
    private static final int DRAWS_OF_EACH_FORM = 8;

    private static final Database DATABASE = Database.Kind.POSTGRES.create();
    private static final Source SOURCE = Source.open(DATABASE.url(), Path.of("."));

    private final Catalog catalog = SOURCE.catalog();
    private final Table table = catalog.tables().get(0);
    private final List<List<Value>> rows = select(
            table.columns().stream()
                    .map(column -> selectable(column.sql(), column.type()))
                    .collect(joining(", ", "", " FROM sample ORDER BY id")),
            table.columns().stream().map(Column::type).toList());

    static LongStream seeds() {
        return Seeds.chosen(1);
    }

    @BeforeAll
    static void createTable() {
        DATABASE.execute(PostgresForms.table(new Dice(seeds().sum()), ROWS));
    }

    @AfterAll
    static void close() {
        SOURCE.close();
        DATABASE.close();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void anExpressionGivesWhatTheDatabaseGives(long seed) {
        PostgresForms forms = new PostgresForms(new Dice(seed));
        Map<String, Integer> decided = new LinkedHashMap<>();
        List<String> differences = new ArrayList<>();
        for (String form : forms.all()) {
            for (int draw = 0;
                    draw < DRAWS_OF_EACH_FORM || (decided.getOrDefault(form, 0) == 0 && draw < 100);
                    draw++) {
                decided.merge(form, compare(forms.draw(form, draw % 3), differences), Integer::sum);
            }
        }
        assertThat(differences).isEmpty();
        assertThat(decided.keySet().stream().filter(form -> decided.get(form) == 0))
                .as("forms that were never decided")
                .isEmpty();
        assertThat(decided.values().stream().mapToInt(Integer::intValue).sum())
                .isGreaterThan(decided.size() * DRAWS_OF_EACH_FORM * ROWS / 2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "count plain",
                "sum tiny",
                "sum big",
                "sum exact",
                "avg medium",
                "avg exact",
                "min bytewise",
                "max feeling",
                "max stamp",
                "min precise",
                "bool_and flag",
                "bool_or flag",
                "string_agg plain icu",
                "array_agg zoned",
                "array_agg document",
                "json_agg loose",
                "jsonb_agg single",
                "json_object_agg id span",
                "jsonb_object_agg feeling texts"
            })
    void anAggregateGivesWhatTheDatabaseGives(String call) {
        List<String> words = List.of(call.split(" "));
        List<String> names = words.subList(1, words.size());
        Aggregator aggregate = catalog.semantics()
                .aggregate(words.get(0), names.stream().map(this::input).toList());
        String sql = "%s(%s ORDER BY id)".formatted(words.get(0), String.join(", ", names));
        assertThat(aggregate.type().kind())
                .isEqualTo(catalog.typeOf(sql, table, null).kind());
        int decided = 0;
        for (int from = 0; from <= ROWS; from += 2) {
            List<Value[]> group = rows.stream()
                    .skip(from)
                    .limit(3)
                    .map(row -> aggregate.arguments().stream()
                            .map(argument -> argument.evaluate(row::get))
                            .toArray(Value[]::new))
                    .toList();
            Optional<Value> result = unlessUndecided(() -> aggregate.fold().apply(group));
            if (result.isPresent()) {
                String query = "%s FROM sample WHERE id - %d BETWEEN 0 AND 2"
                        .formatted(selectable(sql, aggregate.type()), from);
                assertThat(select(query, List.of(aggregate.type()))).as(query).containsExactly(List.of(result.get()));
                decided++;
            }
        }
        assertThat(decided).isGreaterThan(ROWS / 8);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            unnest                    | ints
            unnest                    | texts
            unnest                    | ARRAY[single, 1]
            generate_series           | tiny % 9; 5
            generate_series           | 5::bigint; tiny % 9; -2
            generate_series           | dated; dated + 70; interval '1 month'
            generate_series           | stamp; stamp - interval '3 h'; interval '-50 min'
            jsonb_array_elements      | document || '[]'
            jsonb_array_elements_text | document || '[]'
            json_array_elements       | json_build_array(medium, texts, NULL)
            json_array_elements_text  | json_build_array(plain)
            """)
    void aFunctionInFromGivesWhatTheDatabaseGives(String function, String arguments) {
        Semantics.Elements elements = catalog.semantics()
                .elements(
                        function,
                        Stream.of(arguments.split(";"))
                                .map(argument -> formula(expression(argument)).orElseThrow())
                                .toList());
        Expression inputs = expression("num_nulls(" + arguments.replace(';', ',') + ")");
        int decided = 0;
        for (List<Value> row : rows) {
            Optional<List<Value>> result =
                    unlessUndecided(() -> elements.split().apply(evaluate(elements.source(), inputs, row)));
            if (result.isPresent()) {
                String query = "%s FROM sample, %s(%s) each(value) WHERE id = %s"
                        .formatted(
                                selectable("value", elements.type()),
                                function,
                                arguments.replace(';', ','),
                                row.get(0));
                assertThat(select(query, List.of(elements.type())))
                        .as(query)
                        .isEqualTo(result.get().stream().map(List::of).toList());
                decided++;
            }
        }
        assertThat(decided).isGreaterThan(ROWS / 4);
    }

    /** Returns how many rows memory decided. The database must not fail on any of those. */
    private int compare(String sql, List<String> differences) {
        Expression expression;
        try {
            expression = expression(sql);
        } catch (IllegalArgumentException refused) {
            return 0;
        }
        Map<Long, Value> results = new HashMap<>();
        formula(expression)
                .ifPresent(formula -> rows.forEach(row -> unlessUndecided(() -> evaluate(formula, expression, row))
                        .ifPresent(result -> results.put(row.get(0).asLong(), result))));
        String query = "id, %s FROM sample WHERE id IN (-1%s)"
                .formatted(
                        selectable(SOURCE.dialect().escape(sql), expression.type()),
                        results.keySet().stream().map(id -> ", " + id).collect(joining()));
        try {
            select(query, List.of(ColumnType.INTEGER, expression.type())).stream()
                    .filter(row -> !row.get(1).equals(results.get(row.get(0).asLong())))
                    .limit(1)
                    .forEach(row -> differences.add("%s is %s, not %s, over %s%n"
                            .formatted(
                                    sql,
                                    row.get(1),
                                    results.get(row.get(0).asLong()),
                                    expression.ownColumns().stream()
                                            .map(column -> rows.get(
                                                            (int) row.get(0).asLong())
                                                    .get(table.columns().indexOf(column)))
                                            .toList())));
        } catch (ReadshapeException e) {
            differences.add("%s fails: %s%n".formatted(sql, e.getMessage()));
        }
        return results.size();
    }

    private Expression expression(String sql) {
        List<Token> tokens = SqlLexer.POSTGRES.tokens(sql).stream()
                .map(token -> table.columns().stream()
                        .filter(column -> token.text().equals(column.name()))
                        .<Token>map(Token.Own::new)
                        .findFirst()
                        .orElse(token))
                .toList();
        return Formulas.expression(tokens, catalog.typeOf(catalog.probe(tokens), table, null), catalog);
    }

    private static Optional<Expr> formula(Expression expression) {
        return Optional.ofNullable(expression.formula());
    }

    private Value evaluate(Expr formula, Expression expression, List<Value> row) {
        return formula.evaluate(
                index -> row.get(table.columns().indexOf(expression.ownColumns().get(index))));
    }

    private Expr input(String name) {
        Column column = table.findColumn(name).orElseThrow();
        return new Expr.Input(table.columns().indexOf(column), column.type());
    }

    private static <T> Optional<T> unlessUndecided(Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (Undecided e) {
            return Optional.empty();
        }
    }

    private static String selectable(String sql, ColumnType type) {
        return SOURCE.dialect().selectable(sql, type);
    }

    private static List<List<Value>> select(String query, List<ColumnType> types) {
        List<List<Value>> found = new ArrayList<>();
        try (SnapshotRead read = SOURCE.read(List.of())) {
            read.query(
                    Sql.of("SELECT " + query),
                    types,
                    row -> found.add(
                            IntStream.range(0, types.size()).mapToObj(row::get).toList()));
        }
        return found;
    }
}
