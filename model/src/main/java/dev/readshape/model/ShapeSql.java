package dev.readshape.model;

import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.Token;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/** The one query that defines a shape: its key, then its JSON. Every answer must equal what this returns, so it owes
 * nothing to the plan. */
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
        shape.tieBreakers().forEach(field -> terms.add(level.value(field)));
        return terms.toString();
    }

    private String order(String alias, Field.Nested field) {
        return new SqlPrinter(dialect).order(ShapePlanner.order(field), SqlPrinter.row(alias));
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

        String collated(Field field) {
            return field instanceof Field.Stored
                    ? value(field)
                    : dialect.collated(value(field), field.plainType().orElseThrow());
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
                    + (field.order().isEmpty() ? "" : "\nORDER BY " + order(related, field))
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
                                String.join(
                                        ", ",
                                        dialect.soughtAll(
                                                column -> link + "." + column.sql(), through.far(), relation.theirs())),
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
