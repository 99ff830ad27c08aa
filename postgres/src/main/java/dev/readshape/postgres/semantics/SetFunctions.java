package dev.readshape.postgres.semantics;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** The functions that give rows. */
final class SetFunctions {
    private static final int LONGEST_SERIES = 100_000;

    private final Conversions conversions;
    private final JsonFunctions json;

    SetFunctions(Conversions conversions, JsonFunctions json) {
        this.conversions = conversions;
        this.json = json;
    }

    Semantics.Elements bind(Call call) {
        return switch (call.name()) {
            case "unnest" -> unnest(call.taking(1, 1).get(0), call.name());
            case "generate_series" -> unnest(series(call.taking(2, 3)), call.name());
            case "json_array_elements", "jsonb_array_elements" ->
                jsonElements(call, JsonFunctions.typeOf(call), JsonValues::of);
            case "jsonb_array_elements_text" -> jsonElements(call, conversions.textOf(List.of()), Jsonb::asText);
            case "json_array_elements_text" ->
                jsonElements(call, conversions.textOf(List.of()), element -> {
                    Undecided.unless(element.isNull() || element.isText());
                    return element;
                });
            default -> throw call.unsupported();
        };
    }

    private static Semantics.Elements unnest(Expr array, String column) {
        ColumnType element = Types.elementOf(array.type());
        return new Semantics.Elements(
                array, column, element, value -> value.isNull() ? List.of() : JsonValues.elements(value, element));
    }

    private Semantics.Elements jsonElements(Call call, ColumnType type, UnaryOperator<Value> convert) {
        return new Semantics.Elements(json.json(call.taking(1, 1), 0), "value", type, value -> {
            Undecided.unless(value.isNull() || Jsonb.isArray(value));
            return value.isNull()
                    ? List.of()
                    : Jsonb.elements(value).stream().map(convert).toList();
        });
    }

    /** The series as an array. */
    private Expr series(Call call) {
        ColumnType ends = conversions.common(call.arguments().subList(0, 2));
        if (ends.kind().isTime()) {
            ColumnType type = ends.equals(Types.DATE) ? Types.TIMESTAMP_TZ : ends;
            List<Expr> arguments = List.of(
                    conversions.convert(call.get(0), type),
                    conversions.convert(call.get(1), type),
                    conversions.convert(call.get(2), Types.INTERVAL));
            return call.strict(Types.arrayOf(type), arguments, values -> {
                Interval step = Interval.of(values[2]);
                return series(values, type, Long.signum(step.span()), time -> step.after(time, type.kind()));
            });
        }
        ColumnType type = conversions.commonType(List.of(conversions.common(call.arguments()), ColumnType.INTEGER));
        call.require(type.kind().isInteger());
        return call.strict(
                Types.arrayOf(type),
                call.arguments().stream()
                        .map(number -> conversions.coerce(number, type))
                        .toList(),
                values -> {
                    Value step = values.length > 2 ? values[2] : Value.of(1);
                    return series(
                            values,
                            type,
                            Long.signum(step.asLong()),
                            number -> type.rules().calculate('+', type, number, step));
                });
    }

    private static Value series(Value[] ends, ColumnType type, int direction, UnaryOperator<Value> next) {
        Undecided.unless(direction != 0);
        CellOrder order = new CellOrder(type);
        List<Value> series = new ArrayList<>();
        for (Value value = ends[0];
                Integer.signum(order.compare(value, ends[1])) != direction;
                value = next.apply(value)) {
            Undecided.unless(series.size() < LONGEST_SERIES);
            series.add(value);
        }
        return JsonValues.array(series);
    }
}
