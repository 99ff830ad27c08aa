package dev.readshape.server.api;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.server.JsonBodies;
import dev.readshape.server.Scratch;
import dev.readshape.server.Traffic;
import dev.readshape.server.http.BodyChunks;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import dev.readshape.server.tenant.Grant;
import dev.readshape.server.tenant.Tenant;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One reader's stream of the versions of a document, or of a query's answer. Nothing is queued: a change only wakes it,
 * and it reads when the client is ready for more, so a slow client skips to the latest. What it reads is sent in the same
 * task, so thousands of readers that wake together never hold a copy each.
 */
final class EventStream implements BodyChunks {
    /** What a stream shows. */
    @FunctionalInterface
    interface Subject {
        /** Its JSON now; empty where it does not exist. */
        CompletableFuture<Optional<byte[]>> read(Grant grant);
    }

    private static final String MEDIA_TYPE = "text/event-stream";
    private static final byte[] HEADERS = new Buffer()
            .put(Exchange.headerLine("Content-Type", MEDIA_TYPE))
            .put(Exchange.headerLine("Cache-Control", "no-store"))
            .put(Exchange.headerLine("X-Accel-Buffering", "no"))
            .toArray();
    private static final long SEED = new SecureRandom().nextLong();
    private static final long STALE_SEED = ~SEED;
    private static final byte[] HEARTBEAT = ":\n\n".getBytes(US_ASCII);
    private static final byte[] DELETED = event("deleted", "null");

    /** Trying again would not mend these. */
    private static final Set<ErrorCode> FINAL = Set.of(ErrorCode.CONFLICT, ErrorCode.UNAUTHORIZED, ErrorCode.FORBIDDEN);

    private static final Optional<byte[]> ASK_AGAIN = Optional.of(new byte[0]);

    private final Engine engine;
    private final Supplier<Grant> grants;
    private final Subject subject;
    private final Exchange exchange;
    private final Watchers.Watch watch;

    /** Whether the next turn must read. After a failure or a stale answer, it must too. */
    private final AtomicBoolean changed = new AtomicBoolean(true);

    /** Completes on a change, or when it is time for a heartbeat. */
    private volatile CompletableFuture<Boolean> signal = CompletableFuture.completedFuture(true);

    /** The hash of the version that the client has. */
    private OptionalLong shown = OptionalLong.empty();

    /** Whether the signal has been waited for since the last read. */
    private boolean due;

    /** A read that has gone to the source. */
    private @Nullable CompletableFuture<Optional<byte[]>> fetching;

    private boolean ending;

    private long sentNanos = System.nanoTime();

    private EventStream(
            Engine engine,
            Exchange exchange,
            Function<Runnable, Watchers.Watch> changes,
            Supplier<Grant> grants,
            Subject subject) {
        this.grants = grants;
        this.engine = engine;
        this.exchange = exchange;
        this.subject = subject;
        this.watch = changes.apply(this::wake);
    }

    static boolean isAskedFor(Request request) {
        return request.headers().lists("Accept", MEDIA_TYPE);
    }

    /** Answers with a stream, which reads the subject again whenever {@code changes} runs its argument, each time under a new grant. */
    static void open(
            Engine engine,
            Exchange exchange,
            Function<Runnable, Watchers.Watch> changes,
            Supplier<Grant> grants,
            Subject subject) {
        Traffic traffic = exchange.traffic();
        if (!traffic.eventReaders().take(1)) {
            throw new ReadshapeException(
                    ErrorCode.OVERLOADED,
                    "the server has its most event streams, " + traffic.limits().eventReaders(),
                    "try again shortly, or poll with If-None-Match");
        }
        exchange.headers().put(HEADERS);
        exchange.stream(HttpResponseStatus.OK, new EventStream(engine, exchange, changes, grants, subject));
    }

    @Override
    public CompletableFuture<Optional<byte[]>> next() {
        if (ending) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        if (fetching != null) {
            return eventsOf(fetching);
        }
        due = !due;
        return due ? awaitSignal() : nextEvents();
    }

