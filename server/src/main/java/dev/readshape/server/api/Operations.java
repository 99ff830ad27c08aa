package dev.readshape.server.api;

import dev.readshape.engine.Engine;
import dev.readshape.engine.ProxyStatus;
import dev.readshape.engine.QueryShape;
import dev.readshape.engine.Readiness;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.model.Model;
import dev.readshape.model.ModelBinder;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.work.Tasks;
import dev.readshape.planner.workload.Workload;
import dev.readshape.server.Access;
import dev.readshape.server.describe.Metrics;
import dev.readshape.server.describe.OpenApi;
import dev.readshape.server.http.Exchange;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The routes that are about the server rather than a shape. */
final class Operations {
    /** The body of a 200 from {@code /ready}. */
    public record Ready(boolean ready, int brokenShapes) {}

    private final Engine engine;
    private final Tasks reports = new Tasks("status", 1);
    /** Apart from the reports, which must not queue behind a source that hangs. */
    private final Tasks descriptions = new Tasks("openapi", 1);

    private final AtomicReference<@Nullable VerifyProgress> verifying = new AtomicReference<>();

    Operations(Engine engine) {
        this.engine = engine;
    }

    void live(Exchange exchange) {
        engine.death().ifPresent(death -> {
            throw death;
        });
        exchange.respondJson(HttpResponseStatus.OK, Map.of("live", true));
    }

    /** Anyone may ask, so the answer gives the kind of problem, and names no shape, table or host. */
    void ready(Exchange exchange) {
        Readiness readiness = engine.readiness();
        if (!readiness.isReady()) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "the server is not ready: " + readiness.cause(),
                    "run `readshape status`, or see /v1/status, for the details and the next step");
        }
        exchange.respondJson(HttpResponseStatus.OK, new Ready(true, readiness.brokenShapes()));
    }

    void sync(Exchange exchange) {
        exchange.after(engine.sync(), synced -> exchange.respondJson(HttpResponseStatus.OK, Map.of("synced", synced)));
    }

    void reload(Exchange exchange) {
        exchange.request().allowParameters();
        exchange.after(engine.reload(Workload::parse), changes -> exchange.respondJson(HttpResponseStatus.OK, changes));
    }

    void status(Exchange exchange) {
        exchange.after(reports.submit(engine::status), status -> {
            VerifyProgress progress = verifying.get();
            exchange.respondJson(
                    HttpResponseStatus.OK, status.withVerifying(progress == null ? null : progress.step()));
        });
    }

    void statements(Exchange exchange) {
        exchange.request().allowParameters();
        exchange.after(
                reports.submit(() ->
                        engine.adoption().status().map(ProxyStatus::statements).orElse(List.of())),
                statements -> exchange.respondJson(HttpResponseStatus.OK, statements));
    }

    void metrics(Exchange exchange) {
        exchange.after(reports.submit(() -> Metrics.scrape(engine.status(), exchange.traffic())), text -> {
            exchange.headers().put(Exchange.headerLine("Content-Type", Metrics.MEDIA_TYPE));
            exchange.respond(HttpResponseStatus.OK, text);
        });
    }

    /** Describes the model as it fits the source now, without what a migration has broken. */
    void openApi(Exchange exchange, Access access) {
        exchange.after(
                descriptions.submit(() -> {
                    ModelSpec spec = engine.model();
                    ModelBinder binder = new ModelBinder(engine.source().catalog());
                    Problems broken = new Problems();
                    return new Model(
                            broken.attemptEach(spec.shapes(), binder::shape),
                            boundQueries(),
                            broken.attemptEach(spec.counters(), binder::counter),
                            broken.attemptEach(spec.appends(), binder::append));
                }),
                model -> exchange.respondJson(HttpResponseStatus.OK, OpenApi.of(model, access.needsToken())));
    }

    private List<NamedQuery> boundQueries() {
        List<NamedQuery> queries = new ArrayList<>();
        for (QueryShape shape : engine.allQueries()) {
            try {
                queries.add(shape.query());
            } catch (ReadshapeException broken) {
                // The status says why.
            }
        }
        return queries;
    }

    void verify(Exchange exchange) {
        exchange.request().allowParameters("repair");
        boolean repair = exchange.request().flag("repair");
        VerifyProgress progress = new VerifyProgress();
        if (!verifying.compareAndSet(null, progress)) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT, "a verification is already running", "wait for it to finish");
        }
        exchange.whenClientLeaves(progress::stop);
        CompletableFuture<Verification.Report> report = engine.verifyAsync(repair, progress)
                .thenApply(Verification.Report::of)
                .whenComplete((done, failure) -> verifying.set(null));
        exchange.after(report, done -> exchange.respondJson(HttpResponseStatus.OK, done));
    }
}
