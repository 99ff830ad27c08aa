package dev.readshape.server.describe;

import static dev.readshape.server.describe.Schemas.object;

import dev.readshape.model.Field;
import dev.readshape.model.NamedQuery;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One operation of an OpenAPI description, as it is put together. */
final class Operation {
    private final List<Object> parameters = new ArrayList<>();
    private final Set<String> queryNames = new HashSet<>();
    private final Map<String, Object> responses = object();
    private final Map<String, Object> json;

    Operation(String id, String tag, String summary) {
        json = object("operationId", id, "tags", List.of(tag), "summary", summary);
        json.put("parameters", parameters);
        json.put("responses", responses);
        responds("default", "An error", OpenApi.reference(OpenApi.FAILURE));
    }

    static Map<String, Object> content(String mediaType, Object schema) {
        return object(mediaType, object("schema", schema));
    }

    Operation key(List<Column> columns) {
        columns.forEach(column -> parameters.add(object(
                "name",
                OpenApi.identifier(column.name()),
                "in",
                "path",
                "required",
                true,
                "schema",
                Schemas.of(column.type()))));
        return this;
    }

    /** A name that is taken keeps its first meaning. */
    Operation query(String name, Object schema, String description) {
        return query(name, schema, description, false);
    }

    Operation query(String name, Object schema, String description, boolean required) {
        if (queryNames.add(name)) {
            parameters.add(object(
                    "name", name, "in", "query", "required", required, "description", description, "schema", schema));
        }
        return this;
    }

    /** OpenAPI has no style for an array in braces, so an array or JSON is described as the text that the URL holds. */
    Operation argument(NamedQuery.Parameter parameter) {
        ColumnType type = parameter.type();
        boolean isArray = type.kind() == ValueKind.ARRAY;
        return query(
                parameter.name(),
                isArray || type.kind() == ValueKind.JSON
                        ? Schemas.TEXT
                        : Schemas.withDefault(Schemas.of(type), parameter),
                (type.sql().isEmpty() ? "Any value" : "Of type " + type.sql())
                        + (isArray ? ", written as `{1,2}`." : "."),
                parameter.fallback() == null);
    }

    Operation header(String name, String description) {
        parameters.add(object("name", name, "in", "header", "description", description, "schema", Schemas.TEXT));
        return this;
    }

    Operation fresh() {
        return query("fresh", Schemas.BOOLEAN, "First wait for every commit that finished before the request.")
                .query(
                        "after",
                        Schemas.INTEGER,
                        "First wait for the one transaction that has this `pg_current_xact_id()`.");
    }

    Operation paged() {
        Map<String, Object> count = object("type", "integer", "minimum", 0);
        return query("offset", count, "How many to pass over.").query("limit", count, "The most to return.");
    }

    Operation filters(List<Field> fields) {
        query("or", Schemas.TEXT, "Filters of which one must hold, such as `(a.eq.1,b.gt.2)`.");
        fields.stream()
                .filter(field -> field.plainType().isPresent())
                .forEach(field -> query(field.name(), Schemas.TEXT, "A filter, such as `eq.1` or `in.(a,b)`."));
        return this;
    }

    Operation body(Object schema) {
        json.put("requestBody", object("required", true, "content", content("application/json", schema)));
        return this;
    }

    Operation responds(String status, String description, Object schema) {
        return respondsWith(status, description, content("application/json", schema));
    }

    Operation respondsWith(String status, String description, Map<String, Object> content) {
        responses.put(status, object("description", description, "content", content));
        return this;
    }

    Operation respondsOrStreams(String description, Object schema) {
        Map<String, Object> forms = content("application/json", schema);
        forms.putAll(content("text/event-stream", Schemas.TEXT));
        return tagged().respondsWith("200", description, forms);
    }

    /** A page, which can come with the total. */
    Operation respondsWithPage(String description, Object schema) {
        Map<String, Object> range =
                object("description", "Which came, and of how many, such as `0-9/42`.", "schema", Schemas.TEXT);
        responses.put(
                "200",
                object(
                        "description", description,
                        "headers", object("Content-Range", range),
                        "content", content("application/json", schema)));
        return header("Prefer", "`count=exact` puts the total into Content-Range.");
    }

    Operation tagged() {
        responses.put("304", object("description", "It still has the ETag that was sent"));
        return header("If-None-Match", "The ETag of a copy that the client has.");
    }

    Operation withoutToken() {
        json.put("security", List.of());
        return this;
    }

    Map<String, Object> json() {
        return json;
    }
}
