package dev.readshape.engine.counter;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.Documents;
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

/** One counter's share of a {@link Teller}'s round. */
final class Sheet {
    private static final ThreadLocal<Buffer> DOCUMENT = ThreadLocal.withInitial(Buffer::new);
    /** Later calls wait behind a query, so it gets less time than a document's would. */
    private static final Duration SOURCE_PATIENCE = Duration.ofSeconds(5);

    private final Counter counter;
    private final List<Errand<?>> errands = new ArrayList<>();
    private final long round;
    private final List<Line> lines = new ArrayList<>();
    private final Map<UUID, Receipts.Receipt> receipts = new LinkedHashMap<>();
    private final List<Key> ripe = new ArrayList<>();
    private long largest;
    private long nowMillis;
    private @Nullable Tally tally;
    private volatile @Nullable ReadshapeException failure;

    Sheet(Counter counter) {
        this.counter = counter;
        round = counter.lines.startRound(counter.documents().version());
    }

    void enter(Errand<?> errand) {
        errands.add(errand);
    }

    Line line(Key key, boolean wanted) {
        Line line = counter.lines.get(counter.spellings.of(key));
        if (line.join(round)) {
            lines.add(line);
        }
        line.wanted |= wanted;
        return line;
    }

    /** Decides every errand and journals the outcome. The future completes, always normally, once they may be answered. */
    CompletableFuture<?> process(BookKeeper books, long now) {
        try {
            nowMillis = now;
            counter.spellings.learn(
                    counter.keyColumns(),
                    () -> errands.stream().flatMap(Errand::keys),
                    () -> books.look(state -> state.tally(counter.name()).keys()),
                    counter::requireSource);
            errands.forEach(errand -> errand.mention(this));
            readColumn();
            Entry.Add entry = books.look(state -> decide(state.tally(counter.name())));
            CompletableFuture<?> synced = entry.isEmpty() ? books.synced() : books.record(entry);
            boolean refused = synced.isCompletedExceptionally();
            if (!refused) {
                counter.noteIncrements(entry.increments());
                counter.flusher().hurry(ripe);
            }
            return counter.spec().durable() || refused
                    ? synced.handle((done, cause) -> {
                        if (cause != null) {
                            failure = BookKeeper.translate(cause);
                        }
                        return cause == null;
                    })
                    : CompletableFuture.completedFuture(true);
        } catch (RuntimeException | OutOfMemoryError e) {
            failure = ReadshapeException.of(e);
            return CompletableFuture.completedFuture(false);
        } finally {
            counter.lines.endRound();
        }
    }

    /** Why none of the errands may be told that it succeeded. */
    @Nullable
    ReadshapeException failure() {
        return failure;
    }

    /** Throws unless the line can take the increment. */
    void check(Line line, long by) {
        if (!line.exists()) {
            throw counter.noSuchRow(line.key.toString());
        }
        if (!line.hasRoomFor(by, largest)) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "adding %d to %s would overflow %s"
                            .formatted(by, line.key, counter.spec().column()),
                    "the column holds %d to %d".formatted(~largest, largest));
        }
        if (requireNonNull(tally).isFull() && !line.isOwed()) {
            throw overloaded("too many keys of %s are waiting to be flushed");
        }
    }

    /** Whether this very batch has been applied. Throws where it can be neither applied nor called a repeat. */
    boolean isRepeat(Receipts.Receipt receipt) {
        Receipts kept = requireNonNull(tally).receipts;
        Receipts.Receipt earlier = receipts.getOrDefault(receipt.id(), kept.find(receipt.id(), nowMillis));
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

    void remember(Receipts.Receipt receipt) {
        receipts.put(receipt.id(), receipt);
    }

    /** Memory may not have heard of a row that was just inserted, so only the source can refuse an increment's key. */
    private void readColumn() {
        Documents documents = counter.documents();
        largest = switch (CounterShape.column(documents.shape()).type().kind()) {
            case SMALLINT -> Short.MAX_VALUE;
            case INTEGER -> Integer.MAX_VALUE;
            default -> Long.MAX_VALUE;
        };
        List<Line> unknown = new ArrayList<>();
        Buffer json = DOCUMENT.get();
        for (Line line : lines) {
            if (line.isRead() || counter.spellings.isRefused(line.key)) {
                continue;
            }
            Layout.Outcome outcome = documents.read(line.key, null, json.clear());
            if (outcome == Layout.Outcome.FOUND) {
                line.found(json.array(), json.length(), true);
            } else if (outcome == Layout.Outcome.NOT_HELD || line.wanted) {
                unknown.add(line);
            }
        }
        if (!unknown.isEmpty()) {
            fetch(unknown);
        }
    }

    private void fetch(List<Line> unknown) {
        try {
            counter.requireSource();
            Map<Key, byte[]> found = Waits.result(counter.documents()
                    .fetchExisting(unknown.stream().map(line -> line.key).toList())
                    .orTimeout(SOURCE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .exceptionally(cause -> {
                        throw cause instanceof TimeoutException
                                ? overloaded("the source is slow to give the rows of %s")
                                : ReadshapeException.of(cause);
                    }));
            for (Line line : unknown) {
                byte[] json = found.get(line.key);
                if (json != null) {
                    line.found(json, json.length, false);
                }
            }
        } catch (ReadshapeException e) {
            unknown.forEach(line -> line.fail(e));
        }
    }

    private Entry.Add decide(Tally current) {
        tally = current;
        lines.forEach(line -> line.includeUnflushed(current));
        for (Errand<?> errand : errands) {
            errand.decide(this);
        }
        List<Tally.Sum> sums = new ArrayList<>(lines.size());
        int batch = counter.spec().batch();
        for (Line line : lines) {
            if (line.increments() > 0) {
                sums.add(new Tally.Sum(line.key, line.added(), line.increments()));
                if (batch < Integer.MAX_VALUE && current.increments(line.key) + line.increments() >= batch) {
                    ripe.add(line.key);
                }
            }
        }
        return new Entry.Add(counter.name(), sums, List.copyOf(receipts.values()));
    }

    private ReadshapeException overloaded(String message) {
        return new ReadshapeException(
                ErrorCode.OVERLOADED, message.formatted(counter.name()), "nothing was changed; try again shortly");
    }
}
