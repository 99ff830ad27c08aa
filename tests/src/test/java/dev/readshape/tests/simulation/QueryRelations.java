package dev.readshape.tests.simulation;

import static dev.readshape.tests.simulation.QueryTables.INTEGER;
import static dev.readshape.tests.simulation.QueryTables.PLAIN_TYPES;
import static java.util.stream.Collectors.joining;

import dev.readshape.tests.simulation.Schema.Column;
import dev.readshape.tests.simulation.Schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Draws the parts of one query that can nest: joins, blocks, groups and set operations. */
final class QueryRelations implements QueryExpressions.Subqueries {
    /**
     * What follows {@code FROM}, perhaps with a {@code WHERE}. It has an integer column.
     *
     * @param identity rows that agree in these cannot be told apart, so ordering by them leaves no choice
     */
    record From(String sql, List<Column> columns, List<Column> identity) {
        From with(String more) {
            return new From(sql + more, columns, identity);
        }

        From join(String kind, From right, String condition) {
            return new From(
                    "%s %s %s%s".formatted(sql, kind, right.sql, condition),
                    concat(columns, right.columns),
                    concat(identity, right.identity));
        }

        /** A select list of these is in a fixed order once its rows are. */
        List<Column> tidy() {
            return columns.stream()
                    .filter(column -> column.type().is(Type.Trait.TIDY))
                    .toList();
        }
    }

    final QueryExpressions expressions;

    private final QueryTables tables;
    private final Dice dice;
    private final List<Table> named;
    private int aliases;

    QueryRelations(QueryTables tables, List<Table> views, Dice dice, boolean parameterised) {
        this.tables = tables;
        this.dice = dice;
        named = new ArrayList<>(views);
        expressions = new QueryExpressions(dice, tables.isPostgres(), parameterised, this);
    }

    /** A view or a common table, whose columns are those of a {@link #block}. */
    static Table derived(String name, List<Type> types) {
        return new Table(
                name,
                List.of(),
                IntStream.range(0, types.size())
                        .mapToObj(i -> new Column("c" + i, types.get(i)))
                        .toList());
    }

