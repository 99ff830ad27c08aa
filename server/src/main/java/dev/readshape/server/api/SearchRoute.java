package dev.readshape.server.api;

import dev.readshape.engine.Engine;
import dev.readshape.engine.list.Answer;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.search.Search;
import dev.readshape.search.SearchHits;
import dev.readshape.search.SearchQuery;
import dev.readshape.search.Searches;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import dev.readshape.server.tenant.Grant;
import dev.readshape.server.tenant.Grants;
import dev.readshape.server.tenant.Tenant;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code /v1/search}. A parameter that search itself does not take is a filter. */
final class SearchRoute implements Api.Route {
    private static final String TEXT = "q";
    private static final String OFFSET = "offset";
    private static final String LIMIT = "limit";

    private final Engine engine;
    private final Grants grants;
    private final Reads reads;

    SearchRoute(Engine engine, Grants grants) {
        this.engine = engine;
        this.grants = grants;
        this.reads = new Reads(engine);
    }

    @Override
    public void handle(Exchange exchange, List<String> path) {
        if (path.size() != 1) {
            throw Api.noSuchPath("use /v1/search/{name}?q=words");
        }
        Grant grant = exchange.grant(grants, ShapeKind.DOCUMENT, path.get(0));
        if (exchange.tenant() != null
                && engine.documents(path.get(0)).shape().search().isEmpty()) {
            throw Tenant.forbidden();
        }
        Search search = engine.feature(Searches.class).search(path.get(0));
        Api.requireMethod(exchange, HttpMethod.GET);
        SearchQuery query = query(exchange.request(), grant);
        reads.run(
                exchange,
                ReadOptions.besideFilters(exchange.request()),
                () -> exchange.after(
                        exchange.paced(search.find(query), SearchHits::documentBytes),
                        hits -> respond(exchange, query, hits)));
    }

    private static SearchQuery query(Request request, Grant grant) {
        String text = request.parameter(TEXT)
                .orElseThrow(() -> new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT, "the parameter q is missing", "add ?q= and the words to find"));
        Map<String, List<String>> others = ReadOptions.filters(request);
        others.keySet().removeAll(Set.of(TEXT, OFFSET, LIMIT, ReadOptions.FRESH));
        return new SearchQuery(
                text,
                grant.filters(others),
                request.count(OFFSET, 0),
                request.count(LIMIT, SearchQuery.USUAL_LIMIT),
                Reads.isCounted(request),
                grant::allows);
    }

    private void respond(Exchange exchange, SearchQuery query, SearchHits hits) {
        reads.describe(
                exchange,
                new Answer.Heading(
                        hits.fromMemory(), query.offset(), hits.hits().size(), hits.total()));
        byte[] json = hits.toJson();
        exchange.respondJson(HttpResponseStatus.OK, json, json.length);
    }
}
