package dev.readshape.engine.query;

import dev.readshape.engine.evaluate.AnswerWriter;
import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.evaluate.TimeBounds;
import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Patience;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Answers one query's calls in the best way that is open to each. Any thread. */
public final class QueryReads {

    private static final int MOST_ATTEMPTS = 3;

    /** The JSON is as {@link AnswerWriter} has it. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Answer(byte[] json, boolean fromMemory) {}

    private final QueryParts parts;
    private final Supplier<ShapeState> state;
    private final CallQueue<Answer> calls;

    /** Whether any call has been too long to answer at once. */
    private volatile boolean mayBeLong;

    public QueryReads(QueryParts parts, Supplier<ShapeState> state) {
        this.parts = parts;
        this.state = state;
        calls = new CallQueue<>(parts.tasks, this::answer);
    }

    /** Appends a call's answer, and returns true, if memory can give it at once. */
    public boolean read(Key call, Buffer out) {
        if (!(state.get() instanceof ShapeState.Held held)) {
            return false;
        }
        QueryLayout.Ending ending =
                new MemoryAnswers(held.shape(), parts.clock).read(call, MemoryAnswers.MOST_INLINE_VISITS, out);
        if (ending == QueryLayout.Ending.TOO_MANY_ROWS) {
            mayBeLong = true;
        } else if (ending == QueryLayout.Ending.MISSING && parts.memory.isCaughtUp()) {
            parts.fills.request(held.shape(), call);
        }
        return ending == QueryLayout.Ending.ANSWERED;
    }

    /** The source's answer, on the caller's thread; empty unless it comes within a {@link Patience#BRIEF brief} wait. Call it after {@link #read}. */
    public Optional<Answer> fetchBriefly(Key call) {
        ShapeState now = state.get();
        if (now instanceof ShapeState.Broken
                || mayBeLong
                || (((QueryLayout) now.viewSetOrThrow()).clockUse() != Description.ClockUse.NONE
                        && parts.clock.now().equals(TimeBounds.UNKNOWN))) {
            return Optional.empty();
        }
        SourceAnswers source = new SourceAnswers(parts.fetcher, (QueryLayout) now.viewSetOrThrow());
        if (!(now instanceof ShapeState.Held held)) {
            return source.read(call, Patience.BRIEF).map(json -> new Answer(json, false));
        }

        return askSource(held.shape(), source, call, Patience.BRIEF);
    }

    public CompletableFuture<Answer> fetch(Key call) {
        return calls.submit(call, !(state.get() instanceof ShapeState.Passed));
    }

    /** As {@link SourceAnswers#readTimed}. */
    public byte[] readAtSource(Key call, LongConsumer nanos) {
        return new SourceAnswers(parts.fetcher, (QueryLayout) state.get().viewSetOrThrow()).readTimed(call, nanos);
    }

    private Answer answer(Key call) {
        for (int attempt = 1; ; attempt++) {
            ShapeState now = state.get();
            SourceAnswers source = new SourceAnswers(parts.fetcher, (QueryLayout) now.viewSetOrThrow());
            try {
                return now instanceof ShapeState.Held held
                        ? answer(held.shape(), source, call)
                        : new Answer(source.read(call), false);
            } catch (ReadshapeException e) {
                boolean mayPass = e.code() == ErrorCode.SHAPE_BROKEN || e.code() == ErrorCode.SOURCE_UNAVAILABLE;
                if (!mayPass || attempt == MOST_ATTEMPTS || !parts.supervisor.recovers()) {
                    throw e;
                }
            }
        }
    }

    private Answer answer(HeldShape shape, SourceAnswers source, Key call) {
        if (source.layout().clockUse() != Description.ClockUse.NONE
                && parts.clock.now().equals(TimeBounds.UNKNOWN)) {
            parts.clock.read();
        }
        MemoryAnswers memory = new MemoryAnswers(shape, parts.clock);
        Buffer json = new Buffer();
        QueryLayout.Ending ending = mayBeLong
                ? QueryLayout.Ending.TOO_MANY_ROWS
                : memory.read(call, MemoryAnswers.MOST_INLINE_VISITS, json);
        if (ending == QueryLayout.Ending.TOO_MANY_ROWS) {
            parts.longEvaluation.lock();
            try {
                ending = memory.read(call, QueryLayout.MOST_VISITS, json);
            } finally {
                parts.longEvaluation.unlock();
            }
        }
        if (ending == QueryLayout.Ending.ANSWERED) {
            return new Answer(json.toArray(), true);
        }
        if (ending == QueryLayout.Ending.MISSING && mayBeLong) {
            parts.fills.request(shape, call);
        }
        return askSource(shape, source, call, Patience.FULL).orElseThrow();
    }

    private Optional<Answer> askSource(HeldShape shape, SourceAnswers source, Key call, Patience patience) {
        Optional<MemoryAnswers.PendingAnswer> pending = new MemoryAnswers(shape, parts.clock)
                .beforeAskingSource(call, lacking -> parts.fills.request(shape, lacking));
        return source.read(call, patience).map(json -> {
            pending.ifPresent(answer -> answer.keep(json));
            return new Answer(json, false);
        });
    }
}
