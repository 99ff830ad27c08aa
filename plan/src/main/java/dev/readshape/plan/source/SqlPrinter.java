package dev.readshape.plan.source;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints plans and expressions as a source's SQL. Every literal becomes a parameter. It prints one statement. */
public final class SqlPrinter {
    /** What the references of an expression stand for. */
    @FunctionalInterface
    public interface Scope {
        String resolve(Expr reference);
    }

    /** The clauses of one {@code SELECT}, while plans are being folded into it. */
    private static final class Select {
        final List<Sql> conditions = new ArrayList<>();
        Sql from;
        Scope scope;
        Sql tail = Sql.of("");

        Select(Sql from, Scope scope) {
            this.from = from;
            this.scope = scope;
        }

        Sql rows() {
            return from.within(" FROM ", "")
                    .then(conditions.isEmpty() ? "" : " WHERE ", Sql.join(" AND ", conditions))
                    .then("", tail);
        }
    }

    private static final Scope NOTHING = reference -> {
        throw new IllegalArgumentException(reference + " is not in scope");
    };

    private final Dialect dialect;
    private final @Nullable List<Key> keys;
    private int aliases;

    public SqlPrinter(Dialect dialect) {
        this(dialect, null);
    }

    /** A look-up by parameters gives at least the rows of these keys, and exactly those of one. With null, it gives all rows. */
    public SqlPrinter(Dialect dialect, @Nullable List<Key> keys) {
        this.dialect = dialect;
        this.keys = keys;
    }

    /** The query, with each output {@linkplain Dialect#selectable selectable}. */
    public Sql query(Plan.Project plan) {
        Select select = select(plan.input(), NOTHING);
        return selectList(plan, select.scope).then("", select.rows());
    }

    /** The same for a page of the rows under each row of a parent. A parent with none gives one row of NULLs. */
    public Sql pageUnder(Plan parent, Plan.Project page) {
        Select parents = select(parent, NOTHING);
        parents.from = parents.from.then(
                " LEFT JOIN LATERAL ", page(page, parents.scope).within("(", ") page ON true"));
        return parents.rows().within("SELECT page.*", "");
    }

    /** The same under a row with these values. An empty page gives no row. */
    public Sql pageUnder(Function<Column, Value> parent, Plan.Project page) {
        String alias = "t" + aliases++;
        Map<Column, Sql> given = new LinkedHashMap<>();
        Sql rows = page(page, reference -> {
            given.computeIfAbsent(
                    ((Expr.ColumnRef) reference).column(),
                    column -> Sql.of(
                            dialect.parameter(column.type()) + column.type().collate() + " AS " + column.sql(),
                            parent.apply(column)));
            return row(alias).resolve(reference);
        });
        return Sql.join(", ", List.copyOf(given.values()))
                .within("SELECT page.* FROM (SELECT ", ") " + alias)
                .then(", LATERAL ", rows.within("(", ") page"));
    }

    /** The query for the number of a plan's rows. */
    public Sql count(Plan plan) {
        return select(plan, NOTHING)
                .rows()
                .within(
                        plan instanceof Plan.Aggregate
                                ? "SELECT count(*) FROM (SELECT count(*)"
                                : "SELECT count(*) FROM (SELECT 1",
                        ") counted");
    }

