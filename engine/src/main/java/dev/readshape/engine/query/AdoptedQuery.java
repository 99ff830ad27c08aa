package dev.readshape.engine.query;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.follow.AdoptedSet;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.model.NamedQuery;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.Optional;
import java.util.function.Consumer;

/** A query that is no part of the model. Its readers ask the source themselves for what memory cannot answer. Any thread. */
public final class AdoptedQuery {
    private final QueryParts parts;
    private final NamedQuery query;
    private final AdoptedSet set;
    private final AdoptedSet.Member member;

    public AdoptedQuery(QueryParts parts, NamedQuery query, AdoptedSet set, AdoptedSet.Member member) {
        this.parts = parts;
        this.query = query;
        this.set = set;
        this.member = member;
    }

    public NamedQuery query() {
        return query;
    }

    /** Appends a call's rows, and returns true, if memory can give them at once. */
    public boolean read(Key call, AnswerForm form, Buffer out) {
        HeldShape shape = member.shape();
        try {
            return shape != null
                    && new MemoryAnswers(shape, parts.clock, form).read(call, MemoryAnswers.MOST_INLINE_VISITS, out)
                            == QueryLayout.Ending.ANSWERED;
        } catch (TooLargeException e) {
            return false;
        }
    }

    /**
     * Call it before the source is sent a call. It fetches what memory lacks, and gives the way to keep the source's rows, which
     * may be used once a sync that began after them has ended.
     */
    public Optional<Consumer<byte[]>> beforeAskingSource(Key call, AnswerForm form) {
        HeldShape shape = member.shape();
        if (shape == null) {
            return Optional.empty();
        }
        if (query.compiled().description().clock() == Description.ClockUse.TIME) {
            parts.fills.request(shape, call);
        }
        try {
            return new MemoryAnswers(shape, parts.clock, form)
                    .beforeAskingSource(call, lacking -> parts.fills.request(shape, lacking))
                    .map(pending -> pending::keep);
        } catch (TooLargeException e) {
            return Optional.empty();
        }
    }

    /** Its views are freed at the supervisor's next check. Only the thread that adopts may call it. */
    public void drop() {
        set.remove(member);
    }
}
