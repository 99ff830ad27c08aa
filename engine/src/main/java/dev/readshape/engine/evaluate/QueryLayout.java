package dev.readshape.engine.evaluate;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.View;
import dev.readshape.model.NamedQuery;
import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.JsonEncoder;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Undecided;
import dev.readshape.sql.CompiledQuery;
import dev.readshape.sql.Strategy;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A query's plan over views, with the code that evaluates it or, for a cached query, finds what its answers depend on. */
public final class QueryLayout extends ViewSet {
    /** The most rows that one answer may visit in memory. */
    public static final int MOST_VISITS = 1_000_000;

    /** How an evaluation ended. Unless it has an answer, nothing was written. */
    public enum Ending {
        ANSWERED,
        /** A group that the answer needs is missing. */
        MISSING,
        TOO_MANY_ROWS,
        /** Only the source can tell, whatever memory holds. */
        UNDECIDED
    }

    /** {@code validity} is the span of the source's time over which an answer stays the same, and {@code visits} the rows visited. */
    public record Result(Ending ending, TimeBounds validity, long visits) {}

    private final NamedQuery query;
    private final Dialect dialect;
    private final QueryLayout unshared;
    private final JsonEncoder json;
    private final OperatorCompiler compiler;
    private final Expr[] outputs;
    private final @Nullable Operator rows;
    private final @Nullable Dependencies dependencies;

    private QueryLayout(NamedQuery query, Dialect dialect, @Nullable QueryLayout own, Choice choice) {
        this.query = query;
        this.dialect = dialect;
        unshared = requireNonNullElse(own, this);
        json = new JsonEncoder(query.names(), !query.one(), false);
        CompiledQuery compiled = query.compiled();
        QueryViews views = new QueryViews(dialect, choice, query.onDemand());
        compiler = new OperatorCompiler(views, compiled.variables());
        outputs = compiled.outputs().toArray(Expr[]::new);
        rows = query.strategy() == Strategy.MAINTAINED ? compiler.compile(compiled.plan(), compiled.outputs()) : null;
        dependencies = query.strategy() == Strategy.CACHED ? new Dependencies(compiled, views) : null;
        setViews(views.byPath);
    }

    /** A layout with views of its own. */
    public static QueryLayout of(NamedQuery query, Dialect dialect) {
        return new QueryLayout(query, dialect, null, (path, empty) -> empty);
    }

    /** Whether the source's answer to a call may hold for that instant alone. */
    public boolean mayDependOnInstant(Key call) {
        return clockUse() == Description.ClockUse.TIME || call.values().stream().anyMatch(dialect::mayMeanPresent);
    }

    @Override
    protected QueryLayout over(Choice choice) {
        return new QueryLayout(query, dialect, this, choice);
    }

    @Override
    public NamedQuery shape() {
        return query;
    }

    @Override
    public QueryLayout unshared() {
        return unshared;
    }

    @Override
    public String definition() {
        Description source = query.compiled().description();
        return Arrays.asList(
                        source.query(),
                        query.parameters(),
                        query.one(),
                        query.reason(),
                        source.names(),
                        source.types(),
                        source.definitions())
                .toString();
    }

    @Override
    public List<Table> tables() {
        return query.compiled().description().tables();
    }

    @Override
    public boolean isShown(View view) {
        return true;
    }

    @Override
    public boolean isConcernedBy(View view, List<Delta> deltas) {
        return true;
    }

    public Description.ClockUse clockUse() {
        return query.compiled().description().clock();
    }

    /** Whether an answer can change while none of its views does. */
    public boolean changesByItself() {
        return clockUse() != Description.ClockUse.NONE;
    }

    /** Only a cached query has them. */
    public Optional<Dependencies> dependencies() {
        return Optional.ofNullable(dependencies);
    }

    public RowEncoder json() {
        return json;
    }

    /** Starts an answer at the end of a buffer. */
    public AnswerWriter writer(Buffer out) {
        return new AnswerWriter(json, query.one(), out);
    }

    /** Appends a call's answer, as {@link AnswerWriter} has it, from the groups of one committed moment. */
    public Result evaluate(Key call, Groups groups, Supplier<TimeBounds> clock, long mostVisits, Buffer out) {
        return evaluate(call, groups, clock, mostVisits, json, out);
    }

    /** The same in another encoding, which may throw {@link Undecided} for a value. */
    public Result evaluate(
            Key call, Groups groups, Supplier<TimeBounds> clock, long mostVisits, RowEncoder encoder, Buffer out) {
        return evaluate(new Evaluation(compiler, call, groups, clock, mostVisits, false), encoder, out)
                .or(() -> evaluate(new Evaluation(compiler, call, groups, clock, mostVisits, true), encoder, out))
                .orElse(new Result(Ending.UNDECIDED, TimeBounds.UNKNOWN, 0));
    }

    /** Empty where the rows that were read of some ordered group are too few. */
    private Optional<Result> evaluate(Evaluation frame, RowEncoder encoder, Buffer out) {
        int start = out.length();
        Ending ending = Ending.UNDECIDED;
        try {
            if (rows != null) {
                AnswerWriter writer = new AnswerWriter(encoder, query.one(), out);
                rows.run(frame, () -> writer.add(frame.evaluate(outputs)));
                writer.finish();
                ending = Ending.ANSWERED;
            }
        } catch (Stopped e) {
            if (e.reason == Stopped.Reason.HEAD_TOO_SHORT) {
                out.truncate(start);
                return Optional.empty();
            }
            ending = Ending.TOO_MANY_ROWS;
        } catch (Undecided e) {
            // It may follow from a missing group.
        } catch (TooLargeException e) {
            out.truncate(start);
            if (frame.misses == 0) {
                throw e;
            }
        }
        ending = frame.misses > 0 && ending != Ending.TOO_MANY_ROWS ? Ending.MISSING : ending;
        out.truncate(ending == Ending.ANSWERED ? out.length() : start);
        return Optional.of(new Result(ending, frame.validity, frame.visits));
    }
}
