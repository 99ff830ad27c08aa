package dev.readshape.server.api;

import dev.readshape.engine.Engine;
import dev.readshape.engine.list.Answer;
import dev.readshape.engine.list.ListShape;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.Scratch;
import dev.readshape.server.http.BodyChunks;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import dev.readshape.server.tenant.Grant;
import dev.readshape.server.tenant.Grants;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** {@code /v1/lists}: a partition's rows, or all of them. An answer that takes more than one piece is streamed. */
record ListRoute(Engine engine, Grants grants) implements Api.Route {
    @Override
    public void handle(Exchange exchange, List<String> path) {
        if (path.isEmpty()) {
            throw Api.noSuchPath("use /v1/lists/{name}/{partition}");
        }
        Grant grant = exchange.grant(grants, ShapeKind.LIST, path.get(0));
        ListShape list = engine.list(path.get(0));
        Api.requireMethod(exchange, HttpMethod.GET);
        Request request = exchange.request();
        boolean counted = Reads.isCounted(request);
        Reads reads = new Reads(engine);
        reads.runOnShape(
                exchange,
                ReadOptions.besideFilters(request),
                () -> exchange.after(
                        exchange.paced(
                                list.query(
                                        grant.partition(path.subList(1, path.size()), list.shape()),
                                        ReadOptions.filters(request),
                                        counted),
                                Answer::retainedBytes),
                        answer -> {
                            reads.describe(exchange, answer.heading());
                            send(exchange, answer);
                        }));
    }

    private static void send(Exchange exchange, Answer answer) {
        Buffer first = Scratch.buffer();
        if (answer.next(first)) {
            answer.linger();
            exchange.headers().put(Exchange.JSON);
            exchange.stream(HttpResponseStatus.OK, new Pieces(first.toArray(), answer));
        } else {
            answer.close();
            Reads.respondTagged(exchange, first.array(), first.length());
        }
    }

    private static final class Pieces implements BodyChunks {
        private final Answer answer;
        private byte @Nullable [] first;
        private boolean more = true;

        Pieces(byte[] first, Answer answer) {
            this.first = first;
            this.answer = answer;
        }

        @Override
        public CompletableFuture<Optional<byte[]>> next() {
            byte[] piece = first;
            first = null;
            if (piece == null && more) {
                Buffer body = Scratch.buffer();
                more = answer.next(body);
                piece = body.toArray();
            }
            return CompletableFuture.completedFuture(Optional.ofNullable(piece));
        }

        @Override
        public long retainedBytes() {
            return answer.retainedBytes() + (first == null ? 0 : first.length);
        }

        @Override
        public void close() {
            answer.close();
        }
    }
}
