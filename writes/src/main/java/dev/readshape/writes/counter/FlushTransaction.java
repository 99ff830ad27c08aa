package dev.readshape.writes.counter;

import dev.readshape.engine.DocumentShape;
import dev.readshape.model.Shape;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.source.WriteTransaction;
import dev.readshape.plan.value.Key;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Moves some keys' increments to the table, exactly once. One runs at a time for each counter.
 *
 * <p>The transaction locks the folder's row in the {@link FlushTable}, updates the rows that are free, seals exactly
 * those amounts in the journal under a new {@link FlushMark}, and commits with that mark in the row. Wherever it is cut short,
 * the next one finds in the row either the sealed mark, or the one before.
 */
final class FlushTransaction {
    private static final System.Logger LOG = System.getLogger(FlushTransaction.class.getName());
    /** Far below PostgreSQL's {@code deadlock_timeout}, so that it is never the application that gives way. */
    private static final Duration LOCK_WAIT = Duration.ofMillis(100);

    private static final SecureRandom NONCES = new SecureRandom();

    /**
     * What one transaction did.
     *
     * @param mark the folder's last flush after it
     * @param written how many rows it changed
     */
    record Outcome(FlushMark mark, int written, WriteDialect.Skipped skipped) {}

    private final Source source;
    private final FlushTable table;
    private final DocumentShape documents;
    private final CounterJournal journal;
    private final String counter;
    private final String folderId;

    FlushTransaction(FlushTable table, DocumentShape documents, CounterJournal journal) {
        this.source = table.source();
        this.table = table;
        this.documents = documents;
        this.journal = journal;
        counter = documents.name();
        if (journal.look(UnflushedIncrements::folderId).isEmpty()) {
            journal.recordAndSync(new JournalRecord.Identify(UUID.randomUUID().toString()));
        }
        folderId = journal.look(UnflushedIncrements::folderId);
    }

    /** {@code recovering} says that the journal comes from the disk, and could be a copy of any age. */
    Outcome run(List<Key> keys, boolean recovering) {
        Outcome outcome = WriteTransaction.run(source, LOCK_WAIT, connection -> {
                    FlushMark recorded = table.lock(connection, counter, folderId);
                    settle(recorded, recovering);
                    return write(connection, keys, recorded);
                })
                .result();
        settle(outcome.mark(), false);
        return outcome;
    }

    /** Whether the source's record is still the one that was last seen. It writes nothing. */
    boolean isAsSettled() {
        return source.withConnection(connection -> table.find(connection, counter, folderId))
                .equals(look(CounterState::settled));
    }

    /** Tells the source that this folder owes it nothing. */
    void finish() {
        WriteTransaction.run(source, LOCK_WAIT, connection -> table.finish(connection, counter, folderId));
    }

    <T> T look(Function<CounterState, T> query) {
        return journal.look(state -> query.apply(state.counterState(counter)));
    }

    private void settle(FlushMark recorded, boolean recovering) {
        FlushMark settled = look(CounterState::settled);
        Optional<FlushMark> doubtful = look(CounterState::doubtful).map(Flush::mark);
        if (doubtful.isEmpty() && recorded.equals(settled)) {
            return;
        }
        boolean known = recorded.equals(settled) || doubtful.equals(Optional.of(recorded));
        boolean isMissing = recorded.equals(FlushMark.NONE);
        if (!known && !isMissing && recorded.sequence() < settled.sequence()) {
            goBackTo(recorded);
            return;
        }
        boolean discard = !known && (recovering || !isMissing);
        if (discard && !look(CounterState::isFlushed)) {
            LOG.log(
                    Level.WARNING,
                    "the data folder does not match the source's record of flushes, as with an old copy of it;"
                            + " the increments that it holds for %d key(s) of %s may have been counted, and are dropped"
                                    .formatted(look(CounterState::unflushedKeys).size(), counter));
        }
        journal.recordAndSync(new JournalRecord.Settle(counter, recorded, discard));
    }

    /** An older record means a promoted standby or a restored database, which has none of what came after it. */
    private void goBackTo(FlushMark recorded) {
        boolean isKnown = look(counterState -> counterState.hasPassedThrough(recorded));
        if (!isKnown) {
            journal.recordAndSync(new JournalRecord.Retire(counter, Long.MAX_VALUE));
        }
        journal.recordAndSync(new JournalRecord.Reclaim(counter, recorded));
        LOG.log(
                Level.WARNING,
                "the source has lost flushes of %s, as after a promotion; %s"
                        .formatted(
                                counter,
                                isKnown
                                        ? "those that the journal still has are flushed again"
                                        : "it may have some of their increments, so none is flushed again"));
    }

    private Outcome write(Connection connection, List<Key> keys, FlushMark recorded) throws SQLException {
        Map<Key, Long> amounts = look(counterState -> keys.stream()
                .filter(key -> counterState.owed(key) != 0)
                .collect(Collectors.toMap(key -> key, counterState::owed, Long::sum, HashMap::new)));
        WriteDialect.Skipped skipped = new WriteDialect.Skipped(Set.of(), Set.of());
        if (!amounts.isEmpty()) {
            Shape shape = documents.shape();
            skipped = source.writes().add(connection, shape.table(), shape.key(), CounterShape.column(shape), amounts);
            skipped.locked().forEach(amounts::remove);
        }
        // A new row needs a mark even so, or it could be taken for one that has been lost.
        if (amounts.isEmpty() && !recorded.equals(FlushMark.NONE)) {
            return new Outcome(recorded, 0, skipped);
        }
        long sequence = Math.max(look(CounterState::lastSequence), table.lastSequence(connection, counter)) + 1;
        FlushMark mark = new FlushMark(sequence, NONCES.nextLong());
        table.record(connection, counter, folderId, mark);
        journal.recordAndSync(new JournalRecord.Seal(counter, new Flush(mark, amounts)));
        return new Outcome(mark, amounts.size() - skipped.missing().size(), skipped);
    }
}
