package dev.readshape.model;

import dev.readshape.model.error.Problems;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.AccessSpec;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.value.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds where a read has each value that {@code access} names. */
final class AccessBinder {
    private AccessBinder() {}

    static @Nullable ReadAccess ofShape(ShapeSpec spec, Table table, List<Column> key, List<Field> fields) {
        return spec.access() == null
                ? null
                : new ReadAccess(
                        Problems.mapAll(spec.access().matches(), match -> column(match, spec, table, key, fields)));
    }

    static @Nullable ReadAccess ofQuery(QuerySpec spec, List<NamedQuery.Parameter> parameters) {
        return spec.access() == null
                ? null
                : new ReadAccess(Problems.mapAll(spec.access().matches(), match -> parameter(match, spec, parameters)));
    }

    private static ReadAccess.Match column(
            AccessSpec.Match match, ShapeSpec spec, Table table, List<Column> key, List<Field> fields) {
        Column column = NameBinder.column(table, match.name());
        int place = key.indexOf(column);
        String field = fields.stream()
                .filter(each ->
                        each instanceof Field.Stored stored && stored.column().equals(column))
                .map(Field::name)
                .findFirst()
                .orElse(null);
        if (place < 0 && spec.kind() == ShapeKind.LIST) {
            throw match.name()
                    .problem(
                            "`access` names %s, which is no part of the partition of %s".formatted(column, spec.name()),
                            "add it to `partition`");
        }
        if (field == null && (place < 0 || !spec.search().isEmpty())) {
            throw match.name()
                    .problem(
                            "`access` names %s, which %s does not show".formatted(column, spec.name()),
                            "add it to `fields`");
        }
        return match(match, column.name(), column.type(), place, field);
    }

    private static ReadAccess.Match parameter(
            AccessSpec.Match match, QuerySpec spec, List<NamedQuery.Parameter> parameters) {
        List<String> names = parameters.stream().map(NamedQuery.Parameter::name).toList();
        int place = names.indexOf(match.name().value());
        if (place < 0) {
            throw match.name()
                    .problem(
                            "%s has no parameter %s".formatted(spec.name(), match.name()),
                            Suggestions.hint(match.name().value(), names));
        }
        return match(match, names.get(place), parameters.get(place).type(), place, null);
    }

    private static ReadAccess.Match match(
            AccessSpec.Match match, String name, ColumnType type, int place, @Nullable String field) {
        if (!type.kind().survivesJson() || type.element() != null) {
            throw match.name()
                    .problem(
                            "%s is of type %s, which cannot equal a claim".formatted(name, type.sql()),
                            "name one that holds a single value, such as a number or text");
        }
        return new ReadAccess.Match(name, type, match.claim().value(), place, field);
    }
}
