package dev.readshape.tests.scripted;

import static java.util.stream.Collectors.joining;

import dev.readshape.tests.simulation.Dice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Draws shapes, each as YAML and as Java that works out its JSON from a {@link State}. That Java is the oracle, and uses
 * nothing of the product. The choices are few, so that shapes share views.
 */
final class Shapes {
    /** The rows that a row leads to, in order. */
    interface Rows extends BiFunction<State, Map<String, Object>, Stream<Map<String, Object>>> {}

    /** Something to show for a row, as JSON. */
    interface Json extends BiFunction<State, Map<String, Object>, String> {}

    /** Only a {@code many} has {@code items}: all of them, without its limit. */
    record Field(
            String name,
            String yaml,
            Json json,
            @Nullable BiFunction<State, Map<String, Object>, Stream<String>> items) {}

    /** A document shape, or with a partition column a list. */
    record Shape(
            String name,
            String yaml,
            String table,
            @Nullable String partition,
            List<Field> fields,
            Function<State, Stream<Map<String, Object>>> rows) {
        Stream<Map<String, Object>> rowsWith(State state, String column, int value) {
            return rows.apply(state).filter(row -> Objects.equals(row.get(column), value));
        }

        String json(State state, Map<String, Object> row) {
            return object(fields, state, row);
        }
    }

    private record Relation(String from, String to, String options, Rows rows) {}

    private record Condition(String options, BiPredicate<Map<String, Object>, Map<String, Object>> holds) {}

    private record Order(String sql, Comparator<Map<String, Object>> comparator) {}

    private static final List<Relation> RELATIONS = List.of(
            direct("seller", "id", "parcel", "seller_id"),
            direct("parcel", "seller_id", "seller", "id"),
            direct("parcel", "id", "event", "parcel_id"),
            direct("event", "parcel_id", "parcel", "id"),
            through(direct("parcel", "id", "parcel_tag", "parcel_id"), "tag_id", "tag", "id"),
            through(direct("tag", "id", "parcel_tag", "tag_id"), "parcel_id", "parcel", "id"),
            through(direct("seller", "id", "parcel", "seller_id"), "id", "event", "parcel_id"));

    private static final Condition ALWAYS = new Condition("", (parent, row) -> true);
    private static final Condition LATE = new Condition(", where: seq >= 3", (parent, row) -> seq(row) >= 3);
    private static final Condition AFTER_PARENT =
            new Condition(", where: seq >= parent.seq", (parent, row) -> seq(row) >= seq(parent));

    private static final List<Order> ORDERS = List.of(
            new Order("seq desc", Comparator.comparing(Shapes::seq).reversed()),
            new Order("amount", Comparator.comparing(Shapes::amount, Comparator.nullsLast(Comparator.naturalOrder()))));

    private final Dice dice;

    Shapes(Dice dice) {
        this.dice = dice;
    }

    static String array(Stream<String> items) {
        return items.collect(joining(",", "[", "]"));
    }

    static int seq(Map<String, Object> row) {
        return (int) row.get("seq");
    }

    static @Nullable Integer amount(Map<String, Object> row) {
        return (Integer) row.get("amount");
    }

    static String total(Stream<Map<String, Object>> rows, BiFunction<Integer, Integer, Integer> function) {
        return rows.map(Shapes::amount)
                .filter(Objects::nonNull)
                .reduce(function::apply)
                .map(String::valueOf)
                .orElse("null");
    }

    Shape document(String name) {
        String table = dice.pick("parcel", "parcel", "parcel", "seller", "seller", "tag");
        return shape(name, table, null, "", Comparator.comparing(row -> (int) row.get("id")), fields(table, 0));
    }

    Shape list(String name) {
        String table = dice.pick("parcel", "event");
        String partition = Schema.table(table).parents().get(0) + "_id";
        Order order = dice.pick(ORDERS);
        List<Field> fields = new ArrayList<>(List.of(column("seq", "seq"), column("amount", "amount")));
        fields.addAll(fields(table, 1));
        String options = ", partition: %s, order: %s".formatted(partition, order.sql());
        return shape(name, table, partition, options, order.comparator(), fields);
    }

    private Shape shape(
            String name,
            String table,
            @Nullable String partition,
            String options,
            Comparator<Map<String, Object>> order,
            List<Field> fields) {
        Condition where = dice.oneIn(5) ? LATE : ALWAYS;
        String load = dice.oneIn(3) ? ", load: on-demand" : "";
        return new Shape(
                name,
                "{from: %s%s%s%s, fields: %s}".formatted(table, options, where.options(), load, yaml(fields)),
                table,
                partition,
                fields,
                state -> state.rows(table).stream()
                        .filter(row -> where.holds().test(row, row))
                        .sorted(order));
    }

