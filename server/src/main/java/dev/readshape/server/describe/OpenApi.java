package dev.readshape.server.describe;

import static dev.readshape.server.describe.Schemas.BOOLEAN;
import static dev.readshape.server.describe.Schemas.INTEGER;
import static dev.readshape.server.describe.Schemas.TEXT;
import static dev.readshape.server.describe.Schemas.array;
import static dev.readshape.server.describe.Schemas.object;
import static dev.readshape.server.describe.Schemas.whole;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.readshape.model.Field;
import dev.readshape.model.Model;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.catalog.Column;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The HTTP interface of one model, in OpenAPI 3.1. */
public final class OpenApi {
    /** No shape's name has a dot, so this can be no shape's schema. */
    static final String FAILURE = "readshape.Failure";

    private final Map<String, Map<String, Object>> paths = new LinkedHashMap<>();
    private final Map<String, Object> schemas =
            object(FAILURE, whole(object("code", TEXT, "message", TEXT, "hint", TEXT)));

    private OpenApi() {}

    /** The description, as maps and lists. */
    public static Map<String, Object> of(Model model, boolean needsToken) {
        OpenApi api = new OpenApi();
        model.shapes().forEach(shape -> {
            if (shape.kind() == ShapeKind.DOCUMENT) {
                api.addDocument(shape);
            } else {
                api.addList(shape);
            }
        });
        model.queries().forEach(api::addQuery);
        model.counters().forEach(api::addCounter);
        model.appends().forEach(api::addAppend);
        api.addOperations();
        Map<String, Object> components = object("schemas", api.schemas);
        Map<String, Object> description =
                object("openapi", "3.1.0", "info", object("title", "Readshape", "version", "1"));
        if (needsToken) {
            components.put("securitySchemes", object("token", object("type", "http", "scheme", "bearer")));
            description.put("security", List.of(object("token", List.of())));
        }
        description.putAll(object("paths", api.paths, "components", components));
        return description;
    }

    static Map<String, Object> reference(String name) {
        return object("$ref", "#/components/schemas/" + identifier(name));
    }

    /** A name that OpenAPI takes anywhere. Different names stay different. */
    static String identifier(String name) {
        return Pattern.compile("[^\\w.-]")
                .matcher(name)
                .replaceAll(odd -> "-" + odd.group().codePointAt(0) + "-");
    }

    private void addDocument(Shape shape) {
        String name = shape.name();
        String all = path("documents", name);
        String one = all + template(shape.key());
        Map<String, Object> document = define(name, whole(Schemas.properties(shape.fields())));
        add(
                one,
                "get",
                new Operation("get." + name, name, "One document, or a stream of its versions")
                        .key(shape.key())
                        .fresh()
                        .respondsOrStreams("The document", document));
        add(
                all,
                "post",
                new Operation("getMany." + name, name, "Many documents, from one moment")
                        .fresh()
                        .body(array(
                                shape.key().size() == 1
                                        ? Schemas.of(shape.key().get(0).type())
                                        : array(object())))
                        .responds(
                                "200",
                                "The documents in order, with null for a missing one",
                                array(Schemas.orNullIf(true, document))));
        for (Field field : shape.fields()) {
            if (field instanceof Field.Nested nested && nested.many()) {
                add(
                        one + "/" + encode(field.name()),
                        "get",
                        new Operation(
                                        "page." + name + "." + field.name(),
                                        name,
                                        "Rows of " + field.name() + ", past its limit")
                                .key(shape.key())
                                .paged()
                                .fresh()
                                .tagged()
                                .responds("200", "The rows", Schemas.of(field)));
            }
        }
        if (!shape.search().isEmpty()) {
            Map<String, Object> hit = whole(
                    object("key", array(object()), "score", object("type", "number"), "document", selectable(shape)));
            add(
                    path("search", name),
                    "get",
                    new Operation("search." + name, name, "Documents that have all the words")
                            .query("q", TEXT, "The words to find.", true)
                            .query("select", TEXT, "The fields of each document, such as `a,renamed:b`.")
                            .query("order", TEXT, "The order of all hits, such as `a.desc,b`.")
                            .paged()
                            .fresh()
                            .filters(shape.fields())
                            .respondsWithPage("The hits, best first unless there is an order", array(hit)));
        }
    }

    /** No field is required, since {@code select} decides which there are. */
    private static Map<String, Object> selectable(Shape shape) {
        return object("type", "object", "properties", Schemas.properties(shape.fields()));
    }

    private void addList(Shape shape) {
        String name = shape.name();
        define(name, selectable(shape));
        add(
                path("lists", name),
                "get",
                query(shape, new Operation("listAll." + name, name, "The rows of every partition")));
        if (!shape.key().isEmpty()) {
            add(
                    path("lists", name) + template(shape.key()),
                    "get",
                    query(shape, new Operation("list." + name, name, "One partition's rows").key(shape.key())));
        }
    }

    private static Operation query(Shape list, Operation operation) {
        return operation
                .query("select", TEXT, "Fields and aggregates, such as `a,n:count(),total:b.sum()`.")
                .query("order", TEXT, "The order, such as `a.desc,b`.")
                .paged()
                .fresh()
                .filters(list.fields())
                .respondsWithPage("The rows", array(reference(list.name())));
    }

