package dev.readshape.sqlite;

import dev.readshape.plan.Aggregator;
import dev.readshape.plan.Expr;
import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.DoubleStream;

/** SQLite's aggregate functions. */
final class SqliteAggregates {
    private static final Set<String> NAMES = Set.of(
            "count",
            "sum",
            "total",
            "avg",
            "group_concat",
            "string_agg",
            "json_group_array",
            "json_group_object",
            "jsonb_group_array",
            "jsonb_group_object",
            "median",
            "percentile",
            "percentile_cont",
            "percentile_disc",
            "mode",
            "stdev",
            "variance",
            "lower_quartile",
            "upper_quartile");

    private static final int SIGNIFICAND_BITS = 52;

    private SqliteAggregates() {}

    static boolean isAggregate(String name, int arguments) {
        return NAMES.contains(name) || (arguments == 1 && (name.equals("min") || name.equals("max")));
    }

    /** No view of totals keeps a sum: it adds in another order, and any column may hold reals. */
    static Aggregator of(String name, List<Expr> arguments) {
        return switch (name) {
            case "count" -> Aggregator.count(arguments, SqliteTypes.NUMBER);
            case "sum" -> Aggregator.ofValues(name, arguments.get(0), SqliteTypes.NUMBER, null, SqliteAggregates::sum);
            case "avg" ->
                Aggregator.ofValues(
                        name,
                        arguments.get(0),
                        SqliteTypes.NUMBER,
                        null,
                        values -> Value.of(sum(values).asDouble() / values.size()));
            case "total" -> {
                Aggregator sum = of("sum", arguments);
                yield new Aggregator(
                        name,
                        arguments,
                        SqliteTypes.NUMBER,
                        null,
                        sum.fold().andThen(value -> Value.of(value.isNull() ? 0.0 : value.asDouble())));
            }
            case "min" -> extreme(Aggregation.MIN, arguments.get(0));
            case "max" -> extreme(Aggregation.MAX, arguments.get(0));
            case "group_concat", "string_agg" ->
                new Aggregator(name, arguments, SqliteTypes.TEXT, null, SqliteAggregates::concatenate);
            case "json_group_array" -> SqliteJson.groupArray(arguments.get(0));
            case "json_group_object" -> SqliteJson.groupObject(arguments.get(0), arguments.get(1));
            default -> throw new Unsupported(name + "()");
        };
    }

    /** A view of totals would settle a tie such as 1 and 1.0, or 'a' and 'A', where the query might settle it otherwise. */
    private static Aggregator extreme(Aggregation function, Expr argument) {
        Aggregator extreme = Aggregator.extreme(function, argument, SqliteTypes.oneOf(List.of(argument), true));
        Derivation derivation = Derivation.of(argument);
        boolean tiesAreIdentical = derivation.converts() && argument.type().collation() == Collation.BINARY;
        return new Aggregator(
                extreme.name(),
                extreme.arguments(),
                extreme.type(),
                tiesAreIdentical ? function : null,
                extreme.fold());
    }

    private static Value sum(List<Value> values) {
        long total = 0;
        double sizes = 0;
        boolean integers = true;
        double[] terms = new double[values.size()];
        for (int i = 0; i < terms.length; i++) {
            Value term = SqliteValues.spelled(values.get(i));
            integers &= term.isInteger();
            total += term.isInteger() ? term.asLong() : 0;
            terms[i] = SqliteValues.real(term);
            sizes += Math.abs(terms[i]);
        }
        if (integers) {
            Undecided.unless(sizes < 0x1p62);
            return Value.of(total);
        }
        Undecided.unless(sizes < 0x1p52 && losesNothing(terms, sizes));
        return Value.of(SqliteTypes.NUMBER.rules().sum(terms));
    }

    /**
     * SQLite adds up the rounding errors beside the sum. Where that second sum is exact, the result is the true sum rounded
     * once, in any order. It is exact if the errors fit the bits above the lowest one that any term has.
     */
    private static boolean losesNothing(double[] terms, double sizes) {
        double errors = terms.length * Math.ulp(sizes);
        return DoubleStream.of(terms).filter(term -> term != 0).allMatch(term -> {
            int unusedBits = Math.min(SIGNIFICAND_BITS, Long.numberOfTrailingZeros(Double.doubleToLongBits(term)));
            return errors <= Math.scalb(Math.ulp(term), unusedBits + SIGNIFICAND_BITS);
        });
    }

    /** Each value but the first comes after its own row's separator. */
    private static Value concatenate(List<Value[]> rows) {
        List<String> parts = new ArrayList<>();
        for (Value[] row : rows) {
            if (!row[0].isNull()) {
                if (!parts.isEmpty()) {
                    parts.add(row.length == 1 ? "," : row[1].isNull() ? "" : SqliteValues.text(row[1]));
                }
                parts.add(SqliteValues.text(row[0]));
            }
        }
        return parts.isEmpty() ? Value.NULL : TextFunctions.join(parts.stream());
    }
}
