package dev.readshape.writes.counter;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.WriteRefusal;
import dev.readshape.plan.source.WriteTransaction;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Decides when one counter's keys are flushed, and sets apart those that the database rejects. */
final class Flusher {
    private static final System.Logger LOG = System.getLogger(Flusher.class.getName());
    private static final int KEYS_PER_TRANSACTION = 1000;
    private static final int CROWDED_KEYS = CounterState.MOST_KEYS / 4;
    private static final int RETRIED_KEYS_AT_ONCE = 100;
    private static final int NAMED_KEYS = 10;
    /** Leaves the application room between transactions, however quickly keys fill their batches. */
    private static final Duration REST = Duration.ofMillis(10);

    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);
    private static final Duration IDLE_PERIOD = Duration.ofSeconds(2);
    /** Outlasts the transaction of a server that has vanished. */
    private static final Duration RECOVERY_PATIENCE = Duration.ofSeconds(15);

    private static final Duration STOP_PATIENCE = Duration.ofSeconds(2);
    /** Long, since the journal keeps the increments meanwhile. */
    private static final Duration LONGEST_WAIT_FOR_QUIET = Duration.ofSeconds(5);
    /** For the flushes that a start or a stop waits for. */
    private static final Duration SHORT_WAIT_FOR_QUIET = Duration.ofMillis(500);

    final FlushRetention retention;

    private final Engine engine;
    private final FlushTable table;
    private final FlushTransaction transaction;
    private final Worker worker;

    /** The keys that have filled their batch. */
    private final Set<Key> fullKeys = ConcurrentHashMap.newKeySet();
    /** The database's message for each, the one that was tried longest ago first. */
    private final Map<Key, String> rejected = Collections.synchronizedMap(new LinkedHashMap<>());

    private final LongAdder flushes = new LongAdder();
    private final LongAdder rowWrites = new LongAdder();
    private final LongAdder lockedSkips = new LongAdder();
    private final LongAdder droppedKeys = new LongAdder();

    private volatile @Nullable ReadshapeException failure;
    private volatile ModelSpec.CounterSpec spec;
    private volatile boolean idle;
    private volatile boolean closing;
    private volatile boolean recovered;
    private long nextFlushNanos;
    private long nextCheckNanos = System.nanoTime();

    Flusher(Engine engine, ModelSpec.CounterSpec spec, DocumentShape documents, CounterJournal journal) {
        this.engine = engine;
        this.spec = spec;
        table = new FlushTable(engine.source(), engine.options().instance());
        transaction = new FlushTransaction(table, documents, journal);
        retention = new FlushRetention(
                journal, spec.name().value(), engine.source().writes().canLoseCommits());

        worker = new Worker("flush-" + spec.name(), IDLE_PERIOD, this::step);
    }

    /** Settles the journal with the source. Reads wait for the stream after a start, so they include every flush so far. */
    void recover() {
        settleJournal();
        recovered = true;
    }

    boolean isRecovered() {
        return recovered;
    }

    /** A server that starts without its source cannot tell which increments that has. */
    void requireRecovered() {
        if (!recovered) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "%s cannot count until the source has been reached once".formatted(spec.name()),
                    "nothing was changed; try again");
        }
    }

    void start() {
        nextFlushNanos = Waits.deadline(spec.flush());
        worker.start();
    }

    void change(ModelSpec.CounterSpec changed) {
        spec = changed;
    }

    /** Call after each round of increments. Keys that have filled their batch are flushed soon. */
    void flushSoon(List<Key> keys) {
        if (fullKeys.addAll(keys) || idle) {
            worker.wake();
        }
    }

    synchronized void flushAll() {
        requireRecovered();
        List<Key> keys = transaction.look(CounterState::unflushedKeys);
        rejected.keySet().retainAll(new HashSet<>(keys));
        List<Key> retried = List.copyOf(rejected.keySet());
        flush(keys);
        // Carries on only while retries succeed, so that keys which stay rejected cost little.
        for (int from = 0; from < retried.size(); from += RETRIED_KEYS_AT_ONCE) {
            List<Key> some = retried.subList(from, Math.min(retried.size(), from + RETRIED_KEYS_AT_ONCE));
            attempt(some);
            if (some.stream().allMatch(rejected::containsKey)) {
                break;
            }
        }
    }

    /** Throws unless the table has every increment and memory shows them, so that no read has anything left to add. */
    void drain() {
        flushAll();
        if (!transaction.look(CounterState::isFlushed)) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "the new model moves or drops %s, whose increments cannot all be flushed: %s"
                            .formatted(
                                    spec.name(),
                                    fault().map(Inspection.Fault::reason).orElse("rows are locked")),
                    "correct that, or take the increments back, and reload again");
        }
        if (!Waits.result(
                engine.awaitStream().completeOnTimeout(false, STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS))) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "the change stream is too far behind to change " + spec.name(),
                    "reload again once it has caught up");
        }
        retention.noteServed(transaction.look(CounterState::lastSequence));
    }

    /** Flushes one last time, waiting briefly for locked rows. */
    void close() {
        WriteTransaction.awaitQuiet(engine.source(), SHORT_WAIT_FOR_QUIET);
        closing = true;
        worker.close();
        try {
            requireRecovered();
            reclaimLostFlushes();
            flushAll();
            for (long deadline = Waits.deadline(STOP_PATIENCE);
                    transaction.look(CounterState::owedKeyCount) > rejected.size() && !Waits.hasPassed(deadline); ) {
                Waits.sleep(LONGEST_PAUSE);
                flushAll();
            }
            if (transaction.look(CounterState::isFlushed)) {
                transaction.finish();
            }
        } catch (ReadshapeException | WriteRefusal e) {
            LOG.log(Level.WARNING, "the last flush of %s failed: %s".formatted(spec.name(), e.getMessage()));
        }
        if (!transaction.look(CounterState::isFlushed)) {
            LOG.log(
                    Level.WARNING,
                    "increments of %s stay in the data folder until the next start".formatted(spec.name()));
        }
    }

    Map<String, Long> figures() {
        Map<String, Long> figures = new LinkedHashMap<>();
        figures.put("unflushedKeys", (long) transaction.look(CounterState::owedKeyCount));
        figures.put("rejectedKeys", (long) rejected.size());
        figures.put("flushes", flushes.sum());
        figures.put("rowWrites", rowWrites.sum());
        figures.put("lockedSkips", lockedSkips.sum());
        figures.put("droppedKeys", droppedKeys.sum());
        return figures;
    }

    /** Why increments are not reaching the table, if some are not. */
    Optional<Inspection.Fault> fault() {
        ReadshapeException last = failure;
        if (last != null) {
            return Optional.of(new Inspection.Fault("the last flush failed: " + last.getMessage(), last.hint()));
        }
        synchronized (rejected) {
            if (rejected.isEmpty()) {
                return Optional.empty();
            }
            String named = rejected.entrySet().stream()
                    .limit(NAMED_KEYS)
                    .map(key -> key.getKey() + ": " + key.getValue())
                    .collect(joining("; "));
            return Optional.of(new Inspection.Fault(
                    "the source rejects the increments of %d key(s): %s".formatted(rejected.size(), named),
                    "they are kept and tried again; correct the row or the constraint, or take the increments back"));
        }
    }

    private boolean step() {
        if (!recovered) {
            return recoverOnceFollowing();
        }
        boolean wasIdle = idle;
        // Set before looking, so that no increment goes unnoticed.
        idle = true;
        if (failure == null && rejected.isEmpty() && transaction.look(CounterState::isFlushed)) {
            return Waits.hasPassed(nextCheckNanos) && checkForLostFlushes();
        }
        idle = false;
        // A reload may have shortened the period.
        if (wasIdle || nextFlushNanos - Waits.deadline(spec.flush()) > 0) {
            nextFlushNanos = Waits.deadline(spec.flush());
        }
        if (Waits.hasPassed(nextFlushNanos) || !fullKeys.isEmpty()) {
            WriteTransaction.awaitQuiet(engine.source(), LONGEST_WAIT_FOR_QUIET, () -> closing || isCrowded());
        } else if (!isCrowded()) {
            LockSupport.parkNanos(
                    Math.min(spec.flush().dividedBy(4).plusMillis(1).toNanos(), LONGEST_PAUSE.toNanos()));
            return true;
        }
        if (Waits.hasPassed(nextFlushNanos) || isCrowded()) {
            long next = Waits.deadline(spec.flush());
            fullKeys.clear();
            flushAll();
            nextFlushNanos = next;
        } else {
            List<Key> keys = new ArrayList<>(fullKeys);
            keys.forEach(fullKeys::remove);
            // A busy key is marked again while its last batch is still being written.
            flush(transaction.look(counterState -> keys.stream()
                    .filter(key -> counterState.increments(key) >= spec.batch())
                    .toList()));
        }
        Waits.sleep(REST);
        return true;
    }

    private void settleJournal() {
        table.require();
        WriteTransaction.awaitQuiet(engine.source(), SHORT_WAIT_FOR_QUIET);
        for (long deadline = Waits.deadline(RECOVERY_PATIENCE); ; ) {
            try {
                retention.noteServed(transaction.run(List.of(), true).mark().sequence());
                return;
            } catch (WriteRefusal refusal) {
                if (refusal.reason() != WriteRefusal.Reason.LOCKED || Waits.hasPassed(deadline)) {
                    throw unavailable(refusal);
                }
            }
        }
    }

    private boolean recoverOnceFollowing() {
        if (engine.ageMillis().isEmpty()) {
            settleJournal();
            Waits.result(engine.awaitStream());
            recovered = true;
        }
        return recovered;
    }

    /** With no flush to find it out, a promotion would go unnoticed. */
    private boolean checkForLostFlushes() {
        nextCheckNanos = Waits.deadline(IDLE_PERIOD.dividedBy(2));
        try {
            return reclaimLostFlushes();
        } catch (ReadshapeException | WriteRefusal e) {
            return false; // Nothing is known to be owed, and the engine reports a source that is down.
        }
    }

    /** Returns whether there may be something to flush again. */
    private synchronized boolean reclaimLostFlushes() {
        if (!retention.isKeeping()) {
            return false;
        }
        if (transaction.isAsSettled()) {
            retention.noteConfirmed(transaction.look(CounterState::settled).sequence());
            return false;
        }
        note(transaction.run(List.of(), false));
        return true;
    }

    private boolean isCrowded() {
        return transaction.look(CounterState::owedKeyCount) - rejected.size() >= CROWDED_KEYS;
    }

    private synchronized void flush(List<Key> wanted) {
        List<Key> keys =
                wanted.stream().filter(key -> !rejected.containsKey(key)).toList();
        for (int from = 0; from < keys.size(); from += KEYS_PER_TRANSACTION) {
            if (from > 0) {
                Waits.sleep(REST);
            }
            attempt(keys.subList(from, Math.min(keys.size(), from + KEYS_PER_TRANSACTION)));
        }
        failure = null;
    }

    /** Halves a refused transaction until the keys at fault stand alone. */
    private void attempt(List<Key> keys) {
        try {
            note(transaction.run(keys, false));
            keys.forEach(rejected::remove);
        } catch (WriteRefusal refusal) {
            if (refusal.reason() == WriteRefusal.Reason.LOCKED) {
                throw fail(unavailable(refusal));
            }
            reject(keys, refusal.getMessage());
        } catch (ReadshapeException e) {
            if (e.code() != ErrorCode.QUERY_FAILED) {
                throw fail(e);
            }
            reject(keys, e.getMessage());
        }
    }

    private void reject(List<Key> keys, String reason) {
        if (keys.size() == 1) {
            rejected.remove(keys.get(0));
            rejected.put(keys.get(0), reason);
        } else {
            attempt(keys.subList(0, keys.size() / 2));
            attempt(keys.subList(keys.size() / 2, keys.size()));
        }
    }

    private void note(FlushTransaction.Outcome outcome) {
        flushes.increment();
        rowWrites.add(outcome.written());
        lockedSkips.add(outcome.skipped().locked().size());
        droppedKeys.add(outcome.skipped().missing().size());
        long sequence = outcome.mark().sequence();
        retention.noteConfirmed(sequence);
        var unused = engine.awaitStream().thenRun(() -> retention.noteServed(sequence));
    }

    private ReadshapeException fail(ReadshapeException reason) {
        failure = reason;
        return reason;
    }

    private ReadshapeException unavailable(WriteRefusal refusal) {
        return new ReadshapeException(
                ErrorCode.SOURCE_UNAVAILABLE,
                "%s cannot be flushed: %s".formatted(spec.name(), refusal.getMessage()),
                "end the transaction that is in the way",
                refusal);
    }
}
