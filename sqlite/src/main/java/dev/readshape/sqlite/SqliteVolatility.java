package dev.readshape.sqlite;

import dev.readshape.plan.source.Description.ClockUse;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.Token;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What can change the value of some SQL while the rows do not.
 *
 * @param unstable words for what does so whatever the time; null where nothing does
 * @param clockReader words for the first thing that reads the clock; null where nothing does
 */
record SqliteVolatility(
        @Nullable String unstable, ClockUse clock, @Nullable String clockReader) {
    private static final SqliteVolatility NONE = new SqliteVolatility(null, ClockUse.NONE, null);
    private static final Set<String> TIME_FUNCTIONS =
            Set.of("date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff");
    private static final int DETERMINISTIC = 0x800;

    /** Takes tokens without spaces. */
    static SqliteVolatility of(Connection connection, List<Token> words) throws SQLException {
        List<String> volatileFunctions = Jdbc.strings(
                connection,
                "SELECT name FROM pragma_function_list WHERE type = 's' GROUP BY name HAVING max(flags & ?) = 0",
                DETERMINISTIC);
        return Stream.concat(
                        words.stream().map(SqliteVolatility::ofWord),
                        Expression.calls(words).stream().map(call -> ofCall(call, volatileFunctions)))
                .reduce(NONE, SqliteVolatility::and);
    }

    private SqliteVolatility and(SqliteVolatility other) {
        return new SqliteVolatility(
                unstable == null ? other.unstable : unstable,
                clock.compareTo(other.clock) >= 0 ? clock : other.clock,
                clockReader == null ? other.clockReader : clockReader);
    }

    private static SqliteVolatility ofWord(Token word) {
        if (word.is("current_date")) {
            return new SqliteVolatility(null, ClockUse.DATE, word.text());
        }
        return word.is("current_time") || word.is("current_timestamp")
                ? new SqliteVolatility(null, ClockUse.TIME, word.text())
                : NONE;
    }

    private static SqliteVolatility ofCall(Expression.Call call, List<String> volatileFunctions) {
        String name = call.name().toLowerCase(Locale.ROOT);
        if (TIME_FUNCTIONS.contains(name)) {
            return ofTimeFunction(name, call.arguments());
        }
        return volatileFunctions.contains(name) ? new SqliteVolatility(name + "()", ClockUse.NONE, null) : NONE;
    }

    private static SqliteVolatility ofTimeFunction(String name, List<List<Token>> arguments) {
        int first = Math.min(arguments.size(), name.equals("strftime") ? 1 : 0);
        int last = Math.min(arguments.size(), name.equals("timediff") ? 2 : first + 1);
        List<Token> times =
                arguments.subList(first, last).stream().flatMap(List::stream).toList();
        List<List<Token>> modifiers = arguments.subList(last, arguments.size());
        String words = name + "() with 'now' or the local zone";
        if (modifiers.stream().flatMap(List::stream).anyMatch(token -> spells(token, "localtime|utc"))) {
            return new SqliteVolatility(words, ClockUse.NONE, null);
        }
        boolean takesNumber = !modifiers.isEmpty() && isConstant(modifiers.get(0), "unixepoch"::equalsIgnoreCase);
        // With no time given, these functions take the present one. A parameter can ask for it too, and in a probe it
        // is a NULL.
        boolean isOpen = times.stream().anyMatch(token -> token.text().startsWith(":"))
                || (times.size() == 1 && times.get(0).is("null"));
        if (!times.isEmpty()
                && (takesNumber || !isOpen)
                && times.stream().noneMatch(token -> spells(token, "now|subsec(ond)?"))) {
            return NONE;
        }
        boolean showsDate =
                name.equals("date") || (first > 0 && isConstant(arguments.get(0), TimeValues::showsDateAlone));
        boolean byDay =
                showsDate && modifiers.stream().allMatch(modifier -> isConstant(modifier, TimeValues::movesWholeDays));
        return new SqliteVolatility(null, byDay ? ClockUse.DATE : ClockUse.TIME, words);
    }

    /** SQLite takes a name in double quotes as text where no column has it. */
    private static boolean spells(Token token, String pattern) {
        return token instanceof Token.Plain plain
                && (plain.is(Token.Kind.STRING) || plain.is(Token.Kind.QUOTED_NAME))
                && plain.content().toLowerCase(Locale.ROOT).matches(pattern);
    }

    private static boolean isConstant(List<Token> argument, Predicate<String> test) {
        return argument.size() == 1
                && argument.get(0) instanceof Token.Plain text
                && text.is(Token.Kind.STRING)
                && test.test(text.content());
    }
}
