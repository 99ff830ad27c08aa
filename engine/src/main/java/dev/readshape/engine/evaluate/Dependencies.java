package dev.readshape.engine.evaluate;

import static java.util.stream.Collectors.toSet;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.view.ChangesView;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.Selection;
import dev.readshape.engine.view.View;
import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.sql.CompiledQuery;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the rows that a cached answer can depend on. It follows the plan's equalities from the parameters, and takes no notice
 * of any other condition or of any limit, so it may find too many and never too few.
 */
public final class Dependencies {
    /** Past this many values or keys, an answer depends on the whole table. */
    private static final int MOST_KEYS = 1000;

    /** Hears what an answer depends on. */
    public interface Listener {
        Listener NONE = new Listener() {};

        default void group(View view, Key key) {}

        default void everyGroup(View view) {}
    }

    /** All the values that a variable can take in one call. It throws {@link Undecided} where they are not known. */
    private interface Range {
        Set<Value> of(Trace trace);
    }

    /** One call's arguments, and what has been found for it. */
    private static final class Trace {
        final List<Value> arguments;
        final Groups groups;
        final Map<Reach, Set<Key>> keys = new HashMap<>();

        Trace(Key call, Groups groups) {
            arguments = call.values();
            this.groups = groups;
        }
    }

    /** The groups that one scan can read. */
    private final class Reach {
        final Selection selection;
        final ChangesView changes;
        private final Lookup lookup;
        private final List<Range> parts;

        /** Its key has only the parts whose values can be listed. */
        Reach(QueryPlan.Scan scan) {
            List<Integer> listed = IntStream.range(0, scan.key().size())
                    .filter(part -> isListed(scan.values().get(part)))
                    .boxed()
                    .toList();
            QueryPlan.Scan wider = new QueryPlan.Scan(
                    scan.table(),
                    scan.cells(),
                    listed.stream().map(scan.key()::get).toList(),
                    listed.stream().map(scan.values()::get).toList(),
                    scan.where(),
                    null);
            selection = Lookup.selection(wider, views.dialect);
            lookup = new Lookup(wider, selection);
            parts = lookup.values().stream().map(value -> range(value).get()).toList();
            changes = views.choose(
                    "",
                    new ChangesView(
                            selection,
                            scan.cells().values().stream()
                                    .flatMap(cell -> cell.columns().stream())
                                    .toList()));
        }

        Set<Key> keys(Trace trace) {
            Set<Key> keys = trace.keys.get(this);
            if (keys == null) {
                keys = new HashSet<>();
                for (List<Value> combination : combinations(parts, trace)) {
                    Buffer key = new Buffer();
                    if (lookup.write(combination.toArray(Value[]::new), key)) {
                        keys.add(new Key(key.toArray()));
                    }
                }
                trace.keys.put(this, keys);
            }
            return keys;
        }

        Range column(Expr column) {
            RowsView view = views.rows(selection);
            int cell = view.hold(column);
            return trace -> {
                Set<Value> values = new HashSet<>();
                boolean isKnown = true;
                for (Key key : keys(trace)) {
                    Buffer buffer = new Buffer().put(key.bytes());
                    int group = trace.groups.copy(view, buffer, 0);
                    isKnown &= group != Groups.MISSING
                            && buffer.array()[group] == Group.WHOLE
                            && buffer.length() < MOST_KEYS * 100
                            && values.size() <= MOST_KEYS;
                    if (isKnown) {
                        Group.rows(buffer.toArray(group), view.width()).forEach(row -> values.add(row.get(cell)));
                    }
                }
                Undecided.unless(isKnown);
                return values;
            };
        }
    }

    private final QueryViews views;
    private final int parameters;
    private final List<Reach> reaches = new ArrayList<>();

    /** What may have set each variable so far. A view is asked for only once a key needs its values. */
    private final Map<Integer, List<Supplier<Range>>> origins = new HashMap<>();

    private final BitSet unlisted = new BitSet();

