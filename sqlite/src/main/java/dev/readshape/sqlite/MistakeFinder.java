package dev.readshape.sqlite;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the line of a mistake from SQLite's message, since the driver does not pass on its position. */
record MistakeFinder(Connection connection, Statement statement) {
    /** The name after a colon, or that of a function, or a word in quotes. */
    private static final Pattern CULPRIT =
            Pattern.compile("near \"(.+)\": syntax error|: \"?([^\"(]+)|(\\w+)\\(\\)", Pattern.DOTALL);

    /** From 0, which is also the line of a mistake that cannot be placed. */
    int line(String message) {
        List<Token.Plain> words = statement.words();
        Matcher culprit = CULPRIT.matcher(message);
        if (message.equals("incomplete input")) {
            return statement.lineOfWord(words.size() - 1);
        }
        if (!culprit.find()) {
            return 0;
        }
        IntPredicate isCulprit = culprit.group(1) != null
                ? i -> words.get(i).text().equals(culprit.group(1)) && failsAlike(words.subList(0, i + 1), message)
                : i -> startsName(words, i, requireNonNullElse(culprit.group(2), culprit.group(3)));
        return statement.lineOfWord(
                IntStream.range(0, words.size()).filter(isCulprit).findFirst().orElse(0));
    }

    /** Whether the whole of a name, with its qualifiers, starts at this word. */
    private static boolean startsName(List<Token.Plain> words, int start, String name) {
        StringBuilder written = new StringBuilder(words.get(start).content());
        for (int i = start + 1; TableReference.at(words, i).is("."); i += 2) {
            written.append('.').append(TableReference.at(words, i + 1).content());
        }
        return !TableReference.at(words, start - 1).is(".")
                && written.toString().equalsIgnoreCase(name);
    }

    private boolean failsAlike(List<Token.Plain> start, String message) {
        int words = start.size();
        StringBuilder sql = new StringBuilder();
        for (int i = 0; words > 0; i++) {
            sql.append(statement.tokens().get(i).text());
            words -= statement.tokens().get(i).is(Token.Kind.SPACE) ? 0 : 1;
        }
        try {
            connection.prepareStatement(sql.toString()).close();
            return false;
        } catch (SQLException e) {
            return SqliteSource.message(e).equals(message);
        }
    }
}
