package dev.readshape.model.query;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.Suggestions;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code select}, {@code order}, {@code limit} and {@code offset}, and takes the other parameters as filters. */
record QueryParser(Map<String, List<String>> parameters, Columns columns) {
    private static final Set<String> RESERVED = Set.of("select", "order", "limit", "offset", "fresh");
    private static final List<String> FUNCTIONS = Arrays.stream(Aggregation.values())
            .map(function -> function.id() + "()")
            .toList();
    private static final List<String> MODIFIERS = List.of("asc", "desc", "nullsfirst", "nullslast");
    private static final Pattern COUNT = Pattern.compile("\\d{1,18}");
    private static final int MOST_TERMS = 200;

    /** Else a row of the answer could be hundreds of times the largest that is stored. */
    private static final int MOST_REPEATS = 4;

    /** A column, or an aggregate. A count of rows has no column. */
    private record Term(
            Expr.@Nullable Input column, @Nullable Aggregation function) {
        Expr.Input plain() {
            return requireNonNull(column);
        }

        Plan.Call call() {
            boolean counts = function == Aggregation.COUNT;
            return new Plan.Call(
                    requireNonNull(function),
                    column,
                    counts
                            ? ColumnType.BIGINT
                            : plain().type().kind().isExactNumber() ? ColumnType.NUMERIC : plain().type());
        }
    }

    private record Output(String name, Term term) {}

    Plan.Project parse() {
        List<Output> outputs = outputs();
        Plan rows = new Plan.Filter(columns.rows(), new FilterParser(columns).parse(parameters, RESERVED));
        List<Term> terms = outputs.stream().map(Output::term).distinct().toList();
        List<Term> calls =
                terms.stream().filter(term -> term.function() != null).toList();
        List<Term> groups =
                terms.stream().filter(term -> term.function() == null).toList();
        Function<Term, Expr> values = Term::plain;
        Stream<Expr.Input> tieBreakers = columns.tieBreakers().stream();
        if (!calls.isEmpty()) {
            rows = new Plan.Aggregate(
                    rows,
                    groups.stream()
                            .<Expr>map(term -> columns.requirePlain(term.plain()))
                            .toList(),
                    calls.stream().map(Term::call).toList());
            values = term -> grouped(term, groups, calls);
            tieBreakers = groups.stream().map(term -> grouped(term, groups, calls));
        }
        List<Plan.Order> order = new ArrayList<>();
        for (String item : items("order")) {
            order.add(sort(item, outputs, values));
        }
        order.addAll(
                order.isEmpty() && calls.isEmpty()
                        ? columns.ownOrder()
                        : tieBreakers.map(Columns::ascending).toList());
        List<Plan.Output> selected = new ArrayList<>();
        for (Output output : outputs) {
            selected.add(new Plan.Output(output.name(), values.apply(output.term())));
        }
        return new Plan.Project(
                new Plan.TopN(rows, order, count("offset", 0), count("limit", Plan.UNLIMITED)), selected);
    }

    /** For a search. Where a field is called {@code select} or {@code order}, a test under that name is its filter. */
    static HitQuery parseHits(Map<String, List<String>> parameters, Columns columns) {
        Map<String, List<String>> filters = new LinkedHashMap<>();
        Map<String, List<String>> terms = new HashMap<>();
        parameters.forEach((name, values) -> values.forEach(value -> {
            boolean isTerm = (name.equals("select") || name.equals("order"))
                    && !(columns.hasPlain(name) && FilterParser.isTest(value));
            (isTerm ? terms : filters)
                    .computeIfAbsent(name, absent -> new ArrayList<>())
                    .add(value);
        }));
        Expr.Junction filter = new FilterParser(columns).parse(filters, Set.of());
        return new QueryParser(terms, columns).hits(filter);
    }

    private HitQuery hits(Expr.Junction filter) {
        List<Output> outputs = parameters.containsKey("select") ? outputs() : List.of();
        List<Plan.Output> selected = new ArrayList<>();
        for (Output output : outputs) {
            if (output.term().function() != null) {
                throw Columns.invalid(
                        "a search gives documents, so it cannot select the aggregate " + output.name(),
                        "select fields only; for the number of hits send Prefer: count=exact, and to group rows use a list");
            }
            selected.add(new Plan.Output(output.name(), output.term().plain()));
        }
        List<Plan.Order> order = items("order").stream()
                .map(item -> sort(item, outputs, this::rankable))
                .toList();
        return new HitQuery(filter, selected, order);
    }

    /** Where only the source can order a search's values, they are sent to it, so it must be able to read them back. */
    private Expr rankable(Term term) {
        Expr.Input column = term.plain();
        if (!column.type().kind().survivesJson()) {
            throw Columns.invalid(
                    "%s is of type %s, which a search cannot be ordered by"
                            .formatted(columns.nameOf(column), column.type().sql()),
                    "order by another field, such as an `sql` field that takes a number or a text from it");
        }
        return column;
    }

    /** A term as an output of the aggregate. */
    private Expr.Input grouped(Term term, List<Term> groups, List<Term> calls) {
        if (term.function() != null) {
            return new Expr.Input(
                    groups.size() + calls.indexOf(term), term.call().type());
        }
        if (!groups.contains(term)) {
            throw Columns.invalid(
                    "cannot order groups by " + columns.nameOf(term.plain()),
                    "add it to select, or order by one of the selected values");
        }
        return new Expr.Input(groups.indexOf(term), term.plain().type());
    }

