package dev.readshape.engine.evaluate;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.MemoView;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.Selection;
import dev.readshape.engine.view.TotalsView;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compiles a {@link QueryPlan}. Each step is told which variables are needed after it, so that views hold no others. */
final class OperatorCompiler {
    /** The rows of an ordered group that are held for a reader who has gone past its head. */
    static final int DEEP_ROWS = 5000;

    /** The subplans, the fragments and the invariants among the expressions. */
    final IdentityHashMap<Expr, Function<Evaluation, Value>> subexpressions = new IdentityHashMap<>();

    final int variables;

    private final QueryViews views;
    private final Map<Integer, Integer> sortSlots = new HashMap<>();
    private int slots;

    OperatorCompiler(QueryViews views, int variables) {
        this.views = views;
        this.variables = variables;
    }

    /** How many states a frame needs room for. */
    int slots() {
        return slots;
    }

    /** Compiles a plan, for some expressions that are worked out for each of its rows. */
    Operator compile(QueryPlan plan, List<Expr> above) {
        return compile(plan, needing(new BitSet(), above));
    }

    private Operator compile(QueryPlan plan, BitSet needed) {
        if (plan instanceof QueryPlan.Assign assign) {
            return assign(assign, needed);
        }
        BitSet below = needing(needed, plan.expressions());
        if (plan instanceof QueryPlan.Scan scan) {
            return scan(scan, needed);
        }
        if (plan instanceof QueryPlan.Unnest unnest) {
            return unnest(unnest);
        }
        if (plan instanceof QueryPlan.Join join) {
            return join(join, needed);
        }
        if (plan instanceof QueryPlan.Union union) {
            List<Operator> inputs =
                    union.inputs().stream().map(input -> compile(input, needed)).toList();
            return (frame, next) -> {
                for (Operator input : inputs) {
                    if (!input.run(frame, next)) {
                        return false;
                    }
                }
                return true;
            };
        }
        if (plan instanceof QueryPlan.Recurse recurse) {
            return new RecurseOperator(
                    recurse,
                    compile(recurse.start(), below),
                    compile(recurse.step(), below),
                    memo(PlanVariables.readBy(plan)));
        }
        if (plan instanceof QueryPlan.Group group
                && group.input() instanceof QueryPlan.Scan scan
                && hasTotals(group, scan)) {
            return totals(group, scan);
        }
        return plan instanceof QueryPlan.Stage stage
                ? stage(stage, compile(stage.input(), below), needed, below)
                : (frame, next) -> next.take();
    }

    private Operator stage(QueryPlan.Stage stage, Operator input, BitSet needed, BitSet neededBelow) {
        if (stage instanceof QueryPlan.Filter filter) {
            Expr condition = filter.condition();
            return (frame, next) -> input.run(frame, () -> !condition.accepts(frame) || next.take());
        }
        if (stage instanceof QueryPlan.Distinct distinct) {
            Partitioner values = new Partitioner(distinct.values());
            return (frame, next) -> {
                Map<Key, Partitioner.Part<Boolean>> seen = new HashMap<>();
                return input.run(frame, () -> !values.isFirst(seen, frame) || next.take());
            };
        }
        BitSet own = PlanVariables.setBy(stage);
        int[] shown = PlanVariables.among(needed, own).stream().toArray();
        if (stage instanceof QueryPlan.Sort sort) {
            return new SortOperator(sort, input, sortSlot(sort.id()), shown, memo(PlanVariables.readBy(stage)));
        }
        if (stage instanceof QueryPlan.Group group) {
            return new GroupOperator(group, input, shown, memo(PlanVariables.readBy(stage)));
        }
        if (stage instanceof QueryPlan.Window window) {
            BitSet kept = PlanVariables.among(neededBelow, own);
            kept.set(window.function().variable());
            return new WindowOperator(window, input, kept.stream().toArray(), memo(PlanVariables.readBy(stage)));
        }
        return (frame, next) -> {
            int[] rows = {0};
            input.run(frame, () -> {
                Undecided.unless(rows[0]++ == 0);
                next.take();
                return true;
            });
            return true;
        };
    }

