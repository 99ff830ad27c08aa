package dev.readshape.planner.measure;

import dev.readshape.model.NamedQuery;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ArrayLiterals;
import dev.readshape.plan.value.Value;
import dev.readshape.planner.evidence.Evidence;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws calls of a declared query from real rows, by the column that each parameter is compared with. */
final class SampleCalls {
    private static final Value PAGE_ROWS = Value.of(20);
    private static final int ARRAY_ELEMENTS = 10;
    private static final Set<String> COMPARISONS =
            Set.of("=", "==", "<", ">", "<=", ">=", "<>", "!=", "in", "like", "ilike", "between");

    /** These may stand between a parameter and its comparison. */
    private static final Set<String> WRAPPERS = Set.of("(", ")", "any", "lower", "upper", "cast");

    /** {@code function} is the one that the query applies to the column; empty for none. */
    private record Place(Table table, Column column, String function) {
        Value asCompared(Value cell) {
            return !cell.isText() || function.isEmpty()
                    ? cell
                    : Value.of(
                            function.equals("lower")
                                    ? cell.asText().toLowerCase(Locale.ROOT)
                                    : cell.asText().toUpperCase(Locale.ROOT));
        }
    }

    private final Evidence evidence;
    private final QuerySpec spec;
    private final NamedQuery query;
    private final List<Token.Plain> words;

    SampleCalls(Evidence evidence, QuerySpec spec, NamedQuery query) {
        this.evidence = evidence;
        this.spec = spec;
        this.query = query;
        words = query.statement().words();
    }