    private List<Output> outputs() {
        List<Output> outputs = new ArrayList<>();
        for (String item : parameters.containsKey("select") ? items("select") : List.of("*")) {
            if (item.equals("*")) {
                columns.shape()
                        .fields()
                        .forEach(field -> outputs.add(new Output(field.name(), new Term(columns.input(field), null))));
            } else {
                List<String> aliasAndTerm = CommaList.cutAt(':', item);
                Term term = term(aliasAndTerm.get(aliasAndTerm.get(1).isEmpty() ? 0 : 1));
                String ownName = term.function() == null
                        ? columns.nameOf(term.plain())
                        : term.function().id();
                outputs.add(new Output(
                        aliasAndTerm.get(1).isEmpty() ? ownName : CommaList.unquote(aliasAndTerm.get(0)), term));
            }
        }
        Set<String> names = new HashSet<>();
        Map<Term, Integer> repeats = new HashMap<>();
        for (Output output : outputs) {
            if (!names.add(output.name())) {
                throw Columns.invalid(
                        "select gives two values called " + output.name(), "name them, as in total:price.sum()");
            }
            if (repeats.merge(output.term(), 1, Integer::sum) > MOST_REPEATS) {
                throw Columns.invalid(
                        "select gives the same value more than %d times".formatted(MOST_REPEATS), "ask for it once");
            }
        }
        return outputs;
    }

    private Term term(String text) {
        if (text.equals("count()")) {
            return new Term(null, Aggregation.COUNT);
        }
        List<String> nameAndFunction = CommaList.cutAt('.', text);
        String name = CommaList.unquote(nameAndFunction.get(0));
        String call = nameAndFunction.get(1);
        if (call.isEmpty()) {
            return new Term(columns.named(name), null);
        }
        if (!FUNCTIONS.contains(call)) {
            throw Columns.invalid("there is no aggregate " + call, Suggestions.hint(call, FUNCTIONS));
        }
        Expr.Input column = columns.requirePlain(columns.named(name));
        Aggregation function = Aggregation.valueOf(call.replace("()", "").toUpperCase(Locale.ROOT));
        if (!isDefined(function, column.type())) {
            throw Columns.invalid(
                    "%s is of type %s, which has no %s"
                            .formatted(name, column.type().sql(), call),
                    "use another field, or count()");
        }
        return new Term(column, function);
    }

    /** Of the types that Readshape knows nothing about, the database is the judge. */
    private static boolean isDefined(Aggregation function, ColumnType type) {
        ValueKind kind = type.kind();
        return switch (function) {
            case COUNT -> true;
            case SUM, AVG ->
                kind.isExactNumber() || type.rules().holds(type, ValueKind.FLOAT) || kind == ValueKind.PRINTED;
            case MIN, MAX ->
                !Set.of(ValueKind.BOOLEAN, ValueKind.UUID, ValueKind.BYTES, ValueKind.JSON)
                        .contains(kind);
        };
    }

    private Plan.Order sort(String text, List<Output> outputs, Function<Term, Expr> values) {
        List<String> nameAndModifiers = CommaList.cutAt('.', text);
        String name = CommaList.unquote(nameAndModifiers.get(0));
        List<String> modifiers = nameAndModifiers.get(1).isEmpty()
                ? List.of()
                : List.of(nameAndModifiers.get(1).split("\\.", -1));
        modifiers.stream()
                .filter(modifier -> !MODIFIERS.contains(modifier))
                .findFirst()
                .ifPresent(modifier -> {
                    throw Columns.invalid("cannot order by " + text, Suggestions.hint(modifier, MODIFIERS));
                });
        Term term = outputs.stream()
                .filter(output -> output.name().equals(name))
                .map(Output::term)
                .findFirst()
                .orElseGet(() -> new Term(columns.named(name), null));
        Expr value = values.apply(term);
        if (term.function() == null) {
            columns.requirePlain(term.plain());
        }
        boolean descending = modifiers.contains("desc");
        boolean lowByDefault = value.type().rules().sortsNullsFirst();
        return new Plan.Order(
                value,
                descending,
                modifiers.contains("nullsfirst") || (!modifiers.contains("nullslast") && lowByDefault != descending));
    }

    private List<String> items(String parameter) {
        List<String> items = parameters.getOrDefault(parameter, List.of()).stream()
                .flatMap(list -> CommaList.split(list).stream())
                .map(String::strip)
                .toList();
        if (items.size() > MOST_TERMS) {
            throw Columns.invalid("%s has more than %d terms".formatted(parameter, MOST_TERMS), "ask for fewer");
        }
        return items;
    }

    private int count(String parameter, int whenAbsent) {
        List<String> values = parameters.getOrDefault(parameter, List.of());
        String text = values.isEmpty() ? Integer.toString(whenAbsent) : values.get(values.size() - 1);
        if (!COUNT.matcher(text).matches()) {
            throw Columns.invalid("%s cannot be %s".formatted(parameter, text), "write a whole number, 0 or more");
        }
        return (int) Math.min(Integer.MAX_VALUE, Long.parseLong(text));
    }
}