    private Operator assign(QueryPlan.Assign assign, BitSet needed) {
        int[] set = assign.values().keySet().stream()
                .mapToInt(Integer::intValue)
                .filter(needed::get)
                .toArray();
        Expr[] values = IntStream.of(set).mapToObj(assign.values()::get).toArray(Expr[]::new);
        Operator input = compile(assign.input(), needing(needed, List.of(values)));
        return (frame, next) -> input.run(frame, () -> {
            for (int i = 0; i < set.length; i++) {
                frame.values[set[i]] = values[i].evaluate(frame);
            }
            return next.take();
        });
    }

    private Operator join(QueryPlan.Join join, BitSet needed) {
        Operator left = compile(join.left(), PlanVariables.union(needed, PlanVariables.readBy(join.right())));
        Operator right = compile(join.right(), needed);
        if (!join.outer()) {
            return (frame, next) -> left.run(frame, () -> right.run(frame, next));
        }
        int[] optional = PlanVariables.among(needed, PlanVariables.setBy(join.right())).stream()
                .toArray();
        Value[] nulls = IntStream.of(optional).mapToObj(variable -> Value.NULL).toArray(Value[]::new);
        return (frame, next) -> {
            boolean[] found = {false};
            Operator.Next match = () -> {
                found[0] = true;
                return next.take();
            };
            return left.run(frame, () -> {
                found[0] = false;
                boolean wantsMore = right.run(frame, match);
                if (found[0]) {
                    return wantsMore;
                }
                frame.restore(optional, nulls);
                return next.take();
            });
        };
    }

    private Operator unnest(QueryPlan.Unnest unnest) {
        Memo<List<Value>> elements = memo(PlanVariables.readBy(unnest.source()));
        return (frame, next) -> {
            long place = 0;
            for (Value element : elements.get(frame, same -> split(unnest, same))) {
                frame.visit(1);
                frame.values[unnest.element()] = element;
                frame.values[unnest.place()] = Value.of(++place);
                if (!next.take()) {
                    return false;
                }
            }
            return true;
        };
    }

    static List<Value> split(QueryPlan.Unnest unnest, Expr.Inputs inputs) {
        Value source = unnest.source().evaluate(inputs);
        return source.isNull() ? List.of() : unnest.split().apply(source);
    }

    private Operator scan(QueryPlan.Scan scan, BitSet needed) {
        Selection selection = Lookup.selection(scan, views.dialect);
        Lookup lookup = new Lookup(scan, selection);
        QueryPlan.Head head = scan.head();
        int[] ordered = head == null
                ? new int[0]
                : head.order().stream()
                        .mapToInt(term -> ((Expr.Input) term.value()).index())
                        .toArray();
        Map<Integer, Expr> cells = new TreeMap<>(scan.cells());
        cells.keySet()
                .removeIf(variable ->
                        !needed.get(variable) && IntStream.of(ordered).noneMatch(variable::equals));
        if (cells.isEmpty()) {
            return count(lookup, views.totals(selection));
        }
        Function<RowsView, ScanOperator.Reader> reader =
                view -> new ScanOperator.Reader(view, cells, memo(PlanVariables.readBy(scan.values())));
        if (head == null) {
            return new ScanOperator(lookup, reader.apply(views.rows(selection)), null);
        }
        List<Plan.Order> order = IntStream.range(0, ordered.length)
                .mapToObj(i -> new Plan.Order(
                        requireNonNull(cells.get(ordered[i])),
                        head.order().get(i).descending(),
                        head.order().get(i).nullsFirst()))
                .toList();
        return new ScanOperator(
                lookup,
                reader.apply(views.head(selection, order, head.rows(), true)),
                new ScanOperator.Order(
                        ordered,
                        sortSlot(head.sort()),
                        head.mayFallShort() ? reader.apply(views.head(selection, order, DEEP_ROWS, false)) : null));
    }

    /** Rows of which no cell is needed are only counted. */
    private static Operator count(Lookup lookup, TotalsView view) {
        return (frame, next) -> {
            byte[] totals = lookup.open(frame, view);
            for (long rows = Group.isEmpty(totals) ? 0 : new Value(totals, Group.FIRST_ROW).asLong();
                    rows > 0;
                    rows--) {
                frame.visit(1);
                if (!next.take()) {
                    return false;
                }
            }
            return true;
        };
    }

