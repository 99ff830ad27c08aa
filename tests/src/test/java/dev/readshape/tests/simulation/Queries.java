package dev.readshape.tests.simulation;

import static dev.readshape.tests.simulation.QueryExpressions.forms;
import static dev.readshape.tests.simulation.QueryRelations.concat;
import static dev.readshape.tests.simulation.QueryRelations.list;
import static dev.readshape.tests.simulation.QueryTables.INTEGER;
import static dev.readshape.tests.simulation.QueryTables.PLAIN_TYPES;
import static java.util.stream.Collectors.joining;

import dev.readshape.tests.simulation.QueryRelations.From;
import dev.readshape.tests.simulation.Schema.Column;
import dev.readshape.tests.simulation.Schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Draws one whole query. Its outermost columns are only shown, so they may be of any type. */
final class Queries {
    private record Select(String sql, boolean ordered) {}

    private static final List<String> BUILDERS = forms("""
            pg json_build_object('x', #i, 'y', #t, 'z', json_build_array(#d, #f, #m)); pg jsonb_build_object('yy', #t, 'x', #d)
            pg ARRAY[#i, #i]; pg to_json(#t); pg json_build_object('x', #t) ->> 'x'; pg #d / 3; pg (#i)::float8 / 4; pg (#m)::date
            lite json_object('x', #i, 'y', #t, 'z', json_array(#d, #m)); lite json_extract(json_object('x', #t), '$.x'); lite #d / 3""");

    /** A {@code $} stands for a total order. */
    private static final List<String> COLLECTORS = forms("""
            avg(#i); sum(#i); avg(#d); string_agg(#t, ',' ORDER BY $)
            pg array_agg(#i ORDER BY $); pg json_agg(#t ORDER BY $) FILTER (WHERE #c); pg jsonb_agg(#d ORDER BY $)
            pg coalesce(json_agg(json_build_object('x', #i, 'y', #m) ORDER BY $), '[]'); pg jsonb_object_agg(coalesce(#t, ''), #i ORDER BY $)
            lite json_group_array(#i ORDER BY $); lite json_group_array(json_object('x', #t) ORDER BY $) FILTER (WHERE #c); lite total(#i)""");

    /** A {@code $} stands for a total order, and an {@code @} for a column. */
    private static final List<String> WINDOWS = forms("""
            count(*) OVER (); count(*) OVER (); sum(#i) OVER (PARTITION BY @); row_number() OVER (ORDER BY $)
            row_number() OVER (PARTITION BY @ ORDER BY $); rank() OVER (ORDER BY @); dense_rank() OVER (ORDER BY @ DESC)
            sum(#d) OVER (ORDER BY @); lag(#t) OVER (ORDER BY $); first_value(#i) OVER (PARTITION BY @ ORDER BY $)
            max(#i) OVER (ORDER BY $ ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)""");

    private static final List<String> RARE_VALUES = forms("""
            pg regexp_replace(#t, '[a-b]+', 'x'); pg (#t) ~ '^a'; pg md5(#t); pg initcap(#t); pg to_char(#m, 'YYYY Mon'); pg sqrt(abs(#d))
            pg to_tsvector('simple', #t) @@ to_tsquery('simple', 'ab'); pg random() < 2; pg (#t) SIMILAR TO '(a|b)%'
            lite printf('%5d|%s', #i, #t); lite hex(#t); lite unicode(#t); lite quote(#d); lite julianday(#m); lite random() IS NULL""");

    private static final List<String> RARE_AGGREGATES = forms("""
            pg stddev(#i); pg var_pop(#d); pg percentile_cont(0.5) WITHIN GROUP (ORDER BY #i); pg bit_or(#i); pg max(md5(#t))
            lite max(hex(#t)); lite min(printf('%03d', #i))""");

    private final QueryTables tables;
    private final Dice dice;
    private final QueryRelations relations;
    private final QueryExpressions expressions;
    /** Small queries are drawn too, since their failures are the easiest to read. */
    private final int depth;

    Queries(QueryTables tables, List<Table> views, Dice dice) {
        this.tables = tables;
        this.dice = dice;
        relations = new QueryRelations(tables, views, dice, true);
        expressions = relations.expressions;
        depth = dice.between(1, 2);
    }

    /** Adds the statements that create a few views to the schema. Later views may read earlier ones. */
    static List<Table> addViews(Schema schema, QueryTables tables, Dice dice) {
        List<Table> views = new ArrayList<>();
        while (views.size() < 2) {
            QueryRelations relations = new QueryRelations(tables, views, dice, false);
            List<Type> types = relations.types();
            Table view = QueryRelations.derived("view" + views.size(), types);
            schema.statements.add("CREATE VIEW %s AS %s".formatted(view.name(), relations.block(types, List.of(), 1)));
            views.add(view);
        }
        return views;
    }

