package dev.readshape.sqlite;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SQLite's tables, and its judgement of a model's SQL. */
record SqliteCatalog(SqliteSource source, List<Table> tables) implements Catalog {
    private static final List<String> NUMBER_FUNCTIONS =
            List.of("count", "sum", "avg", "abs", "round", "length", "unixepoch", "julianday");
    private static final List<String> UNSTABLE_WORDS =
            List.of("current_date", "current_time", "current_timestamp", "?", ":", "@", "$");
    private static final Set<String> TIME_FUNCTIONS =
            Set.of("date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff");
    private static final List<String> CLOCK_MODIFIERS = List.of("'now'", "'localtime'", "'utc'");
    private static final int DETERMINISTIC = 0x800;

    @Override
    public boolean bracketsQuoteNames() {
        return true;
    }

    @Override
    public String nullOf(ColumnType type) {
        return "NULL";
    }

    @Override
    public ColumnType typeOf(String expression, @Nullable Table row, @Nullable Table parent) {
        String sql = "SELECT %s FROM %s %s%s"
                .formatted(
                        expression,
                        row == null ? "(SELECT 1)" : row.sql(),
                        ROW,
                        parent == null ? "" : ", " + parent.sql() + " " + PARENT);
        return source.withConnection(connection -> {
            try {
                connection.prepareStatement(sql).close();
                return givesNumbers(Token.withoutSpaces(SqlLexer.tokens(expression, true)))
                        ? SqliteTypes.ANY_NUMBER
                        : SqliteTypes.ANY;
            } catch (SQLException e) {
                if (source.translate(e).code() == ErrorCode.SOURCE_UNAVAILABLE) {
                    throw e;
                }
                throw new IllegalArgumentException(SqliteSource.message(e), e);
            }
        });
    }

    @Override
    public Optional<String> findUnstable(Expression expression, Table row, @Nullable Table parent) {
        List<Token> words = expression.words();
        for (int i = 0; i < words.size(); i++) {
            if (UNSTABLE_WORDS.stream().anyMatch(words.get(i)::is)) {
                return Optional.of(words.get(i).text());
            }
            if (words.get(i).is("in") && !words.get(i + 1).is("(")) {
                return Optional.of("the table " + words.get(i + 1).text());
            }
        }
        List<String> volatileFunctions = source.withConnection(connection -> Jdbc.strings(
                connection,
                "SELECT name FROM pragma_function_list WHERE type = 's' GROUP BY name HAVING max(flags & ?) = 0",
                DETERMINISTIC));
        return expression.calls().stream()
                .filter(call -> TIME_FUNCTIONS.contains(call.name().toLowerCase(Locale.ROOT))
                        ? readsClock(call)
                        : volatileFunctions.contains(call.name().toLowerCase(Locale.ROOT)))
                .findFirst()
                .map(call -> call.name() + "()"
                        + (TIME_FUNCTIONS.contains(call.name()) ? " with 'now' or the local zone" : ""));
    }

    /** Whether the outermost operation is arithmetic, which binds less tightly than any operator that gives text. */
    private static boolean givesNumbers(List<Token.Plain> words) {
        List<Token.Plain> outer = new ArrayList<>();
        int depth = 0;
        for (Token.Plain word : words) {
            depth -= word.is(")") || word.is("end") ? 1 : 0;
            if (depth == 0) {
                outer.add(word);
            }
            depth += word.is("(") || word.is("case") ? 1 : 0;
        }
        if (outer.size() == 2 && outer.get(0).is("(")) {
            return givesNumbers(words.subList(1, words.size() - 1));
        }
        return (outer.size() == 3 && NUMBER_FUNCTIONS.stream().anyMatch(outer.get(0)::is))
                || IntStream.range(1, outer.size() - 1)
                        .anyMatch(i -> Stream.of("+", "-", "*", "/", "%").anyMatch(outer.get(i)::is)
                                && !outer.get(i + 1).is(">"));
    }

    /** With no time given, these functions take the present one. */
    private static boolean readsClock(Expression.Call call) {
        int time = call.name().equalsIgnoreCase("strftime") ? 1 : 0;
        return call.arguments().size() <= time
                || call.arguments()
                        .get(time)
                        .get(0)
                        .text()
                        .toLowerCase(Locale.ROOT)
                        .startsWith("'subsec")
                || call.arguments().stream()
                        .flatMap(List::stream)
                        .anyMatch(token -> CLOCK_MODIFIERS.contains(token.text().toLowerCase(Locale.ROOT)));
    }
}
