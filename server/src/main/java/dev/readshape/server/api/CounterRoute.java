package dev.readshape.server.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.PercentEncoding;
import dev.readshape.server.JsonBodies;
import dev.readshape.server.Scratch;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import dev.readshape.writes.counter.Counters;
import dev.readshape.writes.counter.DurableCounter;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** {@code /v1/counters}. */
record CounterRoute(Engine engine) implements Api.Route {
    private static final String BY = "by";
    private static final String BATCH_HINT = "send an object of keys and whole numbers, such as {\"TR-1\": 3}";
    private static final byte[] VALUE = "{\"value\":".getBytes(US_ASCII);

    @Override
    public void handle(Exchange exchange, List<String> path) {
        if (path.isEmpty()) {
            throw Api.noSuchPath("use /v1/counters/NAME/KEY");
        }
        DurableCounter counter = engine.feature(Counters.class).get(path.get(0));
        List<String> parts = path.subList(1, path.size());
        if (!parts.isEmpty() && exchange.request().method().equals(HttpMethod.GET)) {
            read(exchange, counter, parts);
            return;
        }
        Api.requireMethod(exchange, HttpMethod.POST);
        if (parts.isEmpty()) {
            incrementAll(exchange, counter);
        } else {
            increment(exchange, counter, parts);
        }
    }

    private void read(Exchange exchange, DurableCounter counter, List<String> parts) {
        exchange.request().allowParameters(ReadOptions.FRESH, ReadOptions.AFTER);
        Reads reads = new Reads(engine);
        reads.run(exchange, ReadOptions.of(exchange.request()), () -> {
            Key key = counter.requireKey(parts);
            exchange.after(counter.read(key), found -> {
                DurableCounter.Count count = found.orElseThrow(() -> counter.noSuchRow(key.toString()));
                reads.servedFrom(exchange, count.fromMemory());
                respond(exchange, count.value());
            });
        });
    }

    /** With an idempotency key it is a batch of one, so that a retry is never counted against the client's wish. */
    private void increment(Exchange exchange, DurableCounter counter, List<String> parts) {
        Request request = exchange.request();
        request.allowParameters(BY, ReadOptions.FRESH, ReadOptions.AFTER);
        long by = request.parameter(BY).map(CounterRoute::amount).orElse(1L);
        String idempotencyKey = idempotencyKey(request);
        new Reads(engine).run(exchange, ReadOptions.of(request), () -> {
            Key key = counter.requireKey(parts);
            CompletableFuture<Long> value = idempotencyKey == null
                    ? counter.increment(key, by)
                    : counter.incrementAll(Map.of(key, by), idempotencyKey)
                            .thenCombine(
                                    counter.read(key),
                                    (applied, count) -> count.orElseThrow(() -> counter.noSuchRow(key.toString()))
                                            .value());
            exchange.after(value, count -> respond(exchange, count));
        });
    }

    private static void incrementAll(Exchange exchange, DurableCounter counter) {
        Request request = exchange.request();
        request.allowParameters();
        Map<Key, Long> amounts = JsonBodies.readBody(request.body(), BATCH_HINT, parser -> amounts(parser, counter));
        exchange.after(
                counter.incrementAll(amounts, idempotencyKey(request)),
                applied -> exchange.respondJson(HttpResponseStatus.OK, Map.of("applied", applied)));
    }

    private static @Nullable String idempotencyKey(Request request) {
        return request.headers().get("Idempotency-Key");
    }

    private static Map<Key, Long> amounts(JsonParser parser, DurableCounter counter) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw invalid("the body is not a JSON object");
        }
        boolean composite = counter.keyColumns().size() > 1;
        Map<Key, Long> amounts = new HashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (parser.nextToken() != JsonToken.VALUE_NUMBER_INT
                    || parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
                throw invalid("the amount for %s is not a whole number of up to 64 bits".formatted(name));
            }
            try {
                amounts.merge(
                        counter.requireKey(composite ? segments(name) : List.of(name)),
                        parser.getLongValue(),
                        Math::addExact);
            } catch (ArithmeticException e) {
                throw invalid("the amounts for %s overflow".formatted(name));
            }
            DocumentShape.checkKeyCount(amounts.size());
        }
        return amounts;
    }

    /** A composite key is written as in a path. */
    private static List<String> segments(String key) {
        try {
            return Arrays.stream(key.split("/", -1))
                    .map(PercentEncoding::decode)
                    .toList();
        } catch (IllegalArgumentException e) {
            throw invalid("the key %s has a %% that starts no escape".formatted(key));
        }
    }

    private static long amount(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT, "by cannot be " + text, "write a whole number of up to 64 bits", e);
        }
    }

    private static void respond(Exchange exchange, long value) {
        Buffer body = Scratch.buffer().put(VALUE).putDecimal(value).put('}');
        exchange.respondJson(HttpResponseStatus.OK, body.array(), body.length());
    }

    private static ReadshapeException invalid(String message) {
        return new ReadshapeException(ErrorCode.INVALID_ARGUMENT, message, BATCH_HINT);
    }
}