    /** Whether a view can keep the results as rows change. */
    private static boolean hasTotals(QueryPlan.Group group, QueryPlan.Scan scan) {
        return group.by().isEmpty()
                && group.calls().stream()
                        .allMatch(call -> call.function().total() != null
                                && !call.distinct()
                                && call.filter() == null
                                && call.order().isEmpty()
                                && call.function().arguments().stream()
                                        .allMatch(argument -> argument instanceof Expr.Input input
                                                && scan.cells().get(input.index()) instanceof Expr.ColumnRef));
    }

    private Operator totals(QueryPlan.Group group, QueryPlan.Scan scan) {
        needing(new BitSet(), scan.values());
        Selection selection = Lookup.selection(scan, views.dialect);
        Lookup lookup = new Lookup(scan, selection);
        TotalsView view = views.totals(selection);
        List<QueryPlan.Call> calls = group.calls();
        List<TotalsView.Result> results = calls.stream()
                .map(QueryPlan.Call::function)
                .map(function -> view.hold(new Plan.Call(
                        requireNonNull(function.total()),
                        function.arguments().isEmpty()
                                ? null
                                : scan.cells()
                                        .get(((Expr.Input) function.arguments().get(0)).index()),
                        function.type())))
                .toList();
        return (frame, next) -> {
            frame.visit(1);
            byte[] totals = lookup.open(frame, view);
            Row row = Group.isEmpty(totals) ? null : new Row(totals, Group.FIRST_ROW, view.width());
            for (int i = 0; i < calls.size(); i++) {
                frame.values[calls.get(i).variable()] = row == null
                        ? calls.get(i).function().fold().apply(List.of())
                        : results.get(i).of(row::get);
            }
            return next.take();
        };
    }

    /** Compiles what some expressions hold, and returns the variables that are needed with theirs. */
    private BitSet needing(BitSet needed, List<Expr> exprs) {
        exprs.forEach(this::prepare);
        return PlanVariables.union(needed, PlanVariables.readBy(exprs));
    }

    private void prepare(Expr expr) {
        expr.children().forEach(this::prepare);
        if (expr instanceof Expr.Subplan subplan) {
            subexpressions.put(expr, subplan(subplan));
        } else if (expr instanceof Expr.Invariant invariant) {
            int slot = slots;
            slots += Evaluation.MOMENTS;
            subexpressions.put(expr, frame -> frame.once(slot, invariant.operand()));
        } else if (expr instanceof Expr.Fragment fragment) {
            subexpressions.put(expr, recalled(fragment));
        }
    }

    private Function<Evaluation, Value> subplan(Expr.Subplan subplan) {
        Operator rows = compile(subplan.plan(), List.of(subplan.result()));
        Memo<Value> memo = memo(PlanVariables.readBy(subplan));
        Function<Evaluation, Value> first = frame -> {
            Value[] result = {subplan.overNoRows()};
            rows.run(frame, () -> {
                result[0] = subplan.result().evaluate(frame);
                return false;
            });
            return result[0];
        };
        return frame -> memo.get(frame, first);
    }

    /** What the source has made of a fragment with the same arguments. */
    private Function<Evaluation, Value> recalled(Expr.Fragment fragment) {
        MemoView view = views.choose("", new MemoView(fragment, views.dialect));
        Expr[] arguments = fragment.children().toArray(Expr[]::new);
        return frame -> {
            int misses = frame.misses;
            Value[] values = frame.evaluate(arguments);
            Buffer key = frame.newKey();
            Stream.of(values).forEach(value -> value.writeTo(key));
            byte[] group = frame.misses > misses ? Evaluation.NO_ROWS : frame.open(view);
            return Group.isEmpty(group) ? Value.NULL : new Value(group, Group.FIRST_ROW);
        };
    }

    private <T> Memo<T> memo(BitSet inputs) {
        return new Memo<>(slots++, inputs);
    }

    private int sortSlot(int sort) {
        return sortSlots.computeIfAbsent(sort, absent -> slots++);
    }
}
