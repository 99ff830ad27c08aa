package dev.readshape.engine.query;

import dev.readshape.engine.evaluate.AnswerWriter;
import dev.readshape.engine.evaluate.Dependencies;
import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.evaluate.TimeBounds;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.GroupTrace;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.KeptAnswers;
import dev.readshape.engine.memory.MemoryReader;
import dev.readshape.engine.view.View;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.sql.Strategy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Answers one query's calls from memory: with what is kept, or else by evaluating it. After its rows, a kept answer has:
 *
 * <pre>
 * | earliest: long | latest: long | whether the source gave it: byte |
 * </pre>
 *
 * <p>The two bound the source's time for as long as it holds.
 */
final class MemoryAnswers {
    /** A call that visits more rows takes too long for the caller's thread, which may be an event loop. */
    static final int MOST_INLINE_VISITS = 5000;

    private static final byte[] JSON_MARK = {};
    private static final int TRAILER_BYTES = 2 * Long.BYTES + 1;

    /** What can be worked out again quickly is not worth more room. */
    private static final int MOST_QUICK_BYTES = 256 << 10;

    private static final long MICROS_PER_DAY = 86_400 * TimeBounds.MICROS_PER_SECOND;

    /** Where a kept answer came from. */
    enum Origin {
        NONE,
        VIEWS,
        SOURCE
    }

    /** An answer that the source is about to give, with what it will depend on. */
    final class PendingAnswer {
        private final Key call;
        private final KeptAnswers.Draft draft;
        private final TimeBounds validity;

        private PendingAnswer(Key call, KeptAnswers.Draft draft) {
            this.call = call;
            this.draft = draft;
            long day = clock.now().earliest() / MICROS_PER_DAY;
            validity = layout.clockUse() == Description.ClockUse.NONE
                    ? TimeBounds.UNKNOWN
                    : new TimeBounds(day * MICROS_PER_DAY, (day + 1) * MICROS_PER_DAY - 1);
        }

        /** Call it once the stream has passed the answer's snapshot. */
        void keep(byte[] rows) {
            MemoryAnswers.keep(draft, form.keyOf(call), new Buffer().put(rows), 0, validity, Origin.SOURCE);
        }
    }

    private final HeldShape shape;
    private final QueryLayout layout;
    private final KeptAnswers kept;
    private final SourceClock clock;
    private final AnswerForm form;
    private QueryLayout.Ending ending = QueryLayout.Ending.MISSING;

    /** For one read, on one thread. */
    MemoryAnswers(HeldShape shape, SourceClock clock) {
        this(shape, clock, new AnswerForm(JSON_MARK, ((QueryLayout) shape.viewSet()).json()));
    }

    MemoryAnswers(HeldShape shape, SourceClock clock, AnswerForm form) {
        this.form = form;
        this.shape = shape;
        this.clock = clock;
        layout = (QueryLayout) shape.viewSet();
        kept = new KeptAnswers(shape);
    }

    /** Appends a call's answer, as {@link AnswerWriter} has it. */
    QueryLayout.Ending read(Key call, long mostVisits, Buffer out) {
        MemoryReader.read(shape, out, (cursor, groups) -> {
            ending = copyKept(call, out) != Origin.NONE
                    ? QueryLayout.Ending.ANSWERED
                    : evaluate(call, groups, mostVisits, out);
            return Layout.Outcome.FOUND;
        });
        return ending;
    }

    /** Appends a call's answer if one is kept and still holds. Call it within a {@link MemoryReader}'s read. */
    Origin copyKept(Key call, Buffer out) {
        int start = out.length();
        if (!kept.copy(form.keyOf(call), out)) {
            return Origin.NONE;
        }
        ByteBuffer trailer = ByteBuffer.wrap(out.array(), out.length() - TRAILER_BYTES, TRAILER_BYTES);
        TimeBounds validity = new TimeBounds(trailer.getLong(), trailer.getLong());
        boolean holds = validity.equals(TimeBounds.UNKNOWN) || validity.covers(clock.now());
        out.truncate(holds ? out.length() - TRAILER_BYTES : start);
        return !holds ? Origin.NONE : trailer.get() == 0 ? Origin.VIEWS : Origin.SOURCE;
    }

