package dev.readshape.sqlite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The rows that a new row would collide with in one unique index, as conditions for a trigger.
 *
 * @param inTheWay finds them before an insert
 * @param inTheWayOfUpdate finds them before an update, unless it leaves the index alone
 */
record Conflict(String inTheWay, String inTheWayOfUpdate) {
    /**
     * Leaves out each index in which colliding rows must agree on all the logged columns anyway.
     *
     * @param defaulted the {@code NOT NULL} columns that have a default
     */
    static List<Conflict> notCoveredBy(
            List<String> logged, TriggerColumns columns, List<SqliteIndex> indexes, List<String> defaulted) {
        Table table = columns.table();
        List<SqliteIndex> unique =
                new ArrayList<>(indexes.stream().filter(SqliteIndex::unique).toList());
        Column rowId = table.rowId();
        if (rowId != null) {
            boolean aliased = table.primaryKey().size() == 1
                    && !table.primaryKey().get(0).nullable()
                    && unique.stream()
                            .noneMatch(index -> table.primaryKey()
                                    .get(0)
                                    .name()
                                    .equals(index.terms().get(0).column()));
            String name = aliased ? table.primaryKey().get(0).name() : rowId.name();
            unique.add(new SqliteIndex(true, List.of(new SqliteIndex.Term(name, List.of(), "BINARY")), List.of()));
        }
        return unique.stream()
                .filter(index -> !logged.stream()
                        .allMatch(column -> index.terms().stream()
                                .anyMatch(term -> column.equals(term.column())
                                        && term.collation().equalsIgnoreCase("BINARY"))))
                .flatMap(index ->
                        Stream.concat(Stream.of(of(index, columns)), byDefaults(index, columns, defaulted).stream()))
                .toList();
    }

    private static Conflict of(SqliteIndex index, TriggerColumns columns) {
        StringJoiner same = new StringJoiner(" AND ");
        StringJoiner changed = new StringJoiner(" OR ", " AND (", ")");
        for (SqliteIndex.Term term : index.terms()) {
            UnaryOperator<String> value = row -> value(index, term, columns, row);
            same.add(
                    "%s = %s COLLATE %s".formatted(value.apply(""), value.apply("NEW"), Names.quote(term.collation())));
            changed.add("%s IS NOT %s COLLATE BINARY".formatted(value.apply("OLD"), value.apply("NEW")));
        }
        if (index.condition().isEmpty()) {
            return new Conflict(same.toString(), same.toString() + changed);
        }
        String partial = sql(index.condition(), columns, "") + " AND " + same;
        return new Conflict(partial, partial);
    }

    private static String value(SqliteIndex index, SqliteIndex.Term term, TriggerColumns columns, String row) {
        if (term.column() != null) {
            return columns.column(row, term.column());
        }
        String value = sql(term.expression(), columns, row);
        // The index never computes its terms for a row outside its condition, and they may fail for one.
        boolean guarded = !row.isEmpty() && !index.condition().isEmpty();
        return columns.expression(
                row,
                guarded ? "CASE WHEN %s THEN %s END".formatted(sql(index.condition(), columns, row), value) : value);
    }

    /**
     * {@code REPLACE} turns a NULL in a defaulted column into the default, but only after the trigger has run. The
     * default could call a function that the connection lacks, so this goes by the index's other columns alone.
     */
    private static Optional<Conflict> byDefaults(SqliteIndex index, TriggerColumns columns, List<String> defaulted) {
        List<String> unknown = defaulted.stream().filter(index::mentions).toList();
        String condition = Stream.concat(
                        Stream.of(unknown.stream()
                                .map(column -> columns.column("NEW", column) + " IS NULL")
                                .collect(joining(" OR ", "(", ")"))),
                        index.terms().stream()
                                .filter(term -> term.column() != null && !unknown.contains(term.column()))
                                .map(term -> "%s = %s COLLATE %s"
                                        .formatted(
                                                columns.column("", requireNonNull(term.column())),
                                                columns.column("NEW", requireNonNull(term.column())),
                                                Names.quote(term.collation()))))
                .collect(joining(" AND "));
        return unknown.isEmpty() ? Optional.empty() : Optional.of(new Conflict(condition, condition));
    }

    /** An index's expression, over {@code NEW}, {@code OLD} or the table. */
    private static String sql(List<Token.Plain> tokens, TriggerColumns columns, String row) {
        List<Token.Plain> words = Token.withoutSpaces(tokens);
        StringBuilder sql = new StringBuilder("(");
        for (int i = 0, word = 0; i < tokens.size(); i++) {
            Token.Plain token = tokens.get(i);
            word += token.is(Token.Kind.SPACE) ? 0 : 1;
            boolean isName = token.is(Token.Kind.WORD) || token.is(Token.Kind.QUOTED_NAME);
            boolean isQualifier =
                    isName && word < words.size() && words.get(word).is(".");
            boolean isCall = word < words.size() && words.get(word).is("(");
            boolean isType = word >= 2
                    && (words.get(word - 2).is("as") || words.get(word - 2).is("collate"));
            Optional<String> column = TriggerColumns.isRowId(columns.table(), token.content())
                    ? Optional.of(token.content())
                    : columns.table().findColumn(token.content()).map(Column::name);
            if (isName && !isType && !isCall && !isQualifier && column.isPresent()) {
                sql.append(columns.reference(row, column.get()));
            } else if (!isQualifier && !token.is(".")) {
                sql.append(token.text());
            }
        }
        return sql.append(")").toString();
    }
}
