package dev.readshape.engine.evaluate;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.plan.Expr;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.IdentityHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a query: its variables, and the state of its operators. One thread. */
final class Evaluation implements Expr.Inputs {
    private static final ThreadLocal<Buffer> SCRATCH = ThreadLocal.withInitial(Buffer::new);

    /** A group that has no rows, or is missing. */
    static final byte[] NO_ROWS = Group.of(Group.WHOLE);

    /** The earliest that the present can be, the latest, and a second after that. */
    static final int MOMENTS = 3;

    final Value[] values;

    /** By the slots that the compiler has given out. */
    final @Nullable Object[] states;

    /** Whether to read past the heads of ordered groups. */
    final boolean isDeep;

    /** How many groups were missing. The run carries on past one, to find all that it can. */
    int misses;

    long visits;

    /** The times over which the answer so far is certain to be the same. */
    TimeBounds validity = TimeBounds.UNKNOWN;

    private final IdentityHashMap<Expr, Function<Evaluation, Value>> subexpressions;
    private final Groups groups;
    private final long mostVisits;
    private final Supplier<TimeBounds> clock;
    private final Buffer scratch = SCRATCH.get();
    private @Nullable TimeBounds time;
    private Value[] moments = {};
    private int moment;

    Evaluation(
            OperatorCompiler compiled,
            Key call,
            Groups groups,
            Supplier<TimeBounds> clock,
            long mostVisits,
            boolean isDeep) {
        this.groups = groups;
        this.clock = clock;
        this.mostVisits = mostVisits;
        this.isDeep = isDeep;
        subexpressions = compiled.subexpressions;
        values = new Value[compiled.variables];
        states = new Object[compiled.slots()];
        byte[] arguments = call.bytes();
        for (int at = 0, variable = 0; at < arguments.length; at = Cells.end(arguments, at)) {
            values[variable++] = new Value(arguments, at);
        }
    }

    @Override
    public Value get(int index) {
        return values[index];
    }

    @Override
    public Value resolve(Expr expr) {
        if (expr instanceof Expr.Now) {
            return moments[moment];
        }
        return expr instanceof Expr.Timed timed
                ? atAnyMoment(timed.operand())
                : requireNonNull(subexpressions.get(expr)).apply(this);
    }

    /** Works out an expression once for each of the {@link #MOMENTS}, whose results have the slots from this one on. */
    Value once(int slot, Expr expr) {
        if (states[slot + moment] instanceof Value known) {
            return known;
        }
        Value value = expr.evaluate(this);
        states[slot + moment] = value;
        return value;
    }

    /** Counts rows against the limit. */
    void visit(long rows) {
        visits += rows;
        if (visits > mostVisits) {
            throw new Stopped(Stopped.Reason.TOO_MANY_ROWS);
        }
    }

    /** Gives up at once if so many more rows would pass the limit. */
    void expect(long rows) {
        if (visits + rows > mostVisits) {
            throw new Stopped(Stopped.Reason.TOO_MANY_ROWS);
        }
    }

    /** The buffer to write a key in, for {@link #open}. */
    Buffer newKey() {
        return scratch.clear();
    }

    /** The group of that key, in an array of its own, since values may outlast the step that read them. */
    byte[] open(View view) {
        int group = groups.copy(view, scratch, 0);
        if (group == Groups.MISSING) {
            misses++;
            return NO_ROWS;
        }
        Undecided.unless(scratch.array()[group] != Group.TOO_LARGE);
        return scratch.toArray(group);
    }

    Value[] evaluate(Expr[] exprs) {
        Value[] results = new Value[exprs.length];
        for (int i = 0; i < results.length; i++) {
            results[i] = exprs[i].evaluate(this);
        }
        return results;
    }

    Value[] save(int[] variables) {
        Value[] saved = new Value[variables.length];
        for (int i = 0; i < saved.length; i++) {
            saved[i] = values[variables[i]];
        }
        return saved;
    }

    void restore(int[] variables, Value[] saved) {
        for (int i = 0; i < variables.length; i++) {
            values[variables[i]] = saved[i];
        }
    }

    /** A value that is the same a second from now lets the answer be kept until then. */
    private Value atAnyMoment(Expr monotonic) {
        if (time == null) {
            time = clock.get();
            Undecided.unless(!time.equals(TimeBounds.UNKNOWN));
            validity = new TimeBounds(time.earliest(), time.latest() + TimeBounds.MICROS_PER_SECOND);
            moments = Stream.of(time.earliest(), time.latest(), validity.latest())
                    .map(TimeBounds::asValue)
                    .toArray(Value[]::new);
        }
        TimeBounds present = time;
        Value first = at(0, monotonic);
        if (!first.equals(at(2, monotonic))) {
            Undecided.unless(first.equals(at(1, monotonic)));
            validity = present;
        }
        return first;
    }

    private Value at(int chosen, Expr expr) {
        int outer = moment;
        moment = chosen;
        Value result = expr.evaluate(this);
        moment = outer;
        return result;
    }
}
