package dev.readshape.model;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.FieldSpec;
import dev.readshape.model.spec.SortSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Binds the fields of one level of a shape, and through them the levels below. */
final class FieldBinder {
    private final Catalog catalog;
    private final Table table;
    private final EarlierFields earlier;
    private boolean anyFailed;

    FieldBinder(Catalog catalog, Table table) {
        this.catalog = catalog;
        this.table = table;
        earlier = new EarlierFields(catalog);
    }

    List<Field> fields(List<FieldSpec> specs) {
        Problems problems = new Problems();
        List<Field> fields = new ArrayList<>();
        for (FieldSpec spec : specs) {
            if (anyFailed && spec instanceof FieldSpec.Computed) {
                continue; // It may name the field that failed.
            }
            Optional<Field> field = problems.attempt(() -> field(spec));
            field.ifPresent(fields::add);
            anyFailed |= field.isEmpty();
        }
        problems.throwIfAny();
        return List.copyOf(fields);
    }

    static boolean nullsFirst(ColumnType type, SortSpec term) {
        return requireNonNullElse(term.nullsFirst(), type.rules().sortsNullsFirst() != term.descending());
    }

    private Field field(FieldSpec spec) {
        String name = spec.name().value();
        Field field;
        if (spec instanceof FieldSpec.Stored stored) {
            field = new Field.Stored(name, NameBinder.column(table, stored.column()));
        } else if (spec instanceof FieldSpec.Computed computed) {
            field = computed(name, computed);
        } else if (spec instanceof FieldSpec.Nested nested) {
            field = nested(name, nested);
        } else {
            field = aggregate(name, (FieldSpec.Aggregate) spec);
        }
        checkFallback(field);
        boolean isTheColumn =
                field instanceof Field.Stored stored && stored.column().name().equalsIgnoreCase(name);
        if (!isTheColumn) {
            field.plainType().ifPresent(type -> earlier.add(field, type));
        }
        return field;
    }

    private Field computed(String name, FieldSpec.Computed spec) {
        Expression expression = new ExpressionBinder(catalog, table, null, earlier.types())
                .value(spec.sql(), tokens -> earlier.expand(tokens, name, spec.sql()));
        return new Field.Computed(name, expression, fallback(spec.fallback()));
    }

    private Field nested(String name, FieldSpec.Nested spec) {
        Table related = NameBinder.table(catalog, spec.relation().table());
        Problems problems = new Problems();
        Optional<Relation> relation =
                problems.attempt(() -> new RelationBinder(catalog, table, related).bind(spec.relation(), !spec.many()));
        List<SortKey> order = new ArrayList<>(problems.attemptEach(spec.order(), term -> sortKey(related, term)));
        Optional<List<Field>> fields = problems.attempt(() -> new FieldBinder(catalog, related).fields(spec.fields()));
        problems.throwIfAny();
        for (Column column : related.identity().isEmpty() ? shownColumns(fields.orElseThrow()) : related.identity()) {
            if (order.stream().noneMatch(term -> term.column().equals(column))) {
                order.add(new SortKey(column, false, column.type().rules().sortsNullsFirst()));
            }
        }
        return new Field.Nested(
                name,
                spec.many(),
                relation.orElseThrow(),
                List.copyOf(order),
                spec.limit(),
                fields.orElseThrow(),
                spec.bare(),
                fallback(spec.fallback()));
    }

    /** Where a table has no key, rows that tie on all that is shown of them can stand in any order. */
    private static List<Column> shownColumns(List<Field> fields) {
        return fields.stream()
                .flatMap(field -> field.ownColumns().stream())
                .filter(column -> column.type().kind().isComparable())
                .toList();
    }

    private SortKey sortKey(Table related, SortSpec term) {
        Column column = NameBinder.column(related, term.name());
        if (!column.type().kind().isComparable()) {
            new ExpressionBinder(catalog, related, null, Map.of())
                    .typeOf("rank() OVER (ORDER BY %s.%s)".formatted(Catalog.ROW, column.sql()), term.name());
        }
        return new SortKey(column, term.descending(), nullsFirst(column.type(), term));
    }

    private Field aggregate(String name, FieldSpec.Aggregate spec) {
        Table related = NameBinder.table(catalog, spec.relation().table());
        ExpressionBinder expressions = new ExpressionBinder(catalog, related, null, Map.of());
        Problems problems = new Problems();
        Optional<Relation> relation =
                problems.attempt(() -> new RelationBinder(catalog, table, related).bind(spec.relation(), false));
        Optional<Expression> argument = Optional.ofNullable(spec.column())
                .flatMap(column -> problems.attempt(() -> Expression.of(NameBinder.column(related, column))))
                .or(() ->
                        Optional.ofNullable(spec.of()).flatMap(sql -> problems.attempt(() -> expressions.value(sql))));
        problems.throwIfAny();
        String call = spec.function().id() + "(%s)";
        ColumnType type = expressions.typeOf(
                call.formatted(argument.map(of -> catalog.probe(of.tokens())).orElse("*")),
                spec.name()
                        .with(call.formatted(argument.map(Expression::toString).orElse("*"))));
        // A minimum is meant for what its terms are.
        type = type.kind() == ValueKind.ANY
                        && argument.filter(of -> of.type().rules().isStray("")).isPresent()
                ? expressions.typeOf("count(*)", spec.name())
                : type;
        return new Field.Aggregate(
                name, spec.function(), relation.orElseThrow(), argument.orElse(null), type, fallback(spec.fallback()));
    }

    private static Field.@Nullable Fallback fallback(@Nullable Text written) {
        return written == null ? null : new Field.Fallback(written);
    }

    private void checkFallback(Field field) {
        Field.Fallback fallback = field.fallback();
        if (fallback != null) {
            ColumnType type = field.plainType()
                    .orElseThrow(() -> fallback.value()
                            .problem("only a plain value can have a default", "use `value`, or remove `default`"));
            new ExpressionBinder(catalog, table, null, Map.of())
                    .typeOf("coalesce(%s, %s)".formatted(catalog.nullOf(type), fallback.sql(type)), fallback.value());
        }
    }
}