    Dependencies(CompiledQuery query, QueryViews views) {
        this.views = views;
        parameters = query.description().parameters().size();
        PlanVariables.allSteps(query.plan(), query.outputs()).forEach(this::add);
    }

    /** Call it within one committed moment. */
    public void trace(Key call, Groups groups, Listener listener) {
        Trace trace = new Trace(call, groups);
        for (Reach reach : reaches) {
            try {
                reach.keys(trace).forEach(key -> listener.group(reach.changes, key));
            } catch (Undecided e) {
                listener.everyGroup(reach.changes);
            }
        }
    }

    private void add(QueryPlan step) {
        if (step instanceof QueryPlan.Scan scan) {
            Reach reach = new Reach(scan);
            reaches.add(reach);
            scan.cells()
                    .forEach((variable, cell) -> set(
                            variable,
                            !reach.selection.forms().isEmpty() && cell instanceof Expr.ColumnRef,
                            () -> () -> reach.column(cell)));
        } else if (step instanceof QueryPlan.Assign assign) {
            assign.values().forEach((variable, value) -> set(variable, isListed(value), () -> range(value)));
        } else if (step instanceof QueryPlan.Unnest unnest) {
            set(unnest.element(), isListed(unnest.source()), () -> {
                Supplier<Range> arrays = range(unnest.source());
                return () -> {
                    Range each = arrays.get();
                    return trace -> each.of(trace).stream()
                            .filter(array -> !array.isNull())
                            .flatMap(array -> unnest.split().apply(array).stream())
                            .collect(toSet());
                };
            });
        }
    }

    private void set(int variable, boolean isListed, Supplier<Supplier<Range>> origin) {
        if (isListed) {
            Supplier<Range> range = origin.get();
            origins.computeIfAbsent(variable, absent -> new ArrayList<>()).add(range);
        } else {
            unlisted.set(variable);
        }
    }

    private boolean isListed(Expr value) {
        return Stream.of(Expr.Subplan.class, Expr.Fragment.class, Expr.Opaque.class, Expr.Now.class)
                        .allMatch(kind -> value.find(kind).isEmpty())
                && PlanVariables.readBy(value).stream()
                        .allMatch(variable ->
                                variable < parameters || (origins.containsKey(variable) && !unlisted.get(variable)));
    }

    /** The values of an expression, for each combination of its variables'. An outer join can make any of those NULL. */
    private Supplier<Range> range(Expr value) {
        List<Integer> variables = PlanVariables.readBy(value).stream()
                .filter(variable -> variable >= parameters)
                .boxed()
                .toList();
        List<List<Supplier<Range>>> setters = variables.stream()
                .map(variable -> List.copyOf(origins.getOrDefault(variable, List.of())))
                .toList();
        return () -> {
            List<Range> ranges = setters.stream().map(Dependencies::union).toList();
            return trace -> combinations(ranges, trace).stream()
                    .map(combination -> value.evaluate(variable -> variable < parameters
                            ? trace.arguments.get(variable)
                            : combination.get(variables.indexOf(variable))))
                    .collect(toSet());
        };
    }

    private static Range union(List<Supplier<Range>> origins) {
        List<Range> ranges = origins.stream().map(Supplier::get).toList();
        return trace -> Stream.concat(Stream.of(Value.NULL), ranges.stream().flatMap(range -> range.of(trace).stream()))
                .collect(toSet());
    }

    private static List<List<Value>> combinations(List<Range> ranges, Trace trace) {
        List<List<Value>> combinations = List.of(List.of());
        for (Range range : ranges) {
            Set<Value> values = range.of(trace);
            Undecided.unless((long) combinations.size() * values.size() <= MOST_KEYS);
            combinations = combinations.stream()
                    .flatMap(first -> values.stream()
                            .map(value -> Stream.concat(first.stream(), Stream.of(value))
                                    .toList()))
                    .toList();
        }
        return combinations;
    }
}
