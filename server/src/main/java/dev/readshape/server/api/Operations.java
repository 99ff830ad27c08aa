package dev.readshape.server.api;

import dev.readshape.engine.Engine;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.http.Exchange;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** The routes that are about the server rather than a shape. */
final class Operations {
    private final Engine engine;
    private final AtomicBoolean verifying = new AtomicBoolean();

    Operations(Engine engine) {
        this.engine = engine;
    }

    /** Anyone may ask, so the answer says nothing about the source. */
    void probe(Exchange exchange, boolean readiness) {
        if (readiness && !engine.isReady()) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "the server is loading, or is not following its source",
                    "see /v1/status");
        }
        exchange.respondJson(HttpResponseStatus.OK, Map.of(readiness ? "ready" : "live", true));
    }

    void sync(Exchange exchange) {
        exchange.after(engine.sync(), synced -> exchange.respondJson(HttpResponseStatus.OK, Map.of("synced", synced)));
    }

    void status(Exchange exchange) {
        exchange.after(
                CompletableFuture.supplyAsync(engine::status),
                status -> exchange.respondJson(HttpResponseStatus.OK, status));
    }

    void verify(Exchange exchange) {
        exchange.request().allowParameters("repair");
        boolean repair = exchange.request().flag("repair");
        if (verifying.getAndSet(true)) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT, "a verification is already running", "wait for it to finish");
        }
        CompletableFuture<Verification.Report> report = CompletableFuture.supplyAsync(
                        () -> new Verification.Report(engine.verify(repair)),
                        task -> new Thread(task, "readshape-verify").start())
                .whenComplete((done, failure) -> verifying.set(false));
        exchange.after(report, done -> exchange.respondJson(HttpResponseStatus.OK, done));
    }
}
