package dev.readshape.server.api;

import dev.readshape.engine.Engine;
import dev.readshape.engine.QueryShape;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.model.Argument;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.server.Scratch;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import dev.readshape.server.tenant.Grant;
import dev.readshape.server.tenant.Grants;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * {@code /v1/queries}: a query's answer. In the URL of a {@code GET}, a name that the query has is its parameter, even
 * if it is also the name of an option. A {@code POST} has its parameters in the body, and only options in the URL.
 */
final class QueryRoute implements Api.Route {
    private final Engine engine;
    private final Grants grants;
    private final Reads reads;
    private final Watchers<QueryShape> watchers = new Watchers<>(QueryShape::subscribe);
    private final ThrottledFetches fetches = new ThrottledFetches();

    QueryRoute(Engine engine, Grants grants) {
        this.engine = engine;
        this.grants = grants;
        this.reads = new Reads(engine);
    }

    @Override
    public void handle(Exchange exchange, List<String> path) {
        if (path.size() != 1) {
            throw Api.noSuchPath("use /v1/queries/{name}?{parameter}={value}");
        }
        Grant grant = exchange.grant(grants, ShapeKind.QUERY, path.get(0));
        QueryShape shape = engine.query(path.get(0));
        Api.requireMethod(exchange, HttpMethod.GET, HttpMethod.POST);
        Request request = exchange.request();
        reads.runOnShape(
                exchange,
                ReadOptions.of(request, name -> !isPost(request) && takes(shape, name)),
                () -> answer(exchange, shape, grant));
    }

    private void answer(Exchange exchange, QueryShape shape, Grant grant) {
        Request request = exchange.request();
        NamedQuery query = shape.query();
        Map<String, Argument> arguments =
                isPost(request) ? QueryArguments.inBody(request) : QueryArguments.inUrl(request, query);
        Key call = query.call(grant.arguments(arguments));
        if (EventStream.isAskedFor(request)) {
            EventStream.open(
                    engine,
                    exchange,
                    watcher -> watchers.watch(shape, call, watcher),
                    () -> exchange.grant(grants, ShapeKind.QUERY, shape.name()),
                    present -> readAgain(exchange, shape, present.arguments(arguments)));
            return;
        }
        Buffer json = Scratch.buffer();
        Outcome outcome = shape.read(call, json);
        if (outcome == Outcome.NOT_HELD) {
            exchange.after(
                    exchange.fetch(
                            () -> shape.fetchBriefly(call),
                            () -> exchange.paced(shape.fetch(call), fetched -> Reads.length(fetched.json()))),
                    fetched -> {
                        reads.servedFrom(exchange, fetched.fromMemory());
                        Reads.respondTagged(exchange, fetched.json(), () -> absence(shape));
                    });
        } else {
            reads.respondFromMemory(exchange, outcome, json, () -> absence(shape));
        }
    }

    /** A reload or a migration may have changed the parameters, so the call is made anew. */
    private CompletableFuture<Optional<byte[]>> readAgain(
            Exchange exchange, QueryShape shape, Map<String, Argument> arguments) {
        Key call = shape.query().call(arguments);
        return Reads.copy(exchange, json -> shape.read(call, json), () -> fetches.fetch(shape, call));
    }

    private static boolean isPost(Request request) {
        return request.method().equals(HttpMethod.POST);
    }

    /** A broken query takes nothing, so that a fresh read can find it mended. */
    private static boolean takes(QueryShape shape, String parameter) {
        try {
            return shape.query().statement().parameters().contains(parameter);
        } catch (ReadshapeException e) {
            return false;
        }
    }

    private static Exchange.Failure absence(QueryShape shape) {
        return Reads.absence(shape.name() + " has no row for these parameters", "check their values");
    }
}
