package dev.readshape.writes.counter;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.Layout;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One counter's share of a {@link CounterWorker}'s round. */
final class CounterBatch {
    private static final ThreadLocal<Buffer> DOCUMENT = ThreadLocal.withInitial(Buffer::new);
    /** Later calls wait behind a query, so it gets less time than a document's would. */
    private static final Duration SOURCE_PATIENCE = Duration.ofSeconds(5);

    private final DurableCounter counter;
    private final List<CounterRequest<?>> requests = new ArrayList<>();
    private final long round;
    private final List<KeyCount> keyCounts = new ArrayList<>();
    private final Map<UUID, IdempotencyKeys.Receipt> receipts = new LinkedHashMap<>();
    private final List<Key> fullKeys = new ArrayList<>();
    private long largest;
    private long nowMillis;
    private @Nullable CounterState counterState;
    private volatile @Nullable ReadshapeException failure;

    CounterBatch(DurableCounter counter) {
        this.counter = counter;
        round = counter.keyCounts.startRound(counter.documents().version());
    }

    void enter(CounterRequest<?> request) {
        requests.add(request);
    }

    KeyCount keyCount(Key key, boolean wanted) {
        KeyCount keyCount = counter.keyCounts.get(counter.spellings.of(key));
        if (keyCount.join(round)) {
            keyCounts.add(keyCount);
        }
        keyCount.wanted |= wanted;
        return keyCount;
    }

    /** Decides every request and journals the outcome. The future completes, always normally, once they may be answered. */
    CompletableFuture<?> process(CounterJournal journal, long now) {
        try {
            nowMillis = now;
            counter.flusher().requireRecovered();
            counter.spellings.learn(
                    counter.keyColumns(),
                    () -> requests.stream().flatMap(CounterRequest::keys),
                    () -> journal.look(
                            state -> state.counterState(counter.name()).keys()),
                    counter::requireSource);
            requests.forEach(request -> request.mention(this));
            readColumn();
            JournalRecord.Add entry = journal.look(state -> decide(state.counterState(counter.name())));
            CompletableFuture<?> synced = entry.isEmpty() ? journal.synced() : journal.record(entry);
            boolean refused = synced.isCompletedExceptionally();
            if (!refused) {
                counter.noteIncrements(entry.increments());
                counter.flusher().flushSoon(fullKeys);
            }
            return counter.spec().durable() || refused
                    ? synced.handle((done, cause) -> {
                        if (cause != null) {
                            failure = CounterJournal.translate(cause);
                        }
                        return cause == null;
                    })
                    : CompletableFuture.completedFuture(true);
        } catch (RuntimeException | OutOfMemoryError e) {
            failure = ReadshapeException.of(e);
            return CompletableFuture.completedFuture(false);
        } finally {
            counter.keyCounts.endRound();
        }
    }

    /** Why none of the requests may be told that it succeeded. */
    @Nullable
    ReadshapeException failure() {
        return failure;
    }

    /** Throws unless the count can take the increment. */
    void check(KeyCount keyCount, long by) {
        if (!keyCount.exists()) {
            throw counter.noSuchRow(keyCount.key.toString());
        }
        if (!keyCount.hasRoomFor(by, largest)) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "adding %d to %s would overflow %s"
                            .formatted(by, keyCount.key, counter.spec().column()),
                    "the column holds %d to %d".formatted(~largest, largest));
        }
        if (requireNonNull(counterState).isFull() && !keyCount.isOwed()) {
            throw overloaded("too many keys of %s are waiting to be flushed");
        }
    }

    /** Whether this very batch has been applied. Throws where it can be neither applied nor called a repeat. */
    boolean isRepeat(IdempotencyKeys.Receipt receipt) {
        IdempotencyKeys kept = requireNonNull(counterState).receipts;
        IdempotencyKeys.Receipt earlier = receipts.getOrDefault(receipt.id(), kept.find(receipt.id(), nowMillis));
        if (earlier != null && !earlier.equals(receipt)) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "this idempotency key has been used for a different batch",
                    "give each batch a key of its own");
        }
        if (earlier == null && !kept.hasRoom(nowMillis)) {
            throw overloaded("too many idempotency keys of %s are being remembered");
        }
        return earlier != null;
    }

    void remember(IdempotencyKeys.Receipt receipt) {
        receipts.put(receipt.id(), receipt);
    }

    /** Memory may not have heard of a row that was just inserted, so only the source can refuse an increment's key. */
    private void readColumn() {
        DocumentShape documents = counter.documents();
        largest = switch (CounterShape.column(documents.shape()).type().kind()) {
            case SMALLINT -> Short.MAX_VALUE;
            case INTEGER -> Integer.MAX_VALUE;
            default -> Long.MAX_VALUE;
        };
        List<KeyCount> unknown = new ArrayList<>();
        Buffer json = DOCUMENT.get();
        for (KeyCount keyCount : keyCounts) {
            if (keyCount.isRead() || counter.spellings.isRefused(keyCount.key)) {
                continue;
            }
            Layout.Outcome outcome = documents.read(keyCount.key, null, json.clear());
            if (outcome == Layout.Outcome.FOUND) {
                keyCount.found(json.array(), json.length(), true);
            } else if (outcome == Layout.Outcome.NOT_HELD || keyCount.wanted) {
                unknown.add(keyCount);
            }
        }
        if (!unknown.isEmpty()) {
            fetch(unknown);
        }
    }

    private void fetch(List<KeyCount> unknown) {
        try {
            counter.requireSource();
            Map<Key, byte[]> found = Waits.result(counter.documents()
                    .fetchExisting(
                            unknown.stream().map(keyCount -> keyCount.key).toList())
                    .orTimeout(SOURCE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .exceptionally(cause -> {
                        throw cause instanceof TimeoutException
                                ? overloaded("the source is slow to give the rows of %s")
                                : ReadshapeException.of(cause);
                    }));
            for (KeyCount keyCount : unknown) {
                byte[] json = found.get(keyCount.key);
                if (json != null) {
                    keyCount.found(json, json.length, false);
                }
            }
        } catch (ReadshapeException e) {
            unknown.forEach(keyCount -> keyCount.fail(e));
        }
    }

    private JournalRecord.Add decide(CounterState current) {
        counterState = current;
        long served = counter.flusher().retention.servedAtRound();
        keyCounts.forEach(keyCount -> keyCount.includeUnflushed(current, served));
        for (CounterRequest<?> request : requests) {
            request.decide(this);
        }
        List<CounterState.Sum> sums = new ArrayList<>(keyCounts.size());
        int batch = counter.spec().batch();
        for (KeyCount keyCount : keyCounts) {
            if (keyCount.increments() > 0) {
                sums.add(new CounterState.Sum(keyCount.key, keyCount.added(), keyCount.increments()));
                if (batch < Integer.MAX_VALUE && current.increments(keyCount.key) + keyCount.increments() >= batch) {
                    fullKeys.add(keyCount.key);
                }
            }
        }
        return new JournalRecord.Add(counter.name(), sums, List.copyOf(receipts.values()));
    }

    private ReadshapeException overloaded(String message) {
        return new ReadshapeException(
                ErrorCode.OVERLOADED, message.formatted(counter.name()), "nothing was changed; try again shortly");
    }
}
