package dev.readshape.proxy.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A query without its values and its comments. A slot is a NUL, its type's code, its index and another NUL, so no text that a client
 * sends can pass for one.
 */
public record Template(Key text) {
    static final String OPT_OUT = " /* readshape: pass */";

    private static final Pattern SLOT = Pattern.compile("\0(.)(\\d+)\0");
    private static final int MOST_SHOWN_CHARS = 2000;

    /** Each of these makes a query write, or take locks that a later write relies on. */
    private static final Set<String> ACTIVE_WORDS = Set.of("insert", "update", "delete", "merge", "into");

    /** Says whether a name, called or not, may stand for something that writes or changes the session. */
    @FunctionalInterface
    public interface NameTest {
        boolean mayAct(String name, boolean isCalled);
    }

    /** From its {@link #saved} form. */
    public static Template of(String saved) {
        return new Template(new Key(saved.getBytes(ISO_8859_1)));
    }

    public String saved() {
        return new String(text.bytes(), ISO_8859_1);
    }

    public int bytes() {
        return text.bytes().length;
    }

    public boolean optsOut() {
        return saved().endsWith(OPT_OUT);
    }

    /** By their indexes. */
    public List<Slot.Type> slots() {
        Map<Integer, Slot.Type> types = new TreeMap<>();
        SLOT.matcher(saved())
                .results()
                .forEach(slot -> types.put(
                        Integer.parseInt(slot.group(2)),
                        Stream.of(Slot.Type.values())
                                .filter(type -> type.code == slot.group(1).charAt(0))
                                .findFirst()
                                .orElseThrow()));
        return List.copyOf(types.values());
    }

    /** Its SQL, with what the function gives for each slot's index. */
    public String sql(IntFunction<String> placeholders) {
        return SLOT.matcher(new String(text.bytes(), UTF_8))
                .replaceAll(slot -> Matcher.quoteReplacement(placeholders.apply(Integer.parseInt(slot.group(2)))));
    }

    /** Its SQL for people. A constant that has stayed in it may be a secret too, so it is hidden. */
    public String shown() {
        String sql = withoutConstants(sql(index -> "$" + (index + 1))) + (optsOut() ? OPT_OUT : "");
        return sql.length() > MOST_SHOWN_CHARS ? sql.substring(0, MOST_SHOWN_CHARS) + "…" : sql;
    }

    /** Puts a question mark in place of each constant in some SQL, or in words about it. */
    public static String withoutConstants(String sql) {
        byte[] bytes = sql.getBytes(UTF_8);
        Buffer shown = new Buffer();
        SqlCursor cursor = new SqlCursor(bytes, 0, bytes.length);
        while (cursor.next() != SqlCursor.Type.END && cursor.type != SqlCursor.Type.UNREADABLE) {
            shown.put(cursor.isApart ? " " : "");
            switch (cursor.type) {
                case INTEGER, DECIMAL, STRING, OTHER_LITERAL -> shown.put('?');
                default -> shown.put(bytes, cursor.from, cursor.to);
            }
        }
        return shown.put(cursor.type == SqlCursor.Type.END ? "" : "…").toString();
    }

    /** Whether it is sure to write nothing, and to leave its session as it is. */
    public boolean isHarmless(NameTest names) {
        SqlCursor cursor = new SqlCursor(text.bytes(), 0, bytes());
        for (cursor.next(); cursor.type != SqlCursor.Type.END; ) {
            SqlCursor.Type type = cursor.type;
            String name = type == SqlCursor.Type.WORD || type == SqlCursor.Type.QUOTED_NAME ? cursor.name() : null;
            if (cursor.is("\0")) {
                cursor.next();
            }
            cursor.next();
            if (type == SqlCursor.Type.UNREADABLE
                    || (name != null
                            && ((type == SqlCursor.Type.WORD && ACTIVE_WORDS.contains(name))
                                    || names.mayAct(name, cursor.is("("))))) {
                return false;
            }
        }
        return true;
    }
}
