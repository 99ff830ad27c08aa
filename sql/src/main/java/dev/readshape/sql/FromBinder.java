package dev.readshape.sql;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.TableFunction;
import org.jspecify.annotations.Nullable;

/** Binds a {@code FROM} clause. */
final class FromBinder {
    /** Rows, and the names that they bring into scope. */
    record From(QueryPlan plan, List<Scope.Field> fields) {}

    /** SQLite's names for what a table, and a function that takes JSON apart, have beyond their plain columns. */
    private static final List<String> ROW_IDS = List.of("rowid", "oid", "_rowid_");

    private static final List<String> JSON_COLUMNS = List.of("key", "type", "atom", "id", "parent", "fullkey", "path");

    private final Scope outer;
    private final Compilation query;
    private final MaskedSql sql;

    FromBinder(Scope outer) {
        this.outer = outer;
        query = outer.query();
        sql = outer.sql();
    }

    /** The fields to the left are those that a lateral item may read. */
    From bind(FromItem first, @Nullable List<Join> joins, List<Scope.Field> toTheLeft) {
        From listed = new From(new QueryPlan.OneRow(), List.of());
        From joined = item(first, toTheLeft);
        for (Join join : requireNonNullElse(joins, List.<Join>of())) {
            // In the standard, a comma binds less tightly than a join.
            if (join.isSimple() && !query.isLenient()) {
                listed = crossed(listed, joined);
                joined = item(join.getFromItem(), concat(listed.fields(), toTheLeft));
            } else {
                joined = join(
                        joined,
                        item(join.getFromItem(), concat(joined.fields(), concat(listed.fields(), toTheLeft))),
                        join);
            }
        }
        return crossed(listed, joined);
    }

    private static From crossed(From left, From right) {
        return left.plan() instanceof QueryPlan.OneRow && left.fields().isEmpty()
                ? right
                : new From(new QueryPlan.Join(left.plan(), right.plan(), false), concat(left.fields(), right.fields()));
    }

    private From join(From left, From right, Join join) {
        List<Expression> on = List.copyOf(join.getOnExpressions());
        List<String> using = join.isNatural()
                ? shown(left)
                        .map(Scope.Field::name)
                        .filter(name -> shown(right).anyMatch(field -> query.isSameName(field.name(), name)))
                        .toList()
                : requireNonNullElse(join.getUsingColumns(), List.<net.sf.jsqlparser.schema.Column>of()).stream()
                        .map(column -> sql.name(column.getColumnName()))
                        .toList();
        Unbound.unless(
                on.size() == 1
                        || (on.isEmpty()
                                && (query.isLenient() || join.isCross() || join.isNatural() || !using.isEmpty())),
                "joins that nest without parentheses");
        List<Expr> tests = new ArrayList<>();
        on.forEach(condition ->
                tests.add(new TermBinder(outer.with(concat(left.fields(), right.fields()))).where(condition)));
        using.forEach(name -> tests.add(
                query.semantics.compare(Expr.Comparison.Operator.EQUAL, column(left, name), column(right, name))));
        QueryPlan plan;
        if (join.isFull()) {
            Expr unmatched = new Expr.Not(Conditions.exists(Conditions.filter(left.plan(), tests), query.semantics));
            plan = new QueryPlan.Union(List.of(
                    outerJoin(left.plan(), right.plan(), tests),
                    outerJoin(
                            new QueryPlan.Filter(right.plan(), unmatched),
                            left.plan(),
                            List.of(query.semantics.truth(false)))));
        } else if (join.isRight()) {
            plan = outerJoin(right.plan(), left.plan(), tests);
        } else {
            plan = join.isLeft()
                    ? outerJoin(left.plan(), right.plan(), tests)
                    : Conditions.filter(new QueryPlan.Join(left.plan(), right.plan(), false), tests);
        }
        return new From(Compilation.requireSmall(plan), merged(left, right, using, join));
    }

    private QueryPlan outerJoin(QueryPlan kept, QueryPlan optional, List<Expr> tests) {
        query.makeOptional(optional);
        return new QueryPlan.Join(kept, Conditions.filter(optional, tests), true);
    }

    /** The columns of a {@code USING} come once: first, or in SQLite where the left side has them. */
    private List<Scope.Field> merged(From left, From right, List<String> using, Join join) {
        List<Scope.Field> fields = new ArrayList<>();
        concat(left.fields(), right.fields())
                .forEach(field -> fields.add(
                        using.stream().anyMatch(name -> query.isSameName(name, field.name()))
                                ? field.as(Scope.Visibility.QUALIFIED)
                                : field));
        for (int i = 0; i < using.size(); i++) {
            String name = using.get(i);
            List<Expr> sides = List.of(column(left, name), column(right, name));
            query.require(!query.isLenient() || !(join.isFull() || join.isRight()), "USING in a right or a full join");
            Expr value = join.isFull()
                    ? new TermBinder(outer).choice(List.of(), sides)
                    : query.isLenient()
                            ? sides.get(0)
                            : query.semantics.coerce(sides.get(join.isRight() ? 1 : 0), query.semantics.common(sides));
            int at = query.isLenient()
                    ? fields.stream()
                            .map(field -> query.isSameName(field.name(), name))
                            .toList()
                            .indexOf(true)
                    : i;
            fields.add(at, new Scope.Field("", name, () -> value, Scope.Visibility.SHOWN));
        }
        return fields;
    }

    private Expr column(From side, String name) {
        return TermBinder.known(
                outer.with(side.fields()).ownColumn("", name).orElseThrow(() -> new Unbound("the name " + name)));
    }

    private static Stream<Scope.Field> shown(From side) {
        return side.fields().stream().filter(field -> field.visibility() == Scope.Visibility.SHOWN);
    }

