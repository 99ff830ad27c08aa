package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the binders of one query share: its variables, and what has been learnt of it so far. */
final class Compilation {
    private static final int MOST_VARIABLES = 10_000;
    private static final int MOST_NODES = 100_000;

    final Catalog catalog;
    final Semantics semantics;
    final Description description;

    /** Whether the source may be asked for what memory cannot work out. */
    final boolean asksSource;

    /** Where a literal stands for no limit or no offset. */
    final Expr nothing;

    /** The SQL of each expression that stands in the statement as it is. */
    private final Map<Expr, Supplier<Optional<Expr.Fragment>>> spellings = new HashMap<>();

    /** The cells of the scan that sets each variable, if one does. */
    private final Map<Integer, Map<Integer, Expr>> scanCells = new HashMap<>();

    /** The cells of the scans that an outer join has made optional. */
    private final Set<Map<Integer, Expr>> optionalScans = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Each use of a table, as it was bound. */
    final List<QueryPlan.Scan> scans = new ArrayList<>();

    private final BitSet neverNull = new BitSet();
    private int variables;
    private @Nullable String obstacle;

    Compilation(Catalog catalog, Description description) {
        this(catalog, description, true);
    }

    /** For one expression, over parameters alone. */
    Compilation(Catalog catalog, List<ColumnType> parameters, Set<String> ownFunctions) {
        this(
                catalog,
                new Description(
                        parameters,
                        List.of(),
                        List.of(),
                        List.of(),
                        Map.of(),
                        null,
                        ownFunctions,
                        Description.ClockUse.NONE,
                        "",
                        List.of(),
                        ""),
                false);
    }

    private Compilation(Catalog catalog, Description description, boolean asksSource) {
        this.asksSource = asksSource;
        this.catalog = catalog;
        this.description = description;
        semantics = catalog.semantics();
        nothing = new Expr.Literal(Value.NULL, semantics.countType());
        variables = description.parameters().size();
    }

    boolean isLenient() {
        return semantics.grammar().lenient();
    }

    boolean isSameName(String first, String second) {
        return first.equals(second)
                || (semantics.grammar().ignoresCase() && Masker.folded(first).equals(Masker.folded(second)));
    }

    int variableCount() {
        return variables;
    }

    Expr.Input newVariable(ColumnType type) {
        Unsupported.unless(variables < MOST_VARIABLES, "more than %,d values".formatted(MOST_VARIABLES));
        return new Expr.Input(variables++, type);
    }

    /** A variable that will be given one of these values. */
    Expr.Input newVariable(ColumnType type, List<Expr> values) {
        Expr.Input variable = newVariable(type);
        neverNull.set(variable.index(), values.stream().allMatch(this::isNeverNull));
        return variable;
    }

    /** The variable for one of a scan's cells, which is added if it lacks it. */
    Expr.Input cell(Map<Integer, Expr> cells, Expr value) {
        for (Map.Entry<Integer, Expr> cell : cells.entrySet()) {
            if (cell.getValue().equals(value)) {
                return new Expr.Input(cell.getKey(), value.type());
            }
        }
        Expr.Input variable = newVariable(value.type());
        cells.put(variable.index(), value);
        scanCells.put(variable.index(), cells);
        neverNull.set(
                variable.index(),
                value instanceof Expr.ColumnRef own && !own.column().nullable() && !optionalScans.contains(cells));
        return variable;
    }

    /** The variable for a fragment whose arguments are all columns of one row, so that a fill can bring it along. */
    Optional<Expr> asCell(Expr.Fragment fragment) {
        Map<Integer, Expr> cells = fragment.children().stream().findFirst().orElse(null) instanceof Expr.Input first
                ? scanCells.get(first.index())
                : null;
        return cells == null || optionalScans.contains(cells)
                ? Optional.empty()
                : overColumns(fragment, cells).map(own -> cell(cells, own));
    }

    /** The same fragment over a scan's columns in place of their variables; empty where it reads anything else. */
    static Optional<Expr.Fragment> overColumns(Expr.Fragment fragment, Map<Integer, Expr> cells) {
        Expr.Fragment own = (Expr.Fragment) Rewriter.substitute(fragment, cells);
        return Optional.of(own).filter(found -> found.children().stream().allMatch(Expr.ColumnRef.class::isInstance));
    }

    /** Says that from here on, each of a plan's variables may be NULL for want of a row. */
    void makeOptional(QueryPlan plan) {
        neverNull.andNot(PlanVariables.setBy(plan));
        PlanVariables.steps(plan).forEach(step -> {
            if (step instanceof QueryPlan.Scan scan) {
                optionalScans.add(scan.cells());
            }
        });
    }

    boolean isNeverNull(Expr expr) {
        return expr instanceof Expr.Input input
                ? neverNull.get(input.index())
                : expr instanceof Expr.Literal literal && !literal.value().isNull();
    }

    boolean isParameter(int variable) {
        return variable < description.parameters().size();
    }

    /**
     * Returns the expression, unless it is too large to plan. A part that stands in several places, as the subquery of an {@code IN}
     * does, is visited at each, so a short statement can multiply the work with every level.
     */
    static Expr requireSmall(Expr expr) {
        countNodes(expr, 0);
        return expr;
    }

    static QueryPlan requireSmall(QueryPlan plan) {
        countNodes(plan, 0);
        return plan;
    }

    private static int countNodes(Expr expr, int before) {
        Unbound.unless(before < MOST_NODES, "more nesting than can be planned");
        if (expr instanceof Expr.Subplan subplan) {
            return countNodes(subplan.result(), countNodes(subplan.plan(), before + 1));
        }
        int count = before + 1;
        for (Expr child : expr.children()) {
            count = countNodes(child, count);
        }
        return count;
    }

    private static int countNodes(QueryPlan plan, int before) {
        int count = before + 1;
        for (QueryPlan input : plan.inputs()) {
            count = countNodes(input, count);
        }
        for (Expr expr : plan.expressions()) {
            count = countNodes(expr, count);
        }
        return count;
    }

    void noteSpelling(Expr expr, Supplier<Optional<Expr.Fragment>> spelling) {
        spellings.putIfAbsent(expr, spelling);
    }

    Optional<Expr.Fragment> spelling(Expr expr) {
        return spellings.getOrDefault(expr, Optional::empty).get();
    }

    /** Notes what keeps the query from being maintained. Binding goes on, to find what its answer depends on. */
    void require(boolean supported, String construct) {
        obstacle = obstacle == null && !supported ? construct : obstacle;
    }

    void requireEquality(List<? extends Expr> values, String use) {
        for (Expr value : values) {
            ColumnType element = value.type().element();
            require(
                    value.type().hasPlainEquality()
                            || (semantics.isOrdered(value.type())
                                    && element != null
                                    && element.kind().isInteger()),
                    use + " " + value.type().sql());
        }
    }

    @Nullable
    String obstacle() {
        return obstacle;
    }
}
