package dev.readshape.server.console;

import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.value.Value;
import dev.readshape.planner.Planner;
import dev.readshape.planner.workload.Workload;
import dev.readshape.server.http.Exchange;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** {@code /v1/console}: what the console's page needs beyond the public API. The caller has checked the token. */
public final class ConsoleData {
    private static final int SAMPLE_KEYS = 6;

    /** A pattern of the workload, and the shape or table that it works on. */
    record Access(String name, String verb, String subject) {}

    /** The plan is as {@code plan --json} prints it. */
    record Prediction(Map<String, Object> plan, List<Access> patterns) {}

    private final Engine engine;
    private @Nullable CompletableFuture<Prediction> prediction;
    private @Nullable ModelSpec predicted;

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
        if (path.equals(List.of("plan"))) {
            return prediction();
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

    /** Planning samples the source, so it is done once for each model, unless it fails. */
    private synchronized CompletableFuture<Prediction> prediction() {
        ModelSpec model = engine.model();
        if (prediction == null || prediction.isCompletedExceptionally() || !model.equals(predicted)) {
            predicted = model;
            prediction = CompletableFuture.supplyAsync(() -> predict(model), task -> {
                Thread thread = new Thread(task, "readshape-plan");
                thread.setDaemon(true);
                thread.start();
            });
        }
        return prediction;
    }

    private Prediction predict(ModelSpec model) {
        return new Prediction(
                Planner.plan(model, engine.source()),
                Workload.of(model).patterns().stream()
                        .map(each -> new Access(
                                each.name().value(),
                                each.verb().id(),
                                each.subject().value()))
                        .toList());
    }
}