    private From item(FromItem item, List<Scope.Field> toTheLeft) {
        Unbound.unless(item.getSampleClause() == null, "TABLESAMPLE");
        if (item instanceof net.sf.jsqlparser.schema.Table table) {
            return named(table);
        }
        if (item instanceof TableFunction function) {
            return function(function, outer.with(toTheLeft));
        }
        if (item instanceof Select select) {
            return derived(
                    new SelectBinder(item instanceof LateralSubSelect ? outer.with(toTheLeft) : outer).bind(select),
                    item,
                    "");
        }
        if (!(item instanceof ParenthesedFromItem nested)) {
            throw new Unbound("a form of FROM that memory does not know");
        }
        From inner = bind(nested.getFromItem(), nested.getJoins(), toTheLeft);
        return nested.getAlias() == null
                ? inner
                : derived(
                        new BoundSelect(
                                inner.plan(),
                                shown(inner).map(Scope.Field::name).toList(),
                                shown(inner).map(field -> field.value().get()).toList()),
                        item,
                        "");
    }

    private From named(net.sf.jsqlparser.schema.Table written) {
        String name = sql.name(written.getName());
        String schema = written.getSchemaName() == null ? "" : sql.name(written.getSchemaName());
        Optional<BoundSelect> common = schema.isEmpty() ? outer.commonTable(name) : Optional.empty();
        if (common.isPresent()) {
            return derived(common.get(), written, name);
        }
        Table table = query.catalog.tables().stream()
                .filter(known -> query.isSameName(known.name().name(), name)
                        && ((schema.isEmpty() || known.name().schema().isEmpty())
                                ? known.onSearchPath()
                                : known.name().schema().equals(schema)))
                .findFirst()
                .orElseThrow(() -> new Unbound("the name " + name));
        Statement view = query.description.views().get(table.name());
        if (view != null) {
            MaskedSql definition = new MaskedSql(view, query.semantics.grammar());
            BoundSelect rows = new SelectBinder(Scope.empty(query, definition)).bind(definition.select());
            return derived(
                    rows.renamed(table.columns().stream().map(Column::name).toList()), written, name);
        }
        Unbound.unless(query.description.tables().contains(table), "the name " + name);
        return table(table, written, name);
    }

    private From table(Table table, FromItem written, String name) {
        Map<Integer, Expr> cells = new TreeMap<>();
        String alias = alias(written, name);
        List<String> renamed = columnAliases(written);
        List<Scope.Field> fields = new ArrayList<>();
        for (Column column : table.columns()) {
            fields.add(new Scope.Field(
                    alias,
                    fields.size() < renamed.size() ? renamed.get(fields.size()) : column.name(),
                    () -> query.cell(cells, new Expr.ColumnRef(column)),
                    Scope.Visibility.SHOWN));
        }
        if (query.isLenient()) {
            ROW_IDS.forEach(id -> fields.add(unknown(alias, id, Scope.Visibility.HIDDEN)));
        }
        QueryPlan.Scan scan = new QueryPlan.Scan(table, cells, List.of(), List.of(), null, null);
        query.scans.add(scan);
        return new From(scan, fields);
    }

    private From function(TableFunction written, Scope scope) {
        Unbound.unless(
                !written.isRowsFrom() && written.getFunction().getParameters() != null,
                "a form of FROM that memory does not know");
        String name = CallBinder.name(written.getFunction().getMultipartName(), sql);
        Unbound.unless(!query.description.ownFunctions().contains(name), name + "()");
        Semantics.Elements elements = query.semantics.elements(
                name, new TermBinder(scope).operands(written.getFunction().getParameters()));
        Expr.Input element = query.newVariable(elements.type());
        Expr.Input place = query.newVariable(query.semantics.countType());
        String column = elements.column().equals(name) ? alias(written, name) : elements.column();
        int width = written.getWithClause() == null ? 1 : 2;
        From from = derived(
                new BoundSelect(
                        new QueryPlan.Unnest(elements.source(), elements.split(), element.index(), place.index()),
                        List.of(column, "ordinality").subList(0, width),
                        List.<Expr>of(element, place).subList(0, width)),
                written,
                name);
        return query.isLenient()
                ? new From(
                        from.plan(),
                        concat(
                                from.fields(),
                                JSON_COLUMNS.stream()
                                        .map(other -> unknown(alias(written, name), other, Scope.Visibility.SHOWN))
                                        .toList()))
                : from;
    }

    /** It must hide any column of that name further out. */
    private static Scope.Field unknown(String relation, String name, Scope.Visibility visibility) {
        return new Scope.Field(
                relation,
                name,
                () -> {
                    throw new Unbound("the column " + name);
                },
                visibility);
    }

    private From derived(BoundSelect select, FromItem written, String name) {
        BoundSelect rows = select.renamed(columnAliases(written)).asVariables(query);
        String alias = alias(written, name);
        return new From(
                rows.plan(),
                IntStream.range(0, rows.columns().size())
                        .mapToObj(i -> new Scope.Field(
                                alias, rows.names().get(i), () -> rows.columns().get(i), Scope.Visibility.SHOWN))
                        .toList());
    }

    private String alias(FromItem item, String otherwise) {
        return item.getAlias() == null ? otherwise : sql.name(item.getAlias().getName());
    }

    private List<String> columnAliases(FromItem item) {
        return Optional.ofNullable(item.getAlias()).map(Alias::getAliasColumns).orElse(List.of()).stream()
                .map(column -> sql.name(column.name))
                .toList();
    }

    private static List<Scope.Field> concat(List<Scope.Field> first, List<Scope.Field> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
