package dev.readshape.server.api;

import dev.readshape.engine.Engine;
import dev.readshape.server.http.Exchange;
import java.util.List;

/** {@code /v1/counters}. */
record CounterRoute(Engine engine) implements Api.Route {
    @Override
    public void handle(Exchange exchange, List<String> path) {
        throw Api.noSuchPath("the model has no counters");
    }
}
