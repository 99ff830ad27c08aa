package dev.readshape.server.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.readshape.engine.Engine;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.Scratch;
import dev.readshape.server.http.Exchange;
import dev.readshape.writes.append.Append;
import dev.readshape.writes.append.Appends;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;

/** {@code /v1/appends}. */
record AppendRoute(Engine engine) implements Api.Route {
    private static final byte[] INSERTED = "{\"inserted\":".getBytes(US_ASCII);
    private static final byte[] REPEATED = ",\"repeated\":".getBytes(US_ASCII);

    @Override
    public void handle(Exchange exchange, List<String> path) {
        if (path.size() != 1) {
            throw Api.noSuchPath("post rows to /v1/appends/NAME");
        }
        Append append = engine.feature(Appends.class).get(path.get(0));
        Api.requireMethod(exchange, HttpMethod.POST);
        exchange.request().allowParameters();
        exchange.after(append.insert(exchange.request().body()), result -> {
            Buffer body = Scratch.buffer().put(INSERTED).putDecimal(result.inserted());
            body.put(REPEATED).putDecimal(result.repeated()).put('}');
            exchange.respondJson(
                    result.inserted() > 0 ? HttpResponseStatus.CREATED : HttpResponseStatus.OK,
                    body.array(),
                    body.length());
        });
    }
}
