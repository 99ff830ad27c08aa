package dev.readshape.server.api;

import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Network;
import dev.readshape.server.console.Console;
import dev.readshape.server.console.ConsoleData;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.HttpConnection;
import dev.readshape.server.tenant.Grants;
import dev.readshape.server.tenant.Tenant;
import io.netty.handler.codec.http.HttpMethod;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The HTTP interface to an engine: it admits each request and hands it to its route. */
public final class Api implements Consumer<Exchange> {
    /** Handles the requests under {@code /v1/NAME}. It is given the path's further segments. */
    @FunctionalInterface
    interface Route {
        void handle(Exchange exchange, List<String> path);
    }

    /** The routes that ask for a {@link Grant}. All others are closed to the holder of a signed token. */
    private static final Set<String> FOR_TENANTS = Set.of("documents", "queries", "lists", "search");

    private final Console console;
    private final Authorizer authorizer;
    private final Operations operations;
    private final Map<String, Route> routes = new LinkedHashMap<>();
    private final Map<String, Route> descriptions = new LinkedHashMap<>();

    private Api(Engine engine, Access access, Console console) {
        this.console = console;
        authorizer = new Authorizer(access);
        operations = new Operations(engine);
        Grants grants = new Grants(engine);
        routes.put("documents", new DocumentRoute(engine, grants));
        routes.put("queries", new QueryRoute(engine, grants));
        routes.put("lists", new ListRoute(engine, grants));
        routes.put("search", new SearchRoute(engine, grants));
        routes.put("counters", new CounterRoute(engine));
        routes.put("appends", new AppendRoute(engine));
        routes.put("sync", only(HttpMethod.POST, operations::sync));
        routes.put("status", only(HttpMethod.GET, operations::status));
        routes.put("statements", only(HttpMethod.GET, operations::statements));
        routes.put("reload", only(HttpMethod.POST, operations::reload));
        routes.put("verify", only(HttpMethod.POST, operations::verify));
        ConsoleData consoleData = new ConsoleData(engine);
        routes.put("console", (exchange, path) -> {
            requireMethod(exchange, HttpMethod.GET);
            consoleData.handle(exchange, path);
        });
        descriptions.put("metrics", only(HttpMethod.GET, operations::metrics));
        descriptions.put("openapi.json", only(HttpMethod.GET, exchange -> operations.openApi(exchange, access)));
    }

    /** Returns the address as bound. */
    public static Address listen(Network network, Address address, Engine engine) {
        return listen(network, address, engine, new Console());
    }

    public static Address listen(Network network, Address address, Engine engine, Console console) {
        Api api = new Api(engine, network.access(), console);
        return network.listen(address, channel -> new HttpConnection(channel, network.traffic(), api));
    }

    @Override
    public void accept(Exchange exchange) {
        List<String> path = exchange.request().path();
        boolean versioned = path.size() >= 2 && path.get(0).equals("v1");
        if ((!versioned && serveOpenly(exchange, path)) || !authorizer.admit(exchange)) {
            return;
        }
        if (exchange.tenant() != null && !(versioned && FOR_TENANTS.contains(path.get(1)))) {
            throw Tenant.forbidden();
        }
        Route route = versioned ? routes.get(path.get(1)) : descriptions.get(path.get(0));
        if (route == null) {
            throw noSuchPath(Suggestions.hint(
                    "/" + String.join("/", path),
                    Stream.concat(
                                    routes.keySet().stream().map(name -> "/v1/" + name),
                                    descriptions.keySet().stream().map(name -> "/" + name))
                            .toList()));
        }
        route.handle(exchange, path.subList(versioned ? 2 : 1, path.size()));
    }

    /** Answers what holds no data, and so needs no token. */
    private boolean serveOpenly(Exchange exchange, List<String> path) {
        if (path.equals(List.of("live")) || path.equals(List.of("ready"))) {
            requireMethod(exchange, HttpMethod.GET);
            if (path.get(0).equals("live")) {
                operations.live(exchange);
            } else {
                operations.ready(exchange);
            }
            return true;
        }
        return exchange.request().method().equals(HttpMethod.GET) && console.serve(exchange, path);
    }

    static void requireMethod(Exchange exchange, HttpMethod... allowed) {
        HttpMethod method = exchange.request().method();
        if (!Arrays.asList(allowed).contains(method)) {
            List<String> names = Stream.of(allowed)
                    .flatMap(each -> each.equals(HttpMethod.GET) ? Stream.of(each, HttpMethod.HEAD) : Stream.of(each))
                    .map(HttpMethod::name)
                    .toList();
            exchange.putLasting(Exchange.headerLine("Allow", String.join(", ", names)));
            throw new ReadshapeException(
                    ErrorCode.METHOD_NOT_ALLOWED,
                    "this path does not take " + method,
                    "use " + String.join(" or ", names));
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