    private void addQuery(NamedQuery query) {
        String name = query.name();
        Map<String, Object> row = define(name, Schemas.row(query));
        Map<String, Object> answer = query.one() ? row : array(row);
        String description = query.one() ? "The first row" : "The rows";
        Operation get = new Operation("query." + name, name, "The answer, or a stream of its versions");
        query.parameters().forEach(get::argument);
        add(path("queries", name), "get", get.fresh().respondsOrStreams(description, answer));
        add(
                path("queries", name),
                "post",
                new Operation("queryWithBody." + name, name, "The same, with the parameters in the body")
                        .fresh()
                        .body(Schemas.arguments(query))
                        .respondsOrStreams(description, answer));
    }

    private void addCounter(Model.Counter counter) {
        String name = counter.name();
        String one = path("counters", name) + template(counter.key());
        Map<String, Object> value = whole(object("value", INTEGER));
        String once = "Makes a repeat of this request count once.";
        add(
                one,
                "get",
                new Operation("get." + name, name, "One count")
                        .key(counter.key())
                        .fresh()
                        .responds("200", "The count", value));
        add(
                one,
                "post",
                new Operation("increment." + name, name, "Adds to one count")
                        .key(counter.key())
                        .query("by", INTEGER, "The amount; 1 if it is left out.")
                        .header("Idempotency-Key", once)
                        .responds("200", "The new count", value));
        add(
                path("counters", name),
                "post",
                new Operation("incrementMany." + name, name, "Adds to many counts, all or none")
                        .header("Idempotency-Key", once)
                        .body(object("type", "object", "additionalProperties", INTEGER))
                        .responds(
                                "200",
                                "Whether this request was the one to apply the batch",
                                whole(object("applied", BOOLEAN))));
    }

    private void addAppend(Model.Append append) {
        String name = append.name();
        Map<String, Object> row = define(
                "append." + name,
                object(
                        "type",
                        "object",
                        "properties",
                        Schemas.properties(append.fields()),
                        "additionalProperties",
                        false));
        Map<String, Object> counts = whole(object("inserted", INTEGER, "repeated", INTEGER));
        add(
                path("appends", name),
                "post",
                new Operation("append." + name, name, "Adds rows to the source, all or none")
                        .body(object("oneOf", List.of(row, array(row))))
                        .responds("201", "The rows are committed and being served", counts)
                        .responds("200", "Every row was there already", counts));
    }

    private void addOperations() {
        String tag = "server";
        Map<String, Object> any = object("type", "object");
        Map<String, Object> view = whole(object(
                "description",
                TEXT,
                "state",
                object("type", "string", "enum", List.of("loading", "complete", "partial")),
                "keys",
                INTEGER,
                "memoryBytes",
                INTEGER,
                "users",
                array(TEXT)));
        Map<String, Object> status = whole(object(
                "ready",
                BOOLEAN,
                "problems",
                array(any),
                "reloads",
                INTEGER,
                "reloading",
                BOOLEAN,
                "memoryBytes",
                INTEGER,
                "shapes",
                array(any),
                "views",
                array(view)));
        add(
                "/v1/sync",
                "post",
                new Operation("sync", tag, "Waits for every commit that finished before the request")
                        .responds("200", "They are being served", whole(object("synced", BOOLEAN))));
        add(
                "/v1/status",
                "get",
                new Operation("status", tag, "Problems, lag, memory and counts")
                        .responds(
                                "200",
                                "The status. A view counts in each of its users' memory, and once in the total.",
                                status));
        add(
                "/v1/statements",
                "get",
                new Operation("statements", tag, "The reads that the proxy has seen")
                        .responds(
                                "200",
                                "Each with its strategy and its counts, those with the most calls first",
                                array(any)));
        add(
                "/v1/reload",
                "post",
                new Operation("reload", tag, "Reads the model again")
                        .responds(
                                "200",
                                "The new model is being served",
                                whole(object("added", array(TEXT), "changed", array(TEXT), "removed", array(TEXT)))));
        add(
                "/v1/verify",
                "post",
                new Operation("verify", tag, "Compares what is held with the source")
                        .query("repair", BOOLEAN, "Replace what differs.")
                        .responds("200", "The report", any));
        add(
                "/metrics",
                "get",
                new Operation("metrics", tag, "Prometheus metrics")
                        .respondsWith("200", "The metrics", Operation.content("text/plain", TEXT)));
        add(
                "/live",
                "get",
                new Operation("live", tag, "Whether all of its threads are alive")
                        .withoutToken()
                        .responds("200", "They are", any));
        add(
                "/ready",
                "get",
                new Operation(
                                "ready",
                                tag,
                                "Whether it is loaded, follows the source closely, and has a shape that answers")
                        .withoutToken()
                        .responds("200", "It is ready", any));
    }

    private Map<String, Object> define(String name, Map<String, Object> schema) {
        schemas.put(identifier(name), schema);
        return reference(name);
    }

    private void add(String path, String method, Operation operation) {
        paths.computeIfAbsent(path, absent -> object()).put(method, operation.json());
    }

    private static String path(String route, String name) {
        return "/v1/" + route + "/" + encode(name);
    }

    private static String template(List<Column> key) {
        return key.stream()
                .map(column -> "/{" + identifier(column.name()) + "}")
                .collect(joining());
    }

    private static String encode(String segment) {
        return URLEncoder.encode(segment, UTF_8).replace("+", "%20");
    }
}
