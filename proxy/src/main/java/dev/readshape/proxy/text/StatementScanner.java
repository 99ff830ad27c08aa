package dev.readshape.proxy.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells what kind of statement some text is. */
public final class StatementScanner {
    private static final int MOST_COMMAND_WORDS = 12;
    private static final Pattern BEGIN = Pattern.compile(
            "(begin( work| transaction)?+|start transaction)(?! ,)(( ,)? (isolation level read committed|read only|read write))*");
    private static final Pattern END = Pattern.compile("(commit|end|rollback|abort)( work| transaction)?");
    private static final Pattern HARMLESS = Pattern.compile("|(show|savepoint|release|rollback to) .*");

    /** The server may convert or shorten any other name, so that it would not be the one that a Parse message gave. */
    private static final Pattern DEALLOCATE = Pattern.compile("deallocate (?!all$)\"?+(\\p{ASCII}{1,63})");

    private StatementScanner() {}

    /**
     * Tells what the text between two offsets is.
     *
     * @param isPlain whether the session's encoding is UTF-8, and its strings take a backslash for itself
     */
    public static ScannedStatement scan(byte[] text, int from, int to, boolean isPlain) {
        for (int at = from; !isPlain && at < to; at++) {
            if (text[at] < 0 || text[at] == '\\') {
                return ScannedStatement.OTHER;
            }
        }
        SqlCursor cursor = new SqlCursor(text, from, to);
        cursor.next();
        if (cursor.is("select") || cursor.is("with") || cursor.is("(") || cursor.is("values") || cursor.is("table")) {
            return new TemplateBuilder(cursor).build();
        }
        return cursor.is("insert") || cursor.is("update") || cursor.is("delete") || cursor.is("merge")
                ? ScannedStatement.of(StatementKind.WRITE)
                : command(cursor);
    }

    /** The command tag of a statement of the kind {@link StatementKind#BEGIN}. */
    public static String beginTag(byte[] text, int from, int to) {
        SqlCursor cursor = new SqlCursor(text, from, to);
        cursor.next();
        return cursor.is("start") ? "START TRANSACTION" : "BEGIN";
    }

    /** Whether the statement ends at the cursor, and no other follows it. */
    static boolean isLast(SqlCursor cursor) {
        while (cursor.is(";")) {
            cursor.next();
        }
        return cursor.type == SqlCursor.Type.END;
    }

    private static ScannedStatement command(SqlCursor cursor) {
        List<String> words = new ArrayList<>();
        boolean isSetting = cursor.is("set") || cursor.is("reset");
        for (; cursor.type != SqlCursor.Type.END && !cursor.is(";"); cursor.next()) {
            if (cursor.type == SqlCursor.Type.UNREADABLE || words.size() == MOST_COMMAND_WORDS) {
                return ScannedStatement.OTHER;
            }
            // A name in quotes is no keyword.
            words.add(cursor.type == SqlCursor.Type.QUOTED_NAME ? '"' + cursor.name() : cursor.name());
        }
        if (!isLast(cursor)) {
            return ScannedStatement.OTHER;
        }
        String command = String.join(" ", words);
        Matcher deallocate = DEALLOCATE.matcher(command);
        if (words.size() == 2 && deallocate.matches()) {
            return new ScannedStatement(StatementKind.HARMLESS, null, new byte[0], List.of(), 0, deallocate.group(1));
        }
        return ScannedStatement.of(isSetting ? StatementKind.SETTING : kindOf(command));
    }

    private static StatementKind kindOf(String command) {
        if (BEGIN.matcher(command).matches()) {
            return StatementKind.BEGIN;
        }
        if (END.matcher(command).matches()) {
            return command.startsWith("commit") || command.startsWith("end")
                    ? StatementKind.COMMIT
                    : StatementKind.ROLLBACK;
        }
        return HARMLESS.matcher(command).matches() ? StatementKind.HARMLESS : StatementKind.OTHER;
    }
}
