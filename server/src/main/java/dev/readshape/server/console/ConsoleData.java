package dev.readshape.server.console;

import dev.readshape.engine.Engine;
import dev.readshape.engine.value.Value;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.http.Exchange;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** {@code /v1/console}: what the console's page needs beyond the public API. The caller has checked the token. */
public final class ConsoleData {
    private static final int SAMPLE_KEYS = 6;

    private final Engine engine;

    public ConsoleData(Engine engine) {
        this.engine = engine;
    }

    /** Answers a GET, given the path's further segments. */
    public void handle(Exchange exchange, List<String> path) {
        exchange.request().allowParameters();
        exchange.after(answer(path), json -> exchange.respondJson(HttpResponseStatus.OK, json));
    }

    private CompletableFuture<?> answer(List<String> path) {
        if (path.equals(List.of("model"))) {
            return CompletableFuture.supplyAsync(() -> ModelOutline.of(engine));
        }
        if (path.size() == 2 && path.get(0).equals("keys")) {
            return engine.documents(path.get(1))
                    .scanKeys(0, SAMPLE_KEYS)
                    .thenApply(page -> page.keys().stream()
                            .limit(SAMPLE_KEYS)
                            .map(key -> key.values().stream().map(Value::plain).toList())
                            .toList());
        }
        throw new ReadshapeException(ErrorCode.NOT_FOUND, "there is no such path", "the console is at /");
    }
}
