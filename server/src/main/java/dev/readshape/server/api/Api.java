package dev.readshape.server.api;

import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Network;
import dev.readshape.server.console.Console;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.HttpConnection;
import io.netty.handler.codec.http.HttpMethod;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The HTTP interface to an engine: it admits each request and hands it to its route. */
public final class Api implements Consumer<Exchange> {
    /** Handles the requests under {@code /v1/NAME}. It is given the path's further segments. */
    @FunctionalInterface
    interface Route {
        void handle(Exchange exchange, List<String> path);
    }

    private final Console console = new Console();
    private final Gate gate;
    private final Operations operations;
    private final Map<String, Route> routes = new LinkedHashMap<>();

    private Api(Engine engine, Access access) {
        gate = new Gate(access);
        operations = new Operations(engine);
        routes.put("documents", new DocumentRoute(engine));
        routes.put("lists", new ListRoute(engine));
        routes.put("search", new SearchRoute(engine));
        routes.put("counters", new CounterRoute(engine));
        routes.put("appends", new AppendRoute(engine));
        routes.put("sync", only(HttpMethod.POST, operations::sync));
        routes.put("status", only(HttpMethod.GET, operations::status));
        routes.put("verify", only(HttpMethod.POST, operations::verify));
    }

    /** Returns the address as bound. */
    public static Address listen(Network network, Address address, Engine engine) {
        Api api = new Api(engine, network.access());
        return network.listen(address, channel -> new HttpConnection(channel, network.traffic(), api));
    }

    @Override
    public void accept(Exchange exchange) {
        List<String> path = exchange.request().path();
        if (path.equals(List.of("live")) || path.equals(List.of("ready"))) {
            requireMethod(exchange, HttpMethod.GET);
            operations.probe(exchange, path.get(0).equals("ready"));
            return;
        }
        if (!path.get(0).equals("v1")
                && exchange.request().method().equals(HttpMethod.GET)
                && console.serve(exchange, path)) {
            return;
        }
        gate.admit(exchange);
        Route route = path.size() >= 2 && path.get(0).equals("v1") ? routes.get(path.get(1)) : null;
        if (route == null) {
            throw noSuchPath(Suggestions.hint(
                    "/" + String.join("/", path),
                    routes.keySet().stream().map(name -> "/v1/" + name).toList()));
        }
        route.handle(exchange, path.subList(2, path.size()));
    }

    static void requireMethod(Exchange exchange, HttpMethod method) {
        if (!exchange.request().method().equals(method)) {
            exchange.putLasting(Exchange.headerLine("Allow", method.name()));
            throw new ReadshapeException(
                    ErrorCode.METHOD_NOT_ALLOWED,
                    "this path does not take " + exchange.request().method(),
                    "use " + method);
        }
    }

    static ReadshapeException noSuchPath(String hint) {
        return new ReadshapeException(ErrorCode.NOT_FOUND, "there is no such path", hint);
    }

    private static Route only(HttpMethod method, Consumer<Exchange> handler) {
        return (exchange, path) -> {
            if (!path.isEmpty()) {
                throw noSuchPath("leave out /" + String.join("/", path));
            }
            requireMethod(exchange, method);
            handler.accept(exchange);
        };
    }
}