    DrawnQuery draw(String name) {
        Select select = switch (dice.between(0, 19)) {
            case 0, 1, 2, 3 -> timeline();
            case 4, 5 -> recursion();
            case 6, 7 -> commonTable();
            case 8, 9 -> collected(COLLECTORS);
            case 10 ->
                dice.oneIn(2)
                        ? collected(RARE_AGGREGATES)
                        : rows(from -> expressions.fill(RARE_VALUES, from.columns(), 0));
            case 11 -> rows(this::window);
            case 12 -> tables.isPostgres() ? distinctOn() : rows(this::window);
            case 13, 14, 15 -> block();
            default -> rows(this::shown);
        };
        return new DrawnQuery(
                name,
                select.sql(),
                expressions.parametersOf(select.sql()),
                select.ordered(),
                select.ordered() && dice.oneIn(8),
                dice.oneIn(3));
    }

    private Select block() {
        List<Type> types = relations.types();
        String sql = relations.block(types, List.of(), depth);
        if (sql.contains(" LIMIT ") || dice.oneIn(2)) {
            return new Select(sql, false);
        }
        String order = IntStream.range(0, types.size())
                .mapToObj(i -> (dice.oneIn(2) ? "c" + i : Integer.toString(i + 1)) + relations.direction())
                .collect(joining(", "));
        return new Select(sql + " ORDER BY " + order + (dice.oneIn(2) ? relations.limit() : ""), true);
    }

    private Select rows(Function<From, String> last) {
        From from = relations.filtered(List.of(), depth);
        String sql = "SELECT %s FROM %s"
                .formatted(list(concat(dice.several(1, 2, i -> shown(from)), List.of(last.apply(from)))), from.sql());
        if (dice.oneIn(2)) {
            return new Select(sql, false);
        }
        String order = relations.order(from);
        if (depth > 1 && dice.oneIn(5)) {
            order = "(%s) DESC, %s".formatted(relations.scalar(INTEGER, from.columns(), 0), order);
        }
        return new Select(sql + " ORDER BY " + order + (dice.oneIn(3) ? "" : relations.limit()), true);
    }

    private String shown(From from) {
        return switch (dice.between(0, 9)) {
            case 0, 1, 2, 3 -> dice.pick(from.columns()).name();
            case 4 -> expressions.fill(BUILDERS, from.columns(), 0);
            case 5 -> {
                From inner = relations.filtered(from.columns(), 0);
                yield tables.isPostgres() && dice.oneIn(3)
                        ? "ARRAY(SELECT %s FROM %s%s)"
                                .formatted(
                                        expressions.link(inner.columns()).name(), inner.sql(), relations.orderBy(inner))
                        : "(SELECT %s FROM %s)".formatted(inOrder(COLLECTORS, inner), inner.sql());
            }
            default -> expressions.value(dice.pick(PLAIN_TYPES), from.columns(), depth);
        };
    }

    private String window(From from) {
        return inOrder(WINDOWS, from).replace("@", dice.pick(from.tidy()).name());
    }

    private String inOrder(List<String> forms, From from) {
        return expressions.fill(forms, from.columns(), 0).replace("$", relations.order(from));
    }

    private Select collected(List<String> aggregates) {
        From from = relations.filtered(List.of(), depth);
        List<String> keys = dice.several(0, 2, i -> dice.pick(from.tidy()).name());
        String grouping =
                tables.isPostgres() && aggregates.equals(RARE_AGGREGATES) && dice.oneIn(2) ? "ROLLUP (%s)" : "%s";
        return new Select(
                "SELECT %s FROM %s%s"
                        .formatted(
                                list(concat(keys, dice.several(1, 2, i -> inOrder(aggregates, from)))),
                                from.sql(),
                                keys.isEmpty() ? "" : " GROUP BY " + grouping.formatted(String.join(", ", keys))),
                false);
    }

    private Select distinctOn() {
        From from = relations.filtered(List.of(), depth);
        String key = dice.pick(from.tidy()).name();
        return new Select(
                "SELECT DISTINCT ON (%1$s) %2$s FROM %3$s ORDER BY %1$s, %4$s"
                        .formatted(key, list(dice.several(1, 3, i -> shown(from))), from.sql(), relations.order(from)),
                true);
    }

    private Select commonTable() {
        List<Type> types = relations.types();
        String body = relations.block(types, List.of(), 1);
        Table common = QueryRelations.derived("common", types);
        relations.declare(common);
        From first = relations.table(common);
        From second = dice.oneIn(4) ? relations.table(common) : relations.shortTable();
        From both = first.join(
                dice.pick("JOIN", "LEFT JOIN"),
                second,
                " ON " + expressions.equality(first.columns(), second.columns()));
        return new Select(
                "WITH common AS %s(%s) SELECT %s FROM %s"
                        .formatted(
                                dice.pick("", "", "MATERIALIZED "),
                                body,
                                list(dice.several(1, 3, i -> shown(both))),
                                both.sql()),
                false);
    }