    /** The terms for an {@code ORDER BY}. */
    public String order(List<Plan.Order> order, Scope scope) {
        return order.stream()
                .map(term -> text(term.value(), scope)
                        + (term.descending() ? " DESC" : "")
                        // An index serves only its own place for NULLs, so that is left unsaid where there are none.
                        + (term.value() instanceof Expr.ColumnRef stored
                                        && !stored.column().nullable()
                                ? ""
                                : term.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
                .collect(joining(", "));
    }

    /** An expression that has no literal. */
    public String text(Expr expr, Scope scope) {
        Sql sql = print(expr, scope);
        if (!sql.parameters().isEmpty()) {
            throw new IllegalArgumentException(expr + " needs parameters");
        }
        return sql.text();
    }

    /** The scope of a table's row with this alias. */
    public static Scope row(String alias, Scope outer) {
        return reference -> {
            if (reference instanceof Expr.ColumnRef own) {
                return alias + "." + own.column().sql();
            }
            return outer.resolve(
                    reference instanceof Expr.OuterRef enclosing ? new Expr.ColumnRef(enclosing.column()) : reference);
        };
    }

    public static Scope row(String alias) {
        return row(alias, NOTHING);
    }

    private Select select(Plan plan, Scope outer) {
        if (plan instanceof Plan.Lookup lookup) {
            Select select = scan(lookup.table(), outer);
            for (int i = 0; i < lookup.key().size(); i++) {
                keyTest(lookup.key().get(i), lookup.values().get(i), select.scope)
                        .ifPresent(select.conditions::add);
            }
            return select;
        }
        if (plan instanceof Plan.SemiJoin join) {
            Select select = scan(join.table(), outer);
            Select links = select(join.links(), outer);
            List<String> sought = dialect.soughtAll(
                    column -> links.scope.resolve(new Expr.ColumnRef(column)), join.linked(), join.key());
            select.conditions.add(links.rows()
                    .within(
                            "(%s) IN (SELECT %s".formatted(columns(join.key(), select), String.join(", ", sought)),
                            ")"));
            return select;
        }
        if (plan instanceof Plan.Filter filter) {
            Select select = select(filter.input(), outer);
            select.conditions.add(print(filter.condition(), select.scope));
            return select;
        }
        if (plan instanceof Plan.TopN top) {
            Select select = select(top.input(), outer);
            String page = top.limit() == Plan.UNLIMITED && top.offset() == 0
                    ? ""
                    : " LIMIT " + top.limit() + " OFFSET " + top.offset();
            select.tail = select.tail.within(
                    "", (top.order().isEmpty() ? "" : " ORDER BY " + order(top.order(), select.scope)) + page);
            return select;
        }
        return plan instanceof Plan.Aggregate aggregate
                ? grouped(aggregate, outer)
                : projected((Plan.Project) plan, outer);
    }

    private Select scan(Table table, Scope outer) {
        String alias = "t" + aliases++;
        return new Select(Sql.of(table.sql() + " " + alias), row(alias, outer));
    }

    private Optional<Sql> keyTest(Column column, Expr value, Scope scope) {
        Expr own = new Expr.ColumnRef(column);
        if (!(value instanceof Expr.Parameter parameter)) {
            return Optional.of(
                    Sql.of(dialect.join(scope.resolve(own), column.type(), scope.resolve(value), value.type())));
        }
        KeyForm form = column.type().rules().keyForm(column.type());
        return Optional.ofNullable(keys)
                .map(some -> in(
                        Sql.of(scope.resolve(own)),
                        column.type(),
                        some.stream()
                                .flatMap(key -> form.spellings(key.values().get(parameter.index())).stream())
                                .distinct()
                                .toList()));
    }

    private Select grouped(Plan.Aggregate aggregate, Scope outer) {
        Select select = select(aggregate.input(), outer);
        Scope below = select.scope;
        List<String> outputs = new ArrayList<>(
                aggregate.groupBy().stream().map(value -> text(value, below)).toList());
        select.tail = Sql.of(outputs.isEmpty() ? "" : " GROUP BY " + String.join(", ", outputs));
        for (Plan.Call call : aggregate.calls()) {
            Expr argument = call.argument();
            outputs.add(argument == null ? "count(*)" : call.function().sql(text(argument, below), argument.type()));
        }
        select.scope = input -> outputs.get(((Expr.Input) input).index());
        return select;
    }

    private Select projected(Plan.Project project, Scope outer) {
        Select below = select(project.input(), outer);
        List<Sql> outputs = new ArrayList<>();
        for (Plan.Output output : project.outputs()) {
            Expr value = output.value();
            outputs.add(print(value, below.scope)
                    .map(sql -> value instanceof Expr.ColumnRef ? sql : dialect.collated(sql, value.type()))
                    .within("", " AS c" + outputs.size()));
        }
        String alias = "t" + aliases++;
        return new Select(
                Sql.join(", ", outputs).then("", below.rows()).within("(SELECT ", ") " + alias),
                input -> alias + ".c" + ((Expr.Input) input).index());
    }

    private Sql print(Expr expr, Scope scope) {
        List<Sql> operands =
                expr.children().stream().map(child -> print(child, scope)).toList();
        if (expr instanceof Expr.Literal literal) {
            return Sql.of(dialect.parameter(literal.type()), literal.value());
        }
        if (expr instanceof Expr.Fragment fragment) {
            Sql sql = Sql.of(dialect.escape(fragment.text().get(0)));
            for (int i = 0; i < fragment.uses().size(); i++) {
                sql = sql.then("", operands.get(fragment.uses().get(i)))
                        .within("", dialect.escape(fragment.text().get(i + 1)));
            }
            return sql;
        }
        if (expr instanceof Expr.Subquery subquery) {
            return subquery(subquery.plan(), scope);
        }
        if (expr instanceof Expr.Nest nest) {
            return nest(nest, scope);
        }
        if (expr instanceof Expr.Test test) {
            return test(test, operands).within("(", ")");
        }
        if (expr instanceof Expr.Arithmetic arithmetic) {
            return Sql.join(" " + arithmetic.operator() + " ", operands).within("(", ")");
        }
        if (expr instanceof Expr.Case choice) {
            int count = choice.conditions().size();
            return Sql.join(
                            " WHEN ",
                            IntStream.range(0, count)
                                    .mapToObj(i -> operands.get(i).then(" THEN ", operands.get(count + i)))
                                    .toList())
                    .within("CASE WHEN ", " END");
        }

        return operands.isEmpty()
                ? Sql.of(scope.resolve(expr))
                : Sql.join(", ", operands).within("coalesce(", ")");
    }

    private Sql test(Expr.Test test, List<Sql> operands) {
        if (test instanceof Expr.Junction junction) {
            return operands.isEmpty()
                    ? Sql.of(junction.all() ? "1 = 1" : "1 = 0")
                    : Sql.join(junction.all() ? " AND " : " OR ", operands);
        }
        if (test instanceof Expr.Comparison comparison) {
            return Sql.join(" " + comparison.operator().sql() + " ", operands);
        }
        Sql operand = operands.get(0);
        if (test instanceof Expr.In in) {
            return in(operand, in.operand().type(), in.values());
        }
        if (test instanceof Expr.Like like) {
            return operand.then(" ", dialect.like(like.pattern()));
        }
        return test instanceof Expr.Is is ? operand.within("", " IS " + is.truth()) : operand.within("NOT ", "");
    }

    private Sql in(Sql operand, ColumnType type, List<Value> values) {
        return values.isEmpty()
                ? Sql.of("1 = 0")
                : operand.then(
                        " IN ",
                        new Sql(
                                "(" + String.join(", ", Collections.nCopies(values.size(), dialect.parameter(type)))
                                        + ")",
                                values));
    }

    private Sql subquery(Plan plan, Scope outer) {
        if (plan instanceof Plan.Project project) {
            Select select = select(project.input(), outer);
            return print(project.outputs().get(0).value(), select.scope)
                    .then("", select.rows())
                    .within("(SELECT ", ")");
        }
        Plan.Aggregate aggregate = (Plan.Aggregate) plan;
        Plan.Call call = aggregate.calls().get(0);
        Select select = select(aggregate.input(), outer);
        Expr argument = call.argument();
        return argument == null
                ? select.rows().within("(SELECT count(*)", ")")
                : select.rows()
                        .map(rows -> dialect.aggregate(
                                call.function(), text(argument, select.scope), argument.type(), rows));
    }

    private Sql nest(Expr.Nest nest, Scope outer) {
        Select select = select(nest.rows().input(), outer);
        return item(nest, select.scope)
                .then("", select.rows())
                .map(nest.many() ? dialect::jsonArray : dialect::jsonFirst);
    }

    /** The page is cut first, or the source would work out the outputs of each row that it skips. */
    private Sql page(Plan.Project page, Scope outer) {
        Select rows = select(page.input(), outer);
        String alias = "t" + aliases++;
        Map<String, String> names = new LinkedHashMap<>();
        Sql outputs = selectList(
                page,
                reference -> alias + "."
                        + names.computeIfAbsent(rows.scope.resolve(reference), absent -> "\"c" + names.size() + '"'));
        StringJoiner columns = new StringJoiner(", ").setEmptyValue("1");
        names.forEach((column, name) -> columns.add(column + " AS " + name));
        return outputs.then("", rows.rows().within(" FROM (SELECT " + columns, ") " + alias));
    }

    private Sql selectList(Plan.Project plan, Scope scope) {
        return Sql.join(
                        ", ",
                        plan.outputs().stream()
                                .map(output -> print(output.value(), scope)
                                        .map(sql -> dialect.selectable(
                                                sql, output.value().type())))
                                .toList())
                .within("SELECT ", "");
    }

    private Sql item(Expr.Nest nest, Scope scope) {
        Map<String, String> members = new LinkedHashMap<>();
        List<Value> parameters = new ArrayList<>();
        for (Plan.Output output : nest.rows().outputs()) {
            Expr value = output.value();
            Sql member = print(value, scope);
            members.put(
                    output.name(),
                    value instanceof Expr.Nest
                            ? member.text()
                            : nest.bare()
                                    ? dialect.jsonValue(member.text(), value.type())
                                    : dialect.jsonMember(member.text(), value.type()));
            parameters.addAll(member.parameters());
        }
        String item = nest.bare() ? members.values().iterator().next() : dialect.jsonObject(members);
        return new Sql("SELECT " + item + " AS item", parameters);
    }

    private static String columns(List<Column> columns, Select select) {
        return columns.stream()
                .map(column -> select.scope.resolve(new Expr.ColumnRef(column)))
                .collect(joining(", "));
    }
}
