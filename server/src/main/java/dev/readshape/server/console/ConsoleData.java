package dev.readshape.server.console;

import static java.util.stream.Collectors.toMap;

import dev.readshape.engine.Engine;
import dev.readshape.engine.QueryShape;
import dev.readshape.model.Argument;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Tasks;
import dev.readshape.planner.Planner;
import dev.readshape.planner.workload.Workload;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** {@code /v1/console}: what the console's page needs beyond the public API. The caller has checked the token. */
public final class ConsoleData {
    private static final int SAMPLE_KEYS = 6;

    /** A pattern of the workload, and the shape or table that it works on. */
    record AccessPattern(String name, String verb, String subject) {}

    /** The plan is as {@code plan --json} prints it. */
    record Prediction(Map<String, Object> plan, List<AccessPattern> patterns) {}

    /**
     * Tells the page when to read the model again.
     *
     * @param run differs after a restart
     * @param number grows whenever a reload or a migration has changed the model or its outline
     */
    record Revision(String run, long number) {}

    private final Engine engine;
    private final Tasks outlines = new Tasks("console", 1);
    /** Apart from the outlines, which must not queue behind a source that hangs. */
    private final Tasks samples = new Tasks("console-source", 4);

    private Revision revision = new Revision(UUID.randomUUID().toString(), 0);
    private List<Object> revised = List.of();
    private @Nullable CompletableFuture<Prediction> prediction;
    private @Nullable ModelSpec predicted;

    public ConsoleData(Engine engine) {
        this.engine = engine;
    }

    /** Answers a GET, given the path's further segments. */
    public void handle(Exchange exchange, List<String> path) {
        exchange.after(answer(exchange.request(), path), json -> exchange.respondJson(HttpResponseStatus.OK, json));
    }

    private CompletableFuture<?> answer(Request request, List<String> path) {
        if (path.size() == 2 && path.get(0).equals("compare")) {
            QueryShape shape = engine.query(path.get(1));
            Key call = shape.query().call(arguments(request));
            return samples.submit(() -> QueryComparison.of(engine, shape, call));
        }
        request.allowParameters();
        if (path.equals(List.of("revision"))) {
            return outlines.submit(this::revision);
        }
        if (path.equals(List.of("model"))) {
            return outlines.submit(() -> ModelOutline.of(engine));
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

    private static Map<String, Argument> arguments(Request request) {
        return request.parameters().keySet().stream()
                .collect(toMap(
                        name -> name,
                        name -> new Argument.Spelled(request.parameter(name).orElseThrow())));
    }

    private synchronized Revision revision() {
        List<Object> present = List.of(engine.model(), ModelOutline.of(engine));
        if (!present.equals(revised)) {
            revised = present;
            revision = new Revision(revision.run(), revision.number() + 1);
        }
        return revision;
    }

    /** Planning samples the source, so it is done once for each model, unless it fails. */
    private synchronized CompletableFuture<Prediction> prediction() {
        ModelSpec model = engine.model();
        if (prediction == null || prediction.isCompletedExceptionally() || !model.equals(predicted)) {
            predicted = model;
            prediction = samples.submit(() -> predict(model));
        }
        return prediction;
    }

    private Prediction predict(ModelSpec model) {
        return new Prediction(
                Planner.plan(model, engine.source()),
                Workload.of(model).patterns().stream()
                        .map(each -> new AccessPattern(
                                each.name().value(),
                                each.verb().id(),
                                each.subject().value()))
                        .toList());
    }
}