    /** The given sets, or else drawn ones. A parameter that has a default keeps it, unless a given set reaches that far. */
    List<List<Value>> calls(List<List<Text>> given) {
        int count = query.parameters().size();
        if (!given.isEmpty()) {
            return given.stream()
                    .map(set -> IntStream.range(0, count)
                            .mapToObj(i -> i < set.size()
                                    ? Arguments.value(set.get(i))
                                    : fallback(i)
                                            .orElseThrow(() -> set.get(0)
                                                    .problem(
                                                            "`with` gives no value for " + name(i),
                                                            "give one for each of "
                                                                    + query.statement()
                                                                            .parameters())))
                            .toList())
                    .toList();
        }
        Map<Integer, IntFunction<Value>> values = new TreeMap<>();
        Map<Table, Map<Integer, Place>> compared = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            int parameter = i;
            fallback(i)
                    .or(() -> pageValue(parameter))
                    .ifPresentOrElse(value -> values.put(parameter, call -> value), () -> {
                        Place place = place(parameter);
                        compared.computeIfAbsent(place.table(), absent -> new TreeMap<>())
                                .put(parameter, place);
                    });
        }
        int calls = 1;
        for (Map.Entry<Table, Map<Integer, Place>> table : compared.entrySet()) {
            // The values that one table gives come from one row, so that together they find it.
            List<Column> columns = table.getValue().values().stream()
                    .map(Place::column)
                    .distinct()
                    .toList();
            List<List<Value>> rows = new Arguments(evidence).sampled(table.getKey(), columns, "1 = 1");
            table.getValue()
                    .forEach((parameter, place) -> values.put(
                            parameter,
                            drawn(
                                    parameter,
                                    row -> place.asCompared(
                                            rows.get(row % rows.size()).get(columns.indexOf(place.column()))))));
            calls = Math.max(calls, rows.size());
        }
        return IntStream.range(0, calls)
                .mapToObj(call ->
                        values.values().stream().map(value -> value.apply(call)).toList())
                .toList();
    }

    private IntFunction<Value> drawn(int parameter, IntFunction<Value> ofRow) {
        return query.parameters().get(parameter).type().element() == null
                ? ofRow
                : call -> array(IntStream.range(call, call + ARRAY_ELEMENTS).mapToObj(ofRow));
    }

    private Optional<Value> fallback(int parameter) {
        return spec.defaults().stream()
                .filter(written -> written.parameter().value().equals(name(parameter)))
                .findFirst()
                .map(written -> written.isList()
                        ? array(written.values().stream().map(Arguments::value))
                        : written.values().get(0).isBare("null", "~")
                                ? Value.NULL
                                : Arguments.value(written.values().get(0)));
    }

    private Optional<Value> pageValue(int parameter) {
        return uses(parameter)
                .mapToObj(at -> words.get(at - 1))
                .filter(before -> before.is("limit") || before.is("offset"))
                .findFirst()
                .map(before -> before.is("limit") ? PAGE_ROWS : Value.of(0));
    }

    private Place place(int parameter) {
        return uses(parameter)
                .boxed()
                .flatMap(at -> Stream.concat(columnBefore(at).stream(), columnAfter(at).stream()))
                .findFirst()
                .orElseThrow(() -> new CannotRunException(
                        "the parameter %s is compared with no column, and has neither a default nor a pattern's `with`"
                                .formatted(name(parameter))));
    }

    /** As in {@code lower(a.name) = lower(:name)}. */
    private Optional<Place> columnBefore(int parameter) {
        int operator = beyondWrappers(parameter);
        if (operator >= 2
                && words.get(operator).is("and")
                && words.get(operator - 2).is("between")) {
            operator -= 2;
        }
        if (!isAmong(operator, COMPARISONS)) {
            return Optional.empty();
        }
        int at = operator;
        int depth = 0;
        Optional<Place> found;
        do {
            at--;
            depth += isAmong(at, Set.of(")")) ? 1 : isAmong(at, Set.of("(")) ? -1 : 0;
            found = column(at);
        } while (found.isEmpty() && depth > 0 && at > 0);
        return found;
    }

    /** As in {@code :id = a.id}. */
    private Optional<Place> columnAfter(int parameter) {
        return isAmong(parameter + 1, COMPARISONS)
                ? column(parameter + (isAmong(parameter + 3, Set.of(".")) ? 4 : 2))
                : Optional.empty();
    }

    /** The column whose name stands at a place. It belongs to the table that its qualifier names, or else to the nearest that has it. */
    private Optional<Place> column(int at) {
        if (at < 0 || at >= words.size() || words.get(at).is(Token.Kind.STRING)) {
            return Optional.empty();
        }
        String qualifier =
                at >= 2 && words.get(at - 1).is(".") ? words.get(at - 2).content() : null;
        int call = at - (qualifier == null ? 2 : 4);
        String function =
                isAmong(call, Set.of("lower", "upper")) ? words.get(call).text().toLowerCase(Locale.ROOT) : "";
        return IntStream.range(0, words.size())
                .filter(i -> qualifier == null || isCalled(i, qualifier))
                .boxed()
                .sorted(Comparator.comparingInt(i -> i < at ? at - i : i))
                .flatMap(i -> Names.match(
                        words.get(i).content(),
                        query.compiled().description().tables(),
                        table -> table.name().name())
                        .stream())
                .flatMap(table ->
                        table
                                .findColumn(words.get(at).content())
                                .map(column -> new Place(table, column, function))
                                .stream())
                .findFirst();
    }

    /** Whether the word at a place is a name, or is followed by it as an alias. */
    private boolean isCalled(int at, String name) {
        Set<String> wanted = Set.of(name.toLowerCase(Locale.ROOT));
        return isAmong(at, wanted) || isAmong(at + (isAmong(at + 1, Set.of("as")) ? 2 : 1), wanted);
    }

    private int beyondWrappers(int from) {
        int at = from - 1;
        while (isAmong(at, WRAPPERS)) {
            at--;
        }
        return at;
    }

    private boolean isAmong(int at, Set<String> texts) {
        return at >= 0
                && at < words.size()
                && texts.contains(words.get(at).content().toLowerCase(Locale.ROOT));
    }

    private IntStream uses(int parameter) {
        return IntStream.range(1, words.size()).filter(i -> query.statement().parameter(words.get(i)) == parameter);
    }

    private String name(int parameter) {
        return query.parameters().get(parameter).name();
    }

    private static Value array(Stream<Value> elements) {
        return Value.of(
                ArrayLiterals.spell(elements.<@Nullable String>map(Value::plain).toList()));
    }
}