    /** The newest rows of many long groups. What is shown depends on the long table's row alone, which the order fixes. */
    private Select timeline() {
        From entry = relations.table(tables.longTable);
        From follow = relations.shortTable();
        String e = alias(entry);
        String f = alias(follow);
        From author = relations.table(tables.shortTables.get(0));
        From shown = dice.oneIn(2)
                ? entry
                : entry.join(dice.pick("JOIN", "LEFT JOIN"), author, " ON %s.id = %s.a".formatted(alias(author), e));
        String sources = dice.pick(
                        "JOIN %1$s ON %2$s.b = %3$s.a WHERE %2$s.a = %4$s",
                        "JOIN %1$s ON %2$s.b = %3$s.a AND %2$s.a = %4$s WHERE (%2$s.f OR %3$s.n > 0)",
                        ", %1$s WHERE %2$s.b = %3$s.a AND %2$s.a = %4$s",
                        "WHERE %3$s.a IN (SELECT %2$s.b FROM %1$s WHERE %2$s.a = %4$s)",
                        "WHERE EXISTS (SELECT 1 FROM %1$s WHERE %2$s.a = %4$s AND %2$s.b = %3$s.a)",
                        "WHERE (%3$s.a = %4$s OR %3$s.a IN (SELECT %2$s.b FROM %1$s WHERE %2$s.a = %4$s))",
                        "WHERE %3$s.a NOT IN (SELECT %2$s.b FROM %1$s WHERE %2$s.a = %4$s AND %2$s.b IS NOT NULL)",
                        "WHERE %3$s.a = %4$s",
                        "WHERE %3$s.a IN (1, 3, %4$s)")
                .formatted(follow.sql(), f, e, expressions.viewer());
        Column id = entry.identity().get(0);
        List<Column> order = dice.oneIn(2)
                ? List.of(id)
                : List.of(dice.pick(entry.columns().subList(2, entry.columns().size())), id);
        boolean descending = !dice.oneIn(4);
        if (!dice.oneIn(3)) {
            sources += " AND (%s) %s (%s)"
                    .formatted(
                            Schema.names(order),
                            (descending ? "<" : ">") + dice.pick("", "", "="),
                            order.stream()
                                    .map(column -> expressions.parameter(column.values()))
                                    .collect(joining(", ")));
        }
        if (dice.oneIn(2)) {
            sources += " AND " + relations.grouped(expressions.condition(shown.columns(), depth));
        }
        return new Select(
                "SELECT %s FROM %s %s ORDER BY %s%s"
                        .formatted(
                                list(concat(List.of(id.name()), dice.several(0, 2, i -> shown(shown)))),
                                shown.sql(),
                                sources,
                                order.stream()
                                        .map(column -> column.name() + (descending ? " DESC" : ""))
                                        .collect(joining(", ")),
                                relations.limit()),
                true);
    }

    /** The links have cycles, so each walk stops by {@code UNION}, by its depth or by its path. */
    private Select recursion() {
        From start = relations.shortTable();
        From next = relations.shortTable();
        List<String> ends = dice.pick(List.of(List.of("id", "a"), List.of("a", "id"), List.of("b", "a")));
        String walk = expressions
                .fill(forms("""
                                SELECT %1$s, 0 FROM %2$s UNION SELECT %3$s, walk.c1 FROM %4$s
                                SELECT %1$s, 0 FROM %2$s UNION ALL SELECT %3$s, walk.c1 + 1 FROM %4$s AND walk.c1 < 2
                                SELECT %1$s, 0 FROM %2$s UNION SELECT %3$s, walk.c1 + 1 FROM %4$s AND walk.c1 < 5
                                pg SELECT %1$s, ARRAY[%1$s] FROM %2$s UNION ALL SELECT %3$s, walk.c1 || %3$s FROM %4$s AND %3$s <> ALL (walk.c1) AND cardinality(walk.c1) < 3"""), List.of(), 0)
                .formatted(
                        "CAST(%s.%s AS bigint)".formatted(alias(start), ends.get(0)),
                        start.sql() + " WHERE " + expressions.lookUp(start.columns()),
                        "CAST(%s.%s AS bigint)".formatted(alias(next), ends.get(0)),
                        "walk JOIN %s ON %s.%s = walk.c0 WHERE (%s)"
                                .formatted(
                                        next.sql(),
                                        alias(next),
                                        ends.get(1),
                                        dice.oneIn(2) ? "true" : expressions.condition(next.columns(), 1)));
        Select outer = dice.pick(List.of(
                new Select("SELECT * FROM walk", false),
                new Select("SELECT c0, c1 FROM walk ORDER BY c1, c0" + relations.limit(), true),
                new Select("SELECT c0, count(*) AS c1 FROM walk GROUP BY c0", false),
                new Select("SELECT s.id, s.t, walk.c1 FROM walk LEFT JOIN short0 s ON s.id = walk.c0", false),
                new Select("SELECT id, t FROM short1 WHERE a IN (SELECT c0 FROM walk) ORDER BY id", true)));
        return new Select("WITH RECURSIVE walk(c0, c1) AS (%s) %s".formatted(walk, outer.sql()), outer.ordered());
    }

    private static String alias(From table) {
        return table.sql().substring(table.sql().lastIndexOf(' ') + 1);
    }
}