    /**
     * Notes what the source's answer will depend on; empty where it cannot be kept. For a maintained query that is all of its
     * views, unless it is only the form that evaluation cannot give.
     */
    Optional<PendingAnswer> beforeAskingSource(Key call, Consumer<Key> lacksGroups) {
        if (layout.mayDependOnInstant(call)) {
            return Optional.empty();
        }
        List<PendingAnswer> pending = new ArrayList<>();
        MemoryReader.read(shape, new Buffer(), (cursor, groups) -> {
            KeptAnswers.Draft draft = kept.draft(groups);
            GroupTrace trace = new GroupTrace(groups);
            layout.dependencies()
                    .ifPresentOrElse(
                            dependencies -> dependencies.trace(call, trace, listener(draft)),
                            () -> dependOnGroups(call, draft, lacksGroups));
            if (!trace.missing().isEmpty()) {
                lacksGroups.accept(call);
            }
            pending.add(0, new PendingAnswer(call, draft));
            return Layout.Outcome.FOUND;
        });
        return pending.stream().findFirst();
    }

    private void dependOnGroups(Key call, KeptAnswers.Draft draft, Consumer<Key> lacksGroups) {
        QueryLayout.Ending asJson = layout.json().equals(form.encoder())
                ? QueryLayout.Ending.UNDECIDED
                : layout.evaluate(call, draft, clock::now, MOST_INLINE_VISITS, new Buffer())
                        .ending();
        if (asJson == QueryLayout.Ending.MISSING) {
            lacksGroups.accept(call);
        }
        if (asJson != QueryLayout.Ending.ANSWERED) {
            layout.views().forEach(draft::dependOn);
        }
    }

    /** An answer is kept from its second read on, so a scan displaces nothing, or at once if it has taken long. */
    private QueryLayout.Ending evaluate(Key call, Groups groups, long mostVisits, Buffer out) {
        RowEncoder encoder = form.encoder();
        if (layout.shape().strategy() != Strategy.MAINTAINED || encoder == null || shape.isRetired()) {
            return QueryLayout.Ending.UNDECIDED;
        }
        int start = out.length();
        boolean isLong = mostVisits == QueryLayout.MOST_VISITS;
        KeptAnswers.Draft draft = isLong || kept.isRepeated(call) ? kept.draft(groups) : null;
        QueryLayout.Result result =
                layout.evaluate(call, draft == null ? groups : draft, clock::now, mostVisits, encoder, out);
        if (draft != null
                && result.ending() == QueryLayout.Ending.ANSWERED
                && (isLong || out.length() - start <= MOST_QUICK_BYTES)) {
            keep(draft, form.keyOf(call), out, start, result.validity(), Origin.VIEWS);
        }
        return result.ending();
    }

    private static void keep(
            KeptAnswers.Draft draft, Key call, Buffer json, int start, TimeBounds validity, Origin origin) {
        int end = json.extend(TRAILER_BYTES);
        ByteBuffer.wrap(json.array(), end, TRAILER_BYTES)
                .putLong(validity.earliest())
                .putLong(validity.latest())
                .put((byte) (origin == Origin.SOURCE ? 1 : 0));
        draft.keep(call, json, start);
        json.truncate(end);
    }

    private static Dependencies.Listener listener(KeptAnswers.Draft draft) {
        return new Dependencies.Listener() {
            @Override
            public void group(View view, Key key) {
                draft.dependOn(view, key.bytes(), 0, key.bytes().length);
            }

            @Override
            public void everyGroup(View view) {
                draft.dependOn(view);
            }
        };
    }
}