    @Override
    public void wrapUp() {
        ending = true;
        signal.complete(false);
    }

    @Override
    public void close() {
        wrapUp();
        watch.end().run();
        exchange.traffic().eventReaders().give(1);
    }

    private void wake() {
        changed.set(true);
        signal.complete(true);
    }

    private CompletableFuture<Optional<byte[]>> awaitSignal() {
        long waitNanos = Math.min(nanosUntilHeartbeat(), nanosUntilExpiry());
        return watch.started()
                .thenCompose(started -> signal.completeOnTimeout(false, waitNanos, TimeUnit.NANOSECONDS))
                .thenApply(woken -> ASK_AGAIN);
    }

    private long nanosUntilExpiry() {
        Tenant tenant = exchange.tenant();
        return tenant == null ? Long.MAX_VALUE : tenant.timeLeft().toNanos();
    }

    private long nanosUntilHeartbeat() {
        return sentNanos + exchange.traffic().limits().heartbeat().toNanos() - System.nanoTime();
    }

    /** Most wake-ups of a query find the same answer, and cost the client nothing. */
    private Optional<byte[]> orHeartbeat(byte[] events) {
        if (events.length == 0 && nanosUntilHeartbeat() > 0) {
            return ASK_AGAIN;
        }
        sentNanos = System.nanoTime();
        return Optional.of(events.length == 0 ? HEARTBEAT : events);
    }

    /** The signal is renewed before the read, so a change is either in what is read or wakes the next turn. */
    private CompletableFuture<Optional<byte[]>> nextEvents() {
        signal = new CompletableFuture<>();
        return changed.getAndSet(false) || engine.ageMillis().isPresent() || nanosUntilExpiry() <= 0
                ? eventsOf(read())
                : CompletableFuture.completedFuture(orHeartbeat(new byte[0]));
    }

    private CompletableFuture<Optional<byte[]>> eventsOf(CompletableFuture<Optional<byte[]>> read) {
        fetching = read.isDone() ? null : read;
        return fetching == null
                ? read.handle((found, failure) -> orHeartbeat(failure == null ? describe(found) : describe(failure)))
                : read.handle((found, failure) -> ASK_AGAIN);
    }

    private CompletableFuture<Optional<byte[]>> read() {
        try {
            Grant grant = grants.get();
            return subject.read(grant).thenApply(found -> {
                grant.confirm();
                return found;
            });
        } catch (ReadshapeException e) {
            ending |= FINAL.contains(e.code());
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Once answers are current again, the subject is sent even if it is the same, to say so. */
    private byte[] describe(Optional<byte[]> found) {
        OptionalLong ageMillis = engine.ageMillis();
        byte[] json = found.orElse(new byte[0]);
        OptionalLong version =
                OptionalLong.of(Key.hash(json, 0, json.length, ageMillis.isPresent() ? STALE_SEED : SEED));
        Buffer events = new Buffer();
        if (!version.equals(shown)) {
            shown = version;
            events.put(found.isPresent() ? event("message", json) : DELETED);
        }
        if (ageMillis.isPresent()) {
            changed.set(true);
            events.put(event("stale", JsonBodies.write(Map.of("ageMillis", ageMillis.getAsLong()))));
        }
        return events.toArray();
    }

    private byte[] describe(Throwable failure) {
        shown = OptionalLong.empty();
        changed.set(true);
        return event("failure", JsonBodies.write(exchange.describe(ReadshapeException.of(failure))));
    }

    private static byte[] event(String name, String json) {
        return event(name, json.getBytes(UTF_8));
    }

    /** A line break in JSON can only be white space. */
    private static byte[] event(String name, byte[] json) {
        Buffer event = Scratch.buffer().put("event: " + name + "\ndata: ");
        int start = event.extend(json.length);
        byte[] data = event.array();
        for (int at = 0; at < json.length; at++) {
            data[start + at] = json[at] == '\n' || json[at] == '\r' ? (byte) ' ' : json[at];
        }
        return event.put("\n\n").toArray();
    }
}
