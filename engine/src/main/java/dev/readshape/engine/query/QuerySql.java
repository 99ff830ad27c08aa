package dev.readshape.engine.query;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.layout.ShapeSql;
import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Sql;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.value.Value;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.catalog.ValueKind;
import dev.readshape.model.spec.Aggregation;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query as SQL over a shape's rows. Every value from the request is a parameter. */
public record QuerySql(Columns columns, Dialect dialect) {
    public static final ColumnType COUNT = ColumnType.of("bigint", ValueKind.BIGINT);

    private static final ColumnType JSON = ColumnType.of("json", ValueKind.JSON);
    private static final ColumnType EXACT = ColumnType.of("numeric", ValueKind.DECIMAL);

    /** {@code FROM} and {@code WHERE} for the rows that pass a filter: those of one key, or with null, all. */
    public Sql from(@Nullable Key key, Filter filter) {
        Sql from = rows();
        List<Value> values = key == null ? List.of() : key.values();
        for (int i = 0; i < values.size(); i++) {
            from = from.then(" ", keyTest(i, values.subList(i, i + 1))).within("", " AND");
        }
        return from.then(" ", filter.sql(dialect));
    }

    /** Selects the key of each row that passes a filter, among some that include the given keys. */
    public Sql matching(List<Key> keys, Filter filter) {
        String key = IntStream.range(0, columns.shape().key().size())
                .mapToObj(i ->
                        dialect.selectable("k" + i, columns.shape().key().get(i).type()))
                .collect(joining(", "));
        Sql among = rows().within("SELECT " + key, " ").then("", filter.sql(dialect));
        for (int i = 0; i < columns.shape().key().size(); i++) {
            int part = i;
            among = among.and(keyTest(
                    i,
                    keys.stream()
                            .map(each -> each.values().get(part))
                            .distinct()
                            .toList()));
        }
        return among;
    }

    private Sql rows() {
        return Sql.of(
                " FROM (" + dialect.escape(ShapeSql.rows(columns.shape(), columns.all(), dialect)) + ") listed WHERE");
    }

    /** Where SQLite has no type to go by, an integer in a key stands for its digits too. */
    private Sql keyTest(int part, List<Value> values) {
        ColumnType type = columns.shape().key().get(part).type();
        List<Value> spellings = values.stream()
                .flatMap(value -> type.kind() == ValueKind.ANY && value.isInteger()
                        ? Stream.of(value, Value.of(value.plain()))
                        : Stream.of(value))
                .toList();
        return new Sql(
                "k" + part + " IN (" + String.join(", ", Collections.nCopies(spellings.size(), dialect.parameter(type)))
                        + ")",
                spellings);
    }

    public Sql select(Query query, Sql from) {
        String outputs = query.outputs().stream()
                .map(output -> dialect.selectable(term(output.term()), type(output.term())))
                .collect(joining(", "));
        String order = query.order().stream()
                .map(sort -> term(sort.term())
                        + (sort.descending() ? " DESC" : "")
                        + (sort.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
                .collect(joining(", "));

        return from.within(
                "SELECT " + outputs,
                groupBy(query) + (order.isEmpty() ? "" : " ORDER BY " + order) + " LIMIT " + query.limit() + " OFFSET "
                        + query.offset());
    }

    /** The number of rows or groups before any limit. */
    public Sql count(Query query, Sql from) {
        return query.isGrouped()
                ? from.within("SELECT count(*) FROM (SELECT count(*)", groupBy(query) + ") groups")
                : from.within("SELECT count(*)", "");
    }

    /** The type in which a term is read. */
    public ColumnType type(Query.Term term) {
        if (term.function() == Aggregation.COUNT) {
            return COUNT;
        }
        ColumnType type = columns.plain(term.column()).map(Columns.Plain::type).orElse(JSON);
        return type.kind().isExactNumber() ? EXACT : type;
    }

    private static String groupBy(Query query) {
        return !query.isGrouped() || query.groupColumns().isEmpty()
                ? ""
                : query.groupColumns().stream()
                        .map(column -> "listed.c" + column)
                        .collect(joining(", ", " GROUP BY ", ""));
    }

    /** The qualifier keeps {@code ORDER BY} from taking a selected cast for the column of the same name. */
    private String term(Query.Term term) {
        String column = term.column() < 0 ? "*" : "listed.c" + term.column();
        return term.function() == null ? column : term.function().sql(column, type(term));
    }
}
