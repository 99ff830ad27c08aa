package dev.readshape.tests.scripted;

import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.Waits;
import dev.readshape.tests.scripted.State.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers as much of the log as the script allows. Like a replication slot, it starts at the confirmed position, and
 * gives only the ids of the transactions that the engine has applied before.
 */
final class ScriptedStream implements ChangeStream {
    private final History history;
    private final Gate marks;
    private final List<Watch> watches;
    private final int applied;
    private int delivered;
    private int allowed;
    private boolean closed;
    private LongConsumer progress = offset -> {};

    ScriptedStream(History history, Gate marks, List<Watch> watches, @Nullable Position after) {
        this.history = history;
        this.marks = marks;
        this.watches = watches;
        delivered = history.confirmed();
        applied = after == null ? delivered : (int) after.offset();
        if (applied < delivered) {
            throw new GapException("the log has been confirmed past what the data folder holds");
        }
    }

    /** Lets up to so many new entries through, and returns them. */
    synchronized List<History.Entry> allow(int most) {
        List<History.Entry> entries = new ArrayList<>();
        allowed = Math.max(allowed, applied);
        while (!closed && entries.size() < most && allowed < history.flushed()) {
            entries.add(history.entry(++allowed));
        }
        notifyAll();
        return entries;
    }

    synchronized boolean isClosed() {
        return closed;
    }

    @Override
    public void onProgress(LongConsumer listener) {
        progress = listener;
    }

    @Override
    public Optional<Snapshot> presentSnapshot(Patience patience) {
        return Optional.of(history.snapshot());
    }

    @Override
    public Transaction next() {
        History.Entry entry = nextEntry();
        for (; entry.isSkipped(); entry = nextEntry()) {
            if (delivered >= applied) {
                progress.accept(delivered);
            }
        }
        if (delivered <= applied) {
            return new Transaction(
                    entry.id(), List.of(), true, delivered == applied ? new Position(delivered, 0) : null, 0);
        }
        List<Change> changes = new ArrayList<>();
        String rewritten = entry.rewritten();
        entry.writes().stream()
                .filter(write -> !write.table().equals(rewritten))
                .forEach(write -> decode(write, changes));
        if (entry.rewritten() != null) {
            changes.add(new Change.Migration());
        }
        return new Transaction(
                entry.id(),
                changes,
                entry.last(),
                entry.last() ? new Position(delivered, 0) : null,
                changes.size() * Transaction.CHANGE_OVERHEAD_BYTES);
    }

    @Override
    public long mark() {
        marks.pass();
        return history.writeMark();
    }

    @Override
    public synchronized void confirm(Position position) {
        if (!closed && delivered >= applied) {
            history.confirm(position.offset());
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    private synchronized History.Entry nextEntry() {
        while (!closed && delivered >= allowed) {
            Waits.block(this::wait);
        }
        if (closed) {
            throw Gate.disconnected();
        }
        return history.entry(++delivered);
    }

    private void decode(Write write, List<Change> changes) {
        for (int table = 0; table < watches.size(); table++) {
            Watch watch = watches.get(table);
            if (watch.table().name().name().equals(write.table())) {
                changes.add(
                        write.truncates()
                                ? new Change.Unknown(table)
                                : new Change.Rows(table, cells(write.before(), watch), cells(write.after(), watch)));
            }
        }
    }

    private static @Nullable Row cells(@Nullable Map<String, Object> row, Watch watch) {
        return row == null
                ? null
                : Queries.row(watch.columns().stream()
                        .map(column -> row.get(column.name()))
                        .toList());
    }
}