    static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** A select list, whose columns are called {@code c0}, {@code c1} and so on. */
    static String list(List<String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) + " AS c" + i)
                .collect(joining(", "));
    }

    /** From now on, it may be read. */
    void declare(Table table) {
        named.add(table);
    }

    /** The first is an integer. */
    List<Type> types() {
        return concat(List.of(INTEGER), dice.several(0, 3, i -> dice.pick(PLAIN_TYPES)));
    }

    From table(Table table) {
        String alias = "r" + aliases++;
        UnaryOperator<List<Column>> qualified = columns -> columns.stream()
                .map(column -> new Column(alias + "." + column.name(), column.type(), column.values(), ""))
                .toList();
        From whole =
                new From(table.name() + " " + alias, qualified.apply(table.columns()), qualified.apply(table.key()));
        return table.key().isEmpty() ? new From(whole.sql(), whole.tidy(), whole.tidy()) : whole;
    }

    From shortTable() {
        return table(dice.pick(tables.shortTables));
    }

    /** Joined tables with their {@code WHERE}, which ties them to the outer columns or to parameters. */
    From filtered(List<Column> outer, int depth) {
        boolean isLong = dice.oneIn(7);
        From first = isLong ? table(tables.longTable) : item(depth);
        From from = !isLong && depth > 0 && dice.oneIn(12) ? using() : first;
        for (int joins = dice.between(0, isLong || !outer.isEmpty() ? Math.min(depth, 1) : depth); joins > 0; joins--) {
            from = join(from, isLong ? 1 : depth);
        }
        List<String> conditions = new ArrayList<>();
        if (outer.stream().anyMatch(column -> column.type().equals(INTEGER)) && !dice.oneIn(5)) {
            conditions.add(expressions.equality(from.columns(), outer));
            if (dice.oneIn(3)) {
                conditions.add(expressions.link(from.columns()).name() + " = " + expressions.viewer());
            }
        } else if (isLong || !dice.oneIn(5)) {
            conditions.add(expressions.lookUp(from.columns()));
        }
        if (dice.oneIn(2)) {
            conditions.add(grouped(expressions.condition(concat(from.columns(), outer), depth)));
        }
        return conditions.isEmpty() ? from : from.with(" WHERE " + String.join(" AND ", conditions));
    }

    /** A {@code SELECT} of these types, which may be a subquery of any kind. */
    String block(List<Type> types, List<Column> outer, int depth) {
        return switch (dice.between(0, 9)) {
            case 0, 1 -> groups(types, outer, depth);
            case 2 -> setOperation(types, outer, depth);
            case 3 -> {
                From from = filtered(outer, depth);
                yield select(types, from, outer, depth) + orderBy(from) + limit();
            }
            default -> simple(types, outer, depth);
        };
    }

    @Override
    public String rows(List<Type> types, List<Column> outer, int depth) {
        return block(types, outer, dice.oneIn(4) ? Math.min(depth + 1, 2) : depth);
    }

    @Override
    public String scalar(Type type, List<Column> outer, int depth) {
        From from = filtered(outer, depth);
        return dice.oneIn(2)
                ? "SELECT %s FROM %s".formatted(expressions.aggregate(type, from.columns()), from.sql())
                : select(List.of(type), from, outer, depth) + orderBy(from) + " LIMIT 1";
    }

    String orderBy(From from) {
        return " ORDER BY " + order(from);
    }

    /** A total order. */
    String order(From from) {
        return concat(dice.several(0, 1, i -> dice.pick(from.tidy())), from.identity()).stream()
                .distinct()
                .map(column -> column.name() + direction())
                .collect(joining(", "));
    }

    String direction() {
        return dice.pick("", "", "", " DESC", " DESC", " DESC", " NULLS FIRST", " ASC NULLS LAST", " DESC NULLS LAST");
    }

    String limit() {
        return " LIMIT %s%s"
                .formatted(
                        dice.oneIn(4) ? expressions.parameter(List.of("0", "1", "4", "90")) : dice.between(1, 6),
                        dice.oneIn(4) ? " OFFSET " + expressions.parameter(List.of("0", "1", "3", "70")) : "");
    }

    /** An {@code OR} that escapes the look-up beside it makes a scan, so that is kept rare. */
    String grouped(String condition) {
        return condition.contains(" OR ") && !dice.oneIn(6) ? "(" + condition + ")" : condition;
    }

    private String select(List<Type> types, From from, List<Column> outer, int depth) {
        List<Column> scope = dice.oneIn(6) ? concat(from.columns(), outer) : from.columns();
        return "SELECT %s FROM %s"
                .formatted(
                        list(types.stream()
                                .map(type -> expressions.value(type, scope, depth))
                                .toList()),
                        from.sql());
    }

    private String simple(List<Type> types, List<Column> outer, int depth) {
        String select = select(types, filtered(outer, depth), outer, depth);
        return dice.oneIn(5) ? select.replaceFirst("SELECT", "SELECT DISTINCT") : select;
    }

    private String groups(List<Type> types, List<Column> outer, int depth) {
        From from = filtered(outer, depth);
        List<String> keys = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (Type type : types) {
            Column key = dice.pick(from.columns(), column -> column.type().equals(type))
                    .orElse(null);
            if (key == null || dice.oneIn(2)) {
                values.add(expressions.aggregate(type, from.columns()));
            } else {
                values.add(type.equals(INTEGER) && dice.oneIn(4) ? key.name() + " % 2" : key.name());
                keys.add(dice.oneIn(3) ? Integer.toString(values.size()) : values.get(values.size() - 1));
            }
        }
        if (dice.oneIn(4)) {
            keys.add(dice.pick(from.tidy()).name());
        }
        String aggregate = expressions.aggregate(INTEGER, from.columns());
        List<Column> totals = List.of(new Column(aggregate, INTEGER));
        return "SELECT %s FROM %s%s%s"
                .formatted(
                        list(values),
                        from.sql(),
                        keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys),
                        !dice.oneIn(3)
                                ? ""
                                : " HAVING "
                                        + (depth > 1 && dice.oneIn(3)
                                                ? "%s >= (%s)".formatted(aggregate, scalar(INTEGER, List.of(), 0))
                                                : expressions.condition(totals, 0)));
    }

    private String setOperation(List<Type> types, List<Column> outer, int depth) {
        int inner = Math.max(depth - 1, 0);
        String sql = simple(types, outer, inner);
        for (int more = dice.between(1, 2); more > 0; more--) {
            String operator = dice.pick("UNION", "UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT");
            boolean all = tables.isPostgres() && !operator.startsWith("UNION") && dice.oneIn(3);
            sql += " %s%s %s".formatted(operator, all ? " ALL" : "", simple(types, outer, inner));
        }
        return sql;
    }

    private From item(int depth) {
        return switch (dice.between(0, 11)) {
            case 0 -> table(dice.pick(tables.drawnTables));
            case 1, 2 -> depth > 1 ? subquery("", List.of(), depth - 1) : shortTable();
            // The latest is a common table, where there is one.
            case 3, 4 ->
                named.isEmpty() ? shortTable() : table(dice.oneIn(2) ? dice.pick(named) : named.get(named.size() - 1));
            default -> shortTable();
        };
    }

    private From subquery(String prefix, List<Column> outer, int depth) {
        List<Type> types = types();
        return table(derived("%s(%s)".formatted(prefix, block(types, outer, depth)), types));
    }

    private From join(From left, int depth) {
        if (tables.isPostgres() && dice.oneIn(6)) {
            From right = subquery("LATERAL ", left.columns(), depth - 1);
            return dice.oneIn(2) ? left.join("CROSS JOIN", right, "") : left.join("LEFT JOIN", right, " ON true");
        }
        From right = item(depth);
        String on = " ON " + expressions.equality(right.columns(), left.columns());
        String kind = dice.pick(
                "JOIN",
                "JOIN",
                "JOIN",
                "INNER JOIN",
                "LEFT JOIN",
                "LEFT JOIN",
                "LEFT OUTER JOIN",
                "RIGHT JOIN",
                "FULL JOIN");
        if (dice.oneIn(3)) {
            // PostgreSQL needs an equality that holds for the whole of a full join.
            on += " AND (%s)".formatted(expressions.condition(concat(left.columns(), right.columns()), depth));
        }
        return left.join(kind, right, on);
    }

    /** The merged column has no table's name, so it is shown by a subquery of its own. */
    private From using() {
        From left = shortTable();
        From right = shortTable();
        String merged = dice.pick("a", "b", "id");
        From both = left.join(
                dice.pick("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"), right, " USING (%s)".formatted(merged));
        List<Column> shown =
                concat(List.of(new Column(merged, INTEGER)), dice.several(1, 3, i -> dice.pick(both.columns())));
        return table(derived(
                "(SELECT %s FROM %s)"
                        .formatted(list(shown.stream().map(Column::name).toList()), both.sql()),
                shown.stream().map(Column::type).toList()));
    }
}
