package dev.readshape.sqlite;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Token;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An index, with the parts that only its SQL reveals.
 *
 * @param condition a partial index's {@code WHERE}; empty for a full one
 */
record SqliteIndex(boolean unique, List<Term> terms, List<Token.Plain> condition) {
    /** A column, or else an expression. */
    record Term(@Nullable String column, List<Token.Plain> expression, String collation) {}

    static List<SqliteIndex> read(Connection connection, String table) throws SQLException {
        return Jdbc.list(
                connection,
                """
                SELECT l.name, l."unique", coalesce(s.sql, '') FROM pragma_index_list(?) l
                LEFT JOIN sqlite_schema s ON s.type = 'index' AND s.name = l.name ORDER BY l.name""",
                index -> read(
                        connection,
                        index.getString(1),
                        index.getBoolean(2),
                        SqlLexer.SQLITE.tokens(index.getString(3))),
                table);
    }

    /** Whether a term or the condition may read the column. */
    boolean mentions(String column) {
        return terms.stream().anyMatch(term -> column.equals(term.column()))
                || Stream.concat(condition.stream(), terms.stream().flatMap(term -> term.expression().stream()))
                        .anyMatch(token -> token.content().equalsIgnoreCase(column));
    }

    /** Whether its first term is an expression over the column, or the column in its own collation. */
    boolean startsWith(Column column) {
        Term first = terms.get(0);
        if (first.column() != null) {
            String own = column.type().collationSql();
            return first.column().equals(column.name())
                    && first.collation().equalsIgnoreCase(own.isEmpty() ? "BINARY" : own);
        }
        List<Token.Plain> words = Token.withoutSpaces(first.expression());
        return IntStream.range(0, words.size())
                .filter(i -> words.get(i).is(Token.Kind.WORD) || words.get(i).is(Token.Kind.QUOTED_NAME))
                .filter(i -> i + 1 == words.size() || !words.get(i + 1).is("("))
                .anyMatch(i -> words.get(i).content().equalsIgnoreCase(column.name()));
    }

    /** The comma-separated parts in a {@code CREATE} statement's first parenthesis. */
    static List<List<Token.Plain>> definitions(List<Token.Plain> create) {
        int open = indexOf(create, "(");
        return open < 0 ? List.of() : Expression.splitAtCommas(create, open);
    }

    private static SqliteIndex read(Connection connection, String name, boolean unique, List<Token.Plain> create)
            throws SQLException {
        List<List<Token.Plain>> written = definitions(create);
        List<Term> terms = Jdbc.list(
                connection,
                "SELECT seqno, name, coll FROM pragma_index_xinfo(?) WHERE key ORDER BY seqno",
                term -> new Term(
                        term.getString(2),
                        term.getString(2) == null ? withoutDirection(written.get(term.getInt(1))) : List.of(),
                        term.getString(3)),
                name);
        int where = indexOf(create, "where");
        return new SqliteIndex(unique, terms, where < 0 ? List.of() : create.subList(where + 1, create.size()));
    }

    private static List<Token.Plain> withoutDirection(List<Token.Plain> term) {
        return term.stream()
                .filter(token -> !token.is("asc") && !token.is("desc"))
                .toList();
    }

    /** Where a keyword or a symbol first stands; negative where it does not. */
    static int indexOf(List<Token.Plain> tokens, String word) {
        return IntStream.range(0, tokens.size())
                .filter(i -> tokens.get(i).is(word))
                .findFirst()
                .orElse(-1);
    }
}
