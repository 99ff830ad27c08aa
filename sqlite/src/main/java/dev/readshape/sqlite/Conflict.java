package dev.readshape.sqlite;

import dev.readshape.model.catalog.Column;
import dev.readshape.model.catalog.Names;
import dev.readshape.model.catalog.Table;
import dev.readshape.model.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/**
 * The rows that a new row would collide with in one unique index, as conditions for a trigger.
 *
 * @param inTheWay finds them before an insert
 * @param inTheWayOfUpdate finds them before an update, unless it leaves the index alone
 */
record Conflict(String inTheWay, String inTheWayOfUpdate) {
    /** Leaves out each index in which colliding rows must agree on all the logged columns anyway. */
    static List<Conflict> notCoveredBy(List<String> logged, Table table, List<SqliteIndex> indexes) {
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
                .map(index -> of(index, table))
                .toList();
    }

    private static Conflict of(SqliteIndex index, Table table) {
        StringJoiner same = new StringJoiner(" AND ");
        StringJoiner changed = new StringJoiner(" OR ", " AND (", ")");
        for (SqliteIndex.Term term : index.terms()) {
            UnaryOperator<String> value = row ->
                    term.column() == null ? sql(term.expression(), table, row) : row + Names.quote(term.column());
            same.add("%s = %s COLLATE %s"
                    .formatted(value.apply(""), value.apply("NEW."), Names.quote(term.collation())));
            changed.add("%s IS NOT %s COLLATE BINARY".formatted(value.apply("OLD."), value.apply("NEW.")));
        }
        if (index.condition().isEmpty()) {
            return new Conflict(same.toString(), same.toString() + changed);
        }
        // The index never computes its terms for a row outside its condition, and they may fail for one.
        String partial = "%s AND %s AND %s"
                .formatted(sql(index.condition(), table, "NEW."), sql(index.condition(), table, ""), same);
        return new Conflict(partial, partial);
    }

    /** An index's expression, over the row that the prefix names. */
    private static String sql(List<Token.Plain> tokens, Table table, String row) {
        List<Token.Plain> words =
                tokens.stream().filter(token -> !token.is(Token.Kind.SPACE)).toList();
        StringBuilder sql = new StringBuilder("(");
        for (int i = 0, word = 0; i < tokens.size(); i++) {
            Token.Plain token = tokens.get(i);
            word += token.is(Token.Kind.SPACE) ? 0 : 1;
            boolean isName = token.is(Token.Kind.WORD) || token.is(Token.Kind.QUOTED_NAME);
            boolean isQualifier =
                    isName && word < words.size() && words.get(word).is(".");
            boolean isCall = word < words.size() && words.get(word).is("(");
            if (isName
                    && !isCall
                    && !isQualifier
                    && table.findColumn(token.content()).isPresent()) {
                sql.append(row).append(Names.quote(token.content()));
            } else if (!isQualifier && !token.is(".")) {
                sql.append(token.text());
            }
        }
        return sql.append(")").toString();
    }
}
