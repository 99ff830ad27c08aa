package dev.readshape.server.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.readshape.engine.Engine;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.engine.list.Answer;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.Scratch;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** What every read has in common: {@code fresh}, the headers that say where it came from, and its {@code ETag}. */
record Reads(Engine engine) {

    private static final byte[] FROM_MEMORY = Exchange.headerLine("Readshape-Served-From", "memory");
    private static final byte[] FROM_SOURCE = Exchange.headerLine("Readshape-Served-From", "source");
    private static final byte[] DIGITS = "0123456789abcdef".getBytes(US_ASCII);
    private static final byte[] ETAG = "ETag: ".getBytes(US_ASCII);

    /** What memory has, in an array of its own, or else what is fetched. */
    static CompletableFuture<Optional<byte[]>> copy(
            Exchange exchange, Function<Buffer, Outcome> read, Supplier<CompletableFuture<Optional<byte[]>>> fetch) {
        Buffer json = Scratch.buffer();
        return switch (read.apply(json)) {
            case FOUND -> CompletableFuture.completedFuture(Optional.of(json.toArray()));
            case ABSENT -> CompletableFuture.completedFuture(Optional.empty());
            case NOT_HELD -> paced(exchange, fetch.get());
        };
    }

    static CompletableFuture<Optional<byte[]>> paced(Exchange exchange, CompletableFuture<Optional<byte[]>> fetch) {
        return exchange.paced(fetch, Reads::length);
    }

    static int length(Optional<byte[]> json) {
        return json.map(bytes -> bytes.length).orElse(0);
    }

    /** Runs the read, once the commits that it asks for are being served. */
    void run(Exchange exchange, ReadOptions options, Runnable read) {
        run(exchange, options, engine::sync, engine::sync, read);
    }

    /** The same for a document, a list or a query, which need not wait for search. */
    void runOnShape(Exchange exchange, ReadOptions options, Runnable read) {
        run(exchange, options, () -> exchange.syncShapes(engine), engine::syncShapes, read);
    }

    private static void run(
            Exchange exchange,
            ReadOptions options,
            Supplier<CompletableFuture<Boolean>> all,
            LongFunction<CompletableFuture<Boolean>> one,
            Runnable read) {
        if (options.after().isPresent()) {
            CompletableFuture<Boolean> seen = one.apply(options.after().getAsLong());
            exchange.after(
                    options.fresh() ? seen.thenCombine(all.get(), (first, second) -> true) : seen,
                    synced -> read.run());
        } else if (options.fresh()) {
            exchange.after(all.get(), synced -> read.run());
        } else {
            read.run();
        }
    }

    void fromMemory(Exchange exchange) {
        exchange.headers().put(FROM_MEMORY);
        withAge(exchange);
    }

    /** Alone, it is for an answer whose origin would tell a tenant whether another's row exists. */
    void withAge(Exchange exchange) {
        engine.ageMillis()
                .ifPresent(
                        age -> exchange.headers().put(Exchange.headerLine("Readshape-Age-Millis", Long.toString(age))));
    }

    void fromSource(Exchange exchange) {
        exchange.headers().put(FROM_SOURCE);
    }

    void servedFrom(Exchange exchange, boolean memory) {
        if (memory) {
            fromMemory(exchange);
        } else {
            fromSource(exchange);
        }
    }

    /** A missing document or row is an everyday answer, so it costs no exception. */
    static Exchange.Failure absence(String message, String hint) {
        return new Exchange.Failure(
                ErrorCode.NOT_FOUND.id(), message, hint + "; to see a commit made just now, add ?fresh=true");
    }

    /** Sends what memory has found, or a 404. */
    void respondFromMemory(Exchange exchange, Outcome outcome, Buffer json, Supplier<Exchange.Failure> absence) {
        fromMemory(exchange);
        if (outcome == Outcome.FOUND) {
            respondTagged(exchange, json.array(), json.length());
        } else {
            exchange.respondJson(HttpResponseStatus.NOT_FOUND, absence.get());
        }
    }

    /** Sends what a fetch has found, or a 404. */
    static void respondTagged(Exchange exchange, Optional<byte[]> found, Supplier<Exchange.Failure> absence) {
        found.ifPresentOrElse(
                json -> respondTagged(exchange, json, json.length),
                () -> exchange.respondJson(HttpResponseStatus.NOT_FOUND, absence.get()));
    }

    /** Whether the request asks for a total. */
    static boolean isCounted(Request request) {
        return request.headers().lists("Prefer", "count=exact");
    }

    /** Says where a page of rows or hits came from, and which they are. */
    void describe(Exchange exchange, Answer.Heading heading) {
        servedFrom(exchange, heading.fromMemory());
        exchange.headers().put(Exchange.headerLine("Content-Range", range(heading)));
    }

    private static String range(Answer.Heading heading) {
        return (heading.rows() == 0 ? "*" : heading.offset() + "-" + (heading.offset() + heading.rows() - 1)) + "/"
                + (heading.total().isPresent() ? Long.toString(heading.total().getAsLong()) : "*");
    }

    private static long checksum(Checksum kind, byte[] bytes, int length) {
        kind.update(bytes, 0, length);
        return kind.getValue();
    }

    /** The tag is two checksums of the bytes, which the processor has instructions for. It holds between servers. */
    static void respondTagged(Exchange exchange, byte[] json, int length) {
        Buffer headers = exchange.headers().put(ETAG);
        int start = headers.length();
        long hash = checksum(new CRC32C(), json, length) << Integer.SIZE | checksum(new CRC32(), json, length);
        int at = headers.put('"').extend(Long.SIZE / 4);
        for (int shift = Long.SIZE - 4; shift >= 0; shift -= 4) {
            headers.array()[at++] = DIGITS[(int) (hash >>> shift) & 0xF];
        }
        int tagLength = headers.put('"').length() - start;
        headers.put('\r').put('\n');
        String known = exchange.request().headers().get("If-None-Match");
        boolean unchanged = known != null
                && (known.equals("*") || known.contains(new String(headers.array(), start, tagLength, US_ASCII)));
        exchange.respondJson(unchanged ? HttpResponseStatus.NOT_MODIFIED : HttpResponseStatus.OK, json, length);
    }
}
