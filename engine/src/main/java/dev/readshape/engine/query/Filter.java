package dev.readshape.engine.query;

import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Sql;
import dev.readshape.engine.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/**
 * A condition on a row. Negation has been pushed down to the tests, so SQL's "unknown" can simply count as false.
 * Evaluating one throws {@link Undecided} where only the database can tell.
 */
public sealed interface Filter permits Filter.Junction, Condition {

    /** All of the parts, or any of them. */
    record Junction(boolean all, List<Filter> parts) implements Filter {
        @Override
        public IntPredicate bind(Function<Condition, IntPredicate> conditions) {
            IntPredicate[] tests =
                    parts.stream().map(part -> part.bind(conditions)).toArray(IntPredicate[]::new);
            return tests.length == 1
                    ? tests[0]
                    : row -> {
                        for (IntPredicate test : tests) {
                            if (test.test(row) != all) {
                                return !all;
                            }
                        }
                        return all;
                    };
        }

        @Override
        public Sql sql(Dialect dialect) {
            return parts.stream()
                    .map(part -> part.sql(dialect))
                    .reduce((first, second) -> first.then(all ? " AND " : " OR ", second))
                    .orElse(Sql.of("1 = 1"))
                    .within("(", ")");
        }

        @Override
        public int weight() {
            return parts.stream().mapToInt(Filter::weight).sum();
        }

        @Override
        public boolean implies(Predicate<Condition> property) {
            return all
                    ? parts.stream().anyMatch(part -> part.implies(property))
                    : parts.stream().allMatch(part -> part.implies(property));
        }
    }

    /**
     * Reads the filters among a URL's parameters, which are all but the reserved ones.
     *
     * @throws ReadshapeException naming the filter, the field or the value that is wrong
     */
    static Filter parse(Map<String, List<String>> parameters, Set<String> reserved, Columns columns) {
        return new FilterParser(columns).parse(parameters, reserved);
    }

    /** The filter as a test of numbered rows, given that of each condition. */
    IntPredicate bind(Function<Condition, IntPredicate> conditions);

    /** How many comparisons it takes at most to test a row. */
    int weight();

    /** Over the columns of a {@link QuerySql}. */
    Sql sql(Dialect dialect);

    /** Whether each row that passes must pass some condition with this property. */
    boolean implies(Predicate<Condition> property);

    /** Tests one row, given its value for each column's index. */
    default boolean accepts(IntFunction<Value> row) {
        return bind(condition ->
                        only -> condition.accepts(row.apply(condition.column().index())))
                .test(0);
    }
}