    private List<Field> fields(String table, int depth) {
        return IntStream.range(0, dice.between(1, 4 - depth))
                .mapToObj(i ->
                        depth == 2 || dice.oneIn(depth == 0 ? 4 : 2) ? plain("f" + i) : related("f" + i, table, depth))
                .toList();
    }

    private Field plain(String name) {
        return switch (dice.between(0, 7)) {
            case 0 -> new Field(name, "{sql: seq * 2}", (state, row) -> "" + seq(row) * 2, null);
            // Only the source can work this one out.
            case 1 ->
                new Field(
                        name, "{sql: 'nullif(seq, 0)'}", (state, row) -> "" + (seq(row) == 0 ? null : seq(row)), null);
            default -> column(name, dice.pick("id", "name", "name", "seq", "amount"));
        };
    }

    private Field related(String name, String table, int depth) {
        Relation relation =
                dice.pick(RELATIONS, each -> each.from().equals(table)).orElseThrow();
        Condition where = dice.pick(List.of(ALWAYS, ALWAYS, ALWAYS, ALWAYS, LATE, AFTER_PARENT));
        String options = relation.options() + where.options();
        Rows rows = (state, parent) ->
                relation.rows().apply(state, parent).filter(row -> where.holds().test(parent, row));
        String kind = dice.pick("one", "one", "many", "many", "many", "count", "sum", "min", "max");
        if (kind.equals("count")) {
            String yaml = "{count: %s%s}".formatted(relation.to(), options);
            return new Field(
                    name, yaml, (state, row) -> "" + rows.apply(state, row).count(), null);
        }
        if (!kind.equals("one") && !kind.equals("many")) {
            BiFunction<Integer, Integer, Integer> function =
                    kind.equals("sum") ? Integer::sum : kind.equals("min") ? Math::min : Math::max;
            String yaml = "{%s: %s.amount%s}".formatted(kind, relation.to(), options);
            return new Field(name, yaml, (state, row) -> total(rows.apply(state, row), function), null);
        }
        Order order = dice.pick(ORDERS);
        List<Field> fields = fields(relation.to(), depth + 1);
        String yaml =
                "{%s: %s%s, order: %s, fields: %s".formatted(kind, relation.to(), options, order.sql(), yaml(fields));
        BiFunction<State, Map<String, Object>, Stream<String>> items = (state, parent) ->
                rows.apply(state, parent).sorted(order.comparator()).map(row -> object(fields, state, row));
        if (kind.equals("one")) {
            return new Field(
                    name,
                    yaml + "}",
                    (state, row) -> items.apply(state, row).findFirst().orElse("null"),
                    null);
        }
        int limit = dice.oneIn(3) ? Integer.MAX_VALUE : dice.between(1, 3);
        return new Field(
                name,
                yaml + (limit == Integer.MAX_VALUE ? "}" : ", limit: " + limit + "}"),
                (state, row) -> array(items.apply(state, row).limit(limit)),
                items);
    }

    private static Field column(String name, String column) {
        return new Field(
                name,
                column,
                (state, row) -> row.get(column) instanceof String text ? '"' + text + '"' : "" + row.get(column),
                null);
    }

    private static String yaml(List<Field> fields) {
        return fields.stream()
                .map(field -> "{%s: %s}".formatted(field.name(), field.yaml()))
                .collect(joining(", ", "[", "]"));
    }

    private static String object(List<Field> fields, State state, Map<String, Object> row) {
        return fields.stream()
                .map(field -> '"' + field.name() + "\":" + field.json().apply(state, row))
                .collect(joining(",", "{", "}"));
    }

    private static Relation direct(String from, String ours, String to, String theirs) {
        return new Relation(
                from,
                to,
                ", join: {%s: %s}".formatted(theirs, ours),
                (state, parent) -> state.rows(to).stream().filter(row -> joins(parent, ours, row, theirs)));
    }

    private static Relation through(Relation near, String ours, String to, String theirs) {
        return new Relation(
                near.from(),
                to,
                ", through: " + near.to(),
                (state, parent) -> state.rows(to).stream()
                        .filter(row ->
                                near.rows().apply(state, parent).anyMatch(link -> joins(link, ours, row, theirs))));
    }

    private static boolean joins(Map<String, Object> left, String ours, Map<String, Object> right, String theirs) {
        return left.containsKey(ours) && left.get(ours).equals(right.get(theirs));
    }
}
