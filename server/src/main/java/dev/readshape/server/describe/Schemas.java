package dev.readshape.server.describe;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.readshape.model.Field;
import dev.readshape.model.NamedQuery;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import dev.readshape.server.JsonBodies;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The JSON Schemas of fields and parameters, as they are served. */
final class Schemas {
    static final Map<String, Object> TEXT = object("type", "string");
    static final Map<String, Object> INTEGER = object("type", "integer", "format", "int64");
    static final Map<String, Object> BOOLEAN = object("type", "boolean");

    private Schemas() {}

    /** A JSON object of names and values in turn, which keeps their order and may be added to. */
    static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return object;
    }

    static Map<String, Object> array(Object items) {
        return object("type", "array", "items", items);
    }

    /** An object that always has all of these properties. */
    static Map<String, Object> whole(Map<String, Object> properties) {
        return object("type", "object", "properties", properties, "required", List.copyOf(properties.keySet()));
    }

    static Map<String, Object> properties(List<? extends Field> fields) {
        Map<String, Object> properties = object();
        fields.forEach(field -> properties.put(field.name(), of(field)));
        return properties;
    }

    /** The source does not say which of a query's columns can be NULL. */
    static Map<String, Object> row(NamedQuery query) {
        Map<String, Object> columns = object();
        for (int i = 0; i < query.names().size(); i++) {
            columns.put(query.names().get(i), orNullIf(true, of(query.types().get(i))));
        }
        return whole(columns);
    }

    static Map<String, Object> arguments(NamedQuery query) {
        Map<String, Object> properties = object();
        query.parameters()
                .forEach(each -> properties.put(each.name(), withDefault(orNullIf(true, of(each.type())), each)));
        List<String> required = query.parameters().stream()
                .filter(each -> each.fallback() == null)
                .map(NamedQuery.Parameter::name)
                .toList();
        return object("type", "object", "properties", properties, "required", required, "additionalProperties", false);
    }

    static Map<String, Object> withDefault(Map<String, Object> schema, NamedQuery.Parameter parameter) {
        Value fallback = parameter.fallback();
        if (fallback == null || fallback.isNull()) {
            return schema;
        }
        Map<String, Object> described = new LinkedHashMap<>(schema);
        described.put("default", JsonBodies.parse(fallback.json()));
        return described;
    }

    static Map<String, Object> of(Field field) {
        if (field instanceof Field.Stored stored) {
            return orNullIf(stored.column().nullable(), of(stored.column().type()));
        }
        if (field instanceof Field.Nested nested) {
            Map<String, Object> row = nested.bare() ? of(nested.fields().get(0)) : whole(properties(nested.fields()));
            return nested.many() ? array(row) : orNullIf(true, row);
        }
        if (field instanceof Field.Aggregate total && total.function() == Aggregation.COUNT) {
            return INTEGER;
        }
        return orNullIf(field.fallback() == null, of(field.plainType().orElseThrow()));
    }

    /** The usual values. SQLite lets a column hold any, so there the schema does too. */
    static Map<String, Object> of(ColumnType type) {
        return switch (type.kind()) {
            case BOOLEAN -> BOOLEAN;
            case SMALLINT, INTEGER -> object("type", "integer", "format", "int32");
            case BIGINT -> INTEGER;
            case DECIMAL, FLOAT -> object("type", "number");
            case TEXT, PADDED_TEXT, TIMESTAMP, BYTES, PRINTED -> TEXT;
            case ENUM -> object("type", "string", "enum", type.labels());
            case DATE -> object("type", "string", "format", "date");
            case TIMESTAMP_TZ -> object("type", "string", "format", "date-time");
            case UUID -> object("type", "string", "format", "uuid");
            case ARRAY -> array(type.element() == null ? object() : orNullIf(true, of(type.element())));
            case ANY_TEXT -> TEXT;
            case ANY_NUMERIC -> object("type", List.of("number", "string"));
            case JSON, OPAQUE, ANY -> object();
        };
    }

    static Map<String, Object> orNullIf(boolean nullable, Map<String, Object> schema) {
        Map<String, Object> nothing = object("type", "null");
        if (!nullable || schema.isEmpty()) {
            return schema;
        }
        if (schema.get("type") instanceof String type && !schema.containsKey("enum")) {
            Map<String, Object> widened = new LinkedHashMap<>(schema);
            widened.put("type", List.of(type, "null"));
            return widened;
        }
        return object("anyOf", List.of(schema, nothing));
    }
}
