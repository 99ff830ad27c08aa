package dev.readshape.engine.layout;

import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Sql;
import dev.readshape.engine.view.RowOrder;
import dev.readshape.model.Field;
import dev.readshape.model.Relation;
import dev.readshape.model.Shape;
import dev.readshape.model.catalog.Column;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.sql.Expression;
import dev.readshape.model.sql.Token;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/** The one query that defines a shape: its key, then its JSON. Every answer must equal what this returns. */
public final class ShapeSql {
    private static final int INDENT = 2;

    private final Dialect dialect;
    private int aliases;

    private ShapeSql(Dialect dialect) {
        this.dialect = dialect;
    }

    public static String of(Shape shape, Dialect dialect) {
        return new ShapeSql(dialect).query(shape);
    }

    /** The shape's rows with the given fields as {@code c0}, {@code c1}..., and its key as {@code k0}, {@code k1}... */
    public static String rows(Shape shape, List<Field> fields, Dialect dialect) {
        return new ShapeSql(dialect).rows(shape, fields);
    }

    private String rows(Shape shape, List<Field> fields) {
        String row = alias();
        Level level = new Level(row, shape.fields());
        StringJoiner columns = new StringJoiner(", ");
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            columns.add((field.plainType().isPresent() ? level.collated(field) : level.json(field)) + " AS c" + i);
        }
        for (int i = 0; i < shape.key().size(); i++) {
            columns.add(row + "." + shape.key().get(i).sql() + " AS k" + i);
        }
        return "SELECT %s FROM %s %s".formatted(columns, shape.table().sql(), row)
                + (shape.where() == null ? "" : " WHERE " + shape.where().sql(row, row));
    }

    private String query(Shape shape) {
        String row = alias();
        Level level = new Level(row, shape.fields());
        List<String> columns = new ArrayList<>();
        List<String> conditions = new ArrayList<>();
        for (Column column : shape.key()) {
            columns.add(row + "." + column.sql());
            if (column.nullable() && shape.kind() == ShapeKind.DOCUMENT) {
                conditions.add(row + "." + column.sql() + " IS NOT NULL");
            }
        }
        columns.add(level.object() + (shape.kind() == ShapeKind.DOCUMENT ? " AS document" : " AS item"));
        if (shape.where() != null) {
            conditions.add(shape.where().sql(row, row));
        }
        return "SELECT " + String.join(", ", columns) + "\nFROM "
                + shape.table().sql() + " " + row
                + (conditions.isEmpty() ? "" : "\nWHERE " + String.join(" AND ", conditions))
                + (shape.kind() == ShapeKind.LIST ? listOrder(shape, level) : "");
    }

    private String listOrder(Shape shape, Level level) {
        StringJoiner terms = new StringJoiner(", ", "\nORDER BY ", "").setEmptyValue("");
        for (Shape.ListOrder term : shape.order()) {
            terms.add(level.collated(term.field())
                    + (term.descending() ? " DESC" : "")
                    + (term.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"));
        }
        RootRows.tieBreakers(shape).forEach(field -> terms.add(level.value(field)));
        return terms.toString();
    }

    private String alias() {
        return "t" + aliases++;
    }

    /** The fields of one row, which has the given alias. */
    private final class Level {
        private final String row;
        private final List<Field> fields;

        Level(String row, List<Field> fields) {
            this.row = row;
            this.fields = fields;
        }

        String object() {
            Map<String, String> members = new LinkedHashMap<>();
            fields.forEach(field -> members.put(field.name(), indented(json(field))));
            return dialect.jsonObject(members);
        }

        private String json(Field field) {
            if (field.plainType().isPresent()) {
                return dialect.jsonValue(value(field), field.plainType().get());
            }
            Field.Nested nested = (Field.Nested) field;
            String query = rows(
                    nested,
                    level -> (nested.bare() ? level.json(nested.fields().get(0)) : level.object()) + " AS item");
            return nested.many() ? dialect.jsonArray(query) : dialect.jsonFirst(query);
        }

        String value(Field field) {
            String value;
            if (field instanceof Field.Stored stored) {
                value = row + "." + stored.column().sql();
            } else if (field instanceof Field.Computed computed) {
                value = computed.expression().sql(this::reference);
            } else if (field instanceof Field.Nested nested) {
                value = "(" + rows(nested, level -> level.value(nested.fields().get(0))) + ")";
            } else {
                Field.Aggregate aggregate = (Field.Aggregate) field;
                String related = alias();
                Expression argument = aggregate.argument();
                String from = indented(from(aggregate.relation(), related));
                value = argument == null
                        ? "(SELECT count(*)%s)".formatted(from)
                        : dialect.aggregate(aggregate.function(), argument.sql(related, row), argument.type(), from);
            }
            Field.Fallback fallback = field.fallback();
            return fallback == null
                    ? value
                    : "coalesce(%s, %s)"
                            .formatted(value, fallback.sql(field.plainType().orElseThrow()));
        }

        /** In SQLite, a value that passes through a subquery would lose its collation. */
        String collated(Field field) {
            ColumnType type = field.plainType().orElseThrow();
            return field instanceof Field.Stored
                            || !type.kind().isDynamic()
                            || type.collationSql().isEmpty()
                    ? value(field)
                    : value(field) + " COLLATE " + type.collationSql();
        }

        private String reference(Token.Reference reference) {
            return reference instanceof Token.Sibling sibling
                    ? value(fields.stream()
                            .filter(field -> field.name().equals(sibling.field()))
                            .findFirst()
                            .orElseThrow())
                    : row + "." + reference.text();
        }

        private String rows(Field.Nested field, Function<Level, String> select) {
            String related = alias();
            return indented("\nSELECT " + select.apply(new Level(related, field.fields()))
                    + from(field.relation(), related)
                    + (field.order().isEmpty() ? "" : "\nORDER BY " + RowOrder.sql(related, field.order()))
                    + (field.limit() == Field.Nested.UNLIMITED ? "" : " LIMIT " + field.limit()));
        }

        private String from(Relation relation, String related) {
            Relation.Through through = relation.through();
            String condition;
            if (through == null) {
                condition = dialect.joinAll(related, relation.theirs(), row, relation.ours());
            } else {
                String link = alias();
                condition = "(%s) IN (SELECT %s FROM %s %s WHERE %s)"
                        .formatted(
                                Sql.columns(related, relation.theirs()),
                                Sql.columns(link, through.far()),
                                through.table().sql(),
                                link,
                                dialect.joinAll(link, through.near(), row, relation.ours()));
            }
            return "\nFROM %s %s WHERE %s".formatted(relation.table().sql(), related, condition)
                    + (relation.where() == null
                            ? ""
                            : " AND " + relation.where().sql(related, row));
        }
    }

    /** Line breaks inside quotes are data, and stay as they are. */
    private static String indented(String sql) {
        StringBuilder out = new StringBuilder();
        char quote = 0;
        for (int i = 0; i < sql.length(); i++) {
            char character = sql.charAt(i);
            if (character == quote) {
                quote = 0;
            } else if (quote == 0 && (character == '\'' || character == '"')) {
                quote = character;
            }
            out.append(character).append(character == '\n' && quote == 0 ? " ".repeat(INDENT) : "");
        }
        return out.toString();
    }
}
