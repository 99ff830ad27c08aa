package dev.readshape.postgres.semantics;

import dev.readshape.plan.Aggregator;
import dev.readshape.plan.Expr;
import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The aggregate functions. A sum of floats is left out, since it depends on the order of its terms. */
final class Aggregates {
    private static final Pattern BUILT_IN =
            Pattern.compile("count|sum|avg|min|max|every|any_value|mode|corr|xmlagg|variance"
                    + "|(bool|bit)_(and|or|xor)|(string|array|range|range_intersect)_agg|jsonb?_(object_)?agg\\w*|json_(array|object)agg"
                    + "|stddev|(stddev|var|covar)_(pop|samp)|regr_\\w+|percentile_(cont|disc)");

    private final Conversions conversions;
    private final JsonFunctions json;

    Aggregates(Conversions conversions, JsonFunctions json) {
        this.conversions = conversions;
        this.json = json;
    }

    static boolean isBuiltIn(String name) {
        return BUILT_IN.matcher(name).matches();
    }

    Aggregator bind(Call call) {
        List<Expr> typed = call.arguments().stream().map(conversions::typed).toList();
        return switch (call.name()) {
            case "count" -> Aggregator.count(typed, ColumnType.BIGINT);
            case "sum", "avg" -> sum(call.taking(1, 1));
            case "min" ->
                Aggregator.extreme(Aggregation.MIN, typed.get(0), typed.get(0).type());
            case "max" ->
                Aggregator.extreme(Aggregation.MAX, typed.get(0), typed.get(0).type());
            case "bool_and", "every" -> truths(call, values -> !values.contains(Value.FALSE));
            case "bool_or" -> truths(call, values -> values.contains(Value.TRUE));
            case "string_agg" -> {
                List<Expr> texts = call.taking(2, 2).arguments().stream()
                        .map(conversions::text)
                        .toList();
                yield new Aggregator(call.name(), texts, conversions.textOf(texts), null, Aggregates::join);
            }
            case "array" ->
                new Aggregator(call.name(), typed, Types.arrayOf(typed.get(0).type()), null, Aggregates::array);
            case "array_agg" -> ofRows(call, typed, Types.arrayOf(typed.get(0).type()), Aggregates::array);
            case "json_agg", "jsonb_agg" -> ofRows(call, typed, JsonFunctions.typeOf(call), Aggregates::array);
            case "json_object_agg", "jsonb_object_agg" ->
                ofRows(
                        call,
                        List.of(json.key(call.taking(2, 2), 0), typed.get(1)),
                        JsonFunctions.typeOf(call),
                        rows -> Jsonb.object(rows.stream()
                                .map(row -> json.member(row[0], row[1]))
                                .toList()));
            default -> throw call.unsupported();
        };
    }

    /** One that keeps NULLs, and is NULL over no rows. */
    private static Aggregator ofRows(
            Call call, List<Expr> arguments, ColumnType type, Function<List<Value[]>, Value> fold) {
        return new Aggregator(
                call.name(), arguments, type, null, rows -> rows.isEmpty() ? Value.NULL : fold.apply(rows));
    }

    private Aggregator truths(Call call, Predicate<List<Value>> test) {
        return Aggregator.ofValues(
                call.name(),
                conversions.convert(call.get(0), ColumnType.BOOLEAN),
                ColumnType.BOOLEAN,
                null,
                values -> Call.truth(test.test(values)));
    }

    private static Aggregator sum(Call call) {
        ColumnType type = call.type(0);
        Unsupported.unless(type.kind().isExactNumber(), "%s() of %s".formatted(call.name(), type.sql()));
        if (call.name().equals("avg")) {
            return Aggregator.ofValues(
                    call.name(),
                    call.get(0),
                    ColumnType.NUMERIC,
                    Aggregation.AVG,
                    values -> type.rules().average(total(values), values.size()));
        }
        boolean isNarrow = type.kind() == ValueKind.SMALLINT || type.kind() == ValueKind.INTEGER;
        return Aggregator.ofValues(
                call.name(),
                call.get(0),
                isNarrow ? ColumnType.BIGINT : ColumnType.NUMERIC,
                Aggregation.SUM,
                Aggregates::total);
    }

    private static Value total(List<Value> terms) {
        BigDecimal total = BigDecimal.ZERO;
        for (Value term : terms) {
            total = total.add(term.requireFinite().asDecimal());
        }
        return Value.of(total);
    }

    private static Value array(List<Value[]> rows) {
        return JsonValues.array(Aggregator.first(rows));
    }

    /** Each text but the first brings its own delimiter. */
    private static Value join(List<Value[]> rows) {
        List<String> parts = rows.stream()
                .filter(row -> !row[0].isNull())
                .flatMap(row -> Stream.of(row[1].isNull() ? "" : row[1].asText(), row[0].asText()))
                .toList();
        return parts.isEmpty() ? Value.NULL : TextFunctions.join(parts.stream().skip(1));
    }
}
