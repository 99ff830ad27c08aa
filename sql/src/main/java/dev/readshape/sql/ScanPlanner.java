package dev.readshape.sql;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts a scan's conditions into its key, those that its view can test as rows change, and those left for each read. */
final class ScanPlanner {
    /** Guesses at the rows for one key: with an index, without one, of a column with few values, and of a whole table. */
    private static final double INDEXED = 10;

    private static final double UNINDEXED = 300;
    private static final double CATEGORY = 10_000;
    private static final double TABLE = 100_000;

    /** A head must outlast the rows that each read's own conditions drop. */
    private static final int HEAD_FACTOR = 8;

    private static final int LEAST_HEAD = 64;
    private static final int HEAD_FOR_ANY_LIMIT = 256;
    private static final int MOST_HEAD = 1024;

    private final Compilation query;
    private final QueryPlan.Scan scan;
    private final Table table;
    private final Demand request;

    ScanPlanner(Compilation query, QueryPlan.Scan scan, Demand request) {
        this.query = query;
        this.scan = scan;
        this.request = request;
        table = scan.table();
    }

    Estimate plan() {
        Map<Expr, Conditions.Equality> keys = keys();
        List<Column> columns = columns(keys.keySet());
        boolean isUnique = table.isUnique(columns);
        List<Expr> rest = request.besides(
                keys.values().stream().<Expr>map(Conditions.Equality::test).toList());
        // A look-up of one row gains nothing from a view of its own.
        List<Expr> fixed = isUnique
                ? List.of()
                : rest.stream()
                        .filter(condition -> ownSql(condition).isPresent())
                        .toList();
        rest = rest.stream().filter(condition -> !fixed.contains(condition)).toList();
        List<Column> constant = columns(fixed.stream()
                .flatMap(Conditions::equalities)
                .filter(equality -> equality.other() instanceof Expr.Literal)
                .flatMap(equality -> cell(equality.side()).stream())
                .toList());
        double rows = table.isUnique(
                        Stream.concat(columns.stream(), constant.stream()).toList())
                ? 1
                : rows(keys.keySet(), constant);
        QueryPlan.Head head = rows > 1 ? head(columns, rest.isEmpty()) : null;
        double visited = head == null ? rows : Math.min(rows, keys.isEmpty() ? MOST_HEAD : head.rows());
        QueryPlan keyed = new QueryPlan.Scan(
                table,
                scan.cells(),
                List.copyOf(keys.keySet()),
                keys.values().stream().map(Conditions.Equality::other).toList(),
                where(fixed),
                head);
        return new Estimate(keyed, fixed.isEmpty() ? visited : visited * 0.9, visited).filtered(rest);
    }

    /** The equalities with values that are known, by the column or the fragment that each is on. A unique key is enough. */
    private Map<Expr, Conditions.Equality> keys() {
        Map<Expr, Conditions.Equality> keys = new TreeMap<>(Comparator.comparing(
                        (Expr part) -> table.columns().indexOf(part.columns().get(0)))
                .thenComparing(Object::toString));
        request.conditions().stream()
                .filter(condition -> ownSql(condition).isEmpty())
                .flatMap(Conditions::equalities)
                .filter(equality -> equality.joinsByKey() && request.knows(equality.other()))
                .forEach(equality -> cell(equality.side())
                        .or(() -> ownSql(equality.side()))
                        .filter(part -> part instanceof Expr.ColumnRef
                                || part.columns().stream().noneMatch(Column::generated))
                        .ifPresent(part -> keys.putIfAbsent(part, equality)));
        table.uniqueKeys().stream()
                .filter(columns(keys.keySet())::containsAll)
                .findFirst()
                .ifPresent(unique -> keys.keySet()
                        .removeIf(part -> !(part instanceof Expr.ColumnRef own && unique.contains(own.column()))));
        return keys;
    }

    private double rows(Set<Expr> key, List<Column> constant) {
        double rows = constant.stream().anyMatch(table::isIndexed) ? CATEGORY : TABLE;
        for (Expr part : key) {
            Column column = part.columns().get(0);
            boolean leadsToRows = part instanceof Expr.Fragment
                    || table.isIndexed(column)
                    || table.foreignKeys().stream()
                            .anyMatch(foreign -> foreign.columns().contains(column.name()));
            rows = Math.min(
                    rows,
                    column.type().kind() == ValueKind.BOOLEAN || column.type().kind() == ValueKind.ENUM
                            ? CATEGORY
                            : leadsToRows ? INDEXED : UNINDEXED);
        }
        return rows / Math.max(1, key.size());
    }

    /** Null unless the leading terms of the wanted order are its own columns, and are likely to tell its rows apart. */
    private QueryPlan.@Nullable Head head(List<Column> key, boolean keepsAll) {
        Demand.First first = request.first();
        if (first == null || first.rows() > MOST_HEAD) {
            return null;
        }
        List<Plan.Order> order = Rewriter.order(first.order(), this::own).stream()
                .takeWhile(term ->
                        cell(term.value()).isPresent() && term.value().type().hasPlainOrder())
                .toList();
        List<Column> columns = order.stream()
                .map(term -> cell(term.value()).orElseThrow().columns().get(0))
                .toList();
        boolean isWhole = order.size() == first.order().size();
        if (!isWhole
                && (key.containsAll(columns)
                        || !(table.isUnique(Stream.concat(key.stream(), columns.stream())
                                        .toList())
                                || columns.get(0).type().kind().isTime()
                                || table.isIndexed(columns.get(0))))) {
            return null;
        }
        if (order.isEmpty() && !(keepsAll && first.isDirect())) {
            return null;
        }
        if (first.rows() > 0 && isWhole && keepsAll && first.isDirect()) {
            return new QueryPlan.Head(order, first.rows(), false, first.sort());
        }
        int rows = first.rows() == 0 ? HEAD_FOR_ANY_LIMIT : Math.max(LEAST_HEAD, first.rows() * HEAD_FACTOR);
        return new QueryPlan.Head(order, Math.min(MOST_HEAD, rows), true, first.sort());
    }

    /** Its own column that a value must equal, or else the value. */
    private Expr own(Expr value) {
        return cell(value).isPresent()
                ? value
                : request.first() == null
                        ? value
                        : request.first().equal().stream()
                                .filter(equality -> equality.other().equals(value)
                                        && cell(equality.side()).isPresent()
                                        && equality.joinsByKey()
                                        && KeyForm.of(value.type())
                                                == KeyForm.of(equality.side().type())
                                        && value.type().labels().isEmpty())
                                .map(Conditions.Equality::side)
                                .findFirst()
                                .orElse(value);
    }

    /** The column that an expression is the variable of. */
    private Optional<Expr> cell(Expr expr) {
        return expr instanceof Expr.Input input
                ? Optional.ofNullable(scan.cells().get(input.index())).filter(Expr.ColumnRef.class::isInstance)
                : Optional.empty();
    }

    /** An expression over its columns alone, as SQL that a fill can send and as a formula that a delta can work out. */
    private Optional<Expr.Fragment> ownSql(Expr expr) {
        BitSet read = PlanVariables.readBy(expr);
        boolean isOwn = !read.isEmpty()
                && read.stream().allMatch(variable -> scan.cells().get(variable) instanceof Expr.ColumnRef)
                && Stream.of(Expr.Subplan.class, Expr.Fragment.class, Expr.Opaque.class, Expr.Now.class)
                        .allMatch(kind -> expr.find(kind).isEmpty());
        return isOwn
                ? query.spelling(expr).flatMap(sql -> Compilation.overColumns(sql, scan.cells()))
                : Optional.empty();
    }

    /** The conditions as one. Their order in the statement does not show, so that more views are shared. */
    private Expr.@Nullable Fragment where(List<Expr> conditions) {
        List<Expr.Fragment> parts = conditions.stream()
                .map(condition -> ownSql(condition).orElseThrow())
                .distinct()
                .sorted(Comparator.comparing(part -> part.text() + " " + part.columns()))
                .toList();
        List<Expr> columns = parts.stream()
                .flatMap(part -> part.children().stream())
                .distinct()
                .toList();
        List<String> text = new ArrayList<>();
        List<Integer> uses = new ArrayList<>();
        List<Expr> formulas = new ArrayList<>();
        for (Expr.Fragment part : parts) {
            text.add((text.isEmpty() ? "" : text.remove(text.size() - 1) + " AND ")
                    + part.text().get(0));
            text.addAll(part.text().subList(1, part.text().size()));
            part.uses().forEach(use -> uses.add(columns.indexOf(part.children().get(use))));
            Map<Integer, Expr> inputs = new HashMap<>();
            part.children()
                    .forEach(column ->
                            inputs.put(inputs.size(), new Expr.Input(columns.indexOf(column), column.type())));
            formulas.add(Rewriter.substitute(requireNonNull(part.equivalent()), inputs));
        }
        return parts.isEmpty()
                ? null
                : new Expr.Fragment(
                        text, uses, columns, query.semantics.truth(true).type(), Conditions.all(formulas));
    }

    private static List<Column> columns(Collection<Expr> parts) {
        return parts.stream()
                .filter(Expr.ColumnRef.class::isInstance)
                .map(part -> part.columns().get(0))
                .toList();
    }
}
