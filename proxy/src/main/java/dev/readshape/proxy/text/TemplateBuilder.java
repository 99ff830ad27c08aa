package dev.readshape.proxy.text;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the values out of one query. A constant becomes a slot only where a parameter of its type is sure to mean the same, which
 * rules out {@code ORDER BY 1}, {@code numeric(9, 2)} and {@code interval '1 day'}. It also stays in a select list, since
 * {@code GROUP BY} must find the same expression there.
 */
final class TemplateBuilder {
    private static final ThreadLocal<Buffer> SCRATCH = ThreadLocal.withInitial(Buffer::new);
    private static final List<String> COMPARISONS =
            List.of("=", "<", ">", "<=", ">=", "<>", "!=", "@>", "<@", "&&", "@@", "~", "~*");
    private static final int MOST_SLOTS = 1000;

    /** What the last token says of a constant that comes next. */
    private enum Lead {
        NONE,
        /** It is a value. */
        VALUE,
        /** It is one if an equals sign follows. */
        CONDITION,
        /** A parenthesis would hold a value. */
        FUNCTION,
        NOT,
        DISTINCT,
        /** The next word is no keyword. */
        DOT
    }

    /** A word that bears on the constants after it. */
    private record Keyword(String word, Lead lead, @Nullable Boolean startsCondition) {}

    private static final int KEYWORD_SLOTS = 512;

    /** By their first letters and their lengths, since every word of every statement is looked up. */
    private static final List<List<Keyword>> KEYWORDS = index(
            keywords("select group order window", Lead.NONE, false),
            keywords("where having on", Lead.CONDITION, true),
            keywords("limit offset first next", Lead.VALUE, true),
            keywords("and between like ilike", Lead.VALUE, null),
            keywords("lower upper any all", Lead.FUNCTION, null),
            keywords("or", Lead.CONDITION, null),
            keywords("not", Lead.NOT, null),
            keywords("distinct", Lead.DISTINCT, null));

    private final SqlCursor cursor;
    private final Buffer text = SCRATCH.get().clear();
    private final List<Slot> slots = new ArrayList<>();
    private final BitSet parameters = new BitSet();
    private Lead lead = Lead.NONE;

    /** The statement's bytes are copied in runs. The present one starts here, and reaches to the end of the last token. */
    private int runFrom;

    private int runTo;

    /** For each open parenthesis, whether its present clause is a condition or a limit. The lowest bit is the innermost's. */
    private long inCondition;

    /** The cursor stands on the first token. */
    TemplateBuilder(SqlCursor cursor) {
        this.cursor = cursor;
        runFrom = cursor.from;
        runTo = cursor.from;
    }

    ScannedStatement build() {
        for (; cursor.type != SqlCursor.Type.END && !cursor.is(";"); cursor.next()) {
            if (!take() || slots.size() > MOST_SLOTS) {
                return ScannedStatement.OTHER;
            }
        }
        if (!StatementScanner.isLast(cursor)) {
            return ScannedStatement.OTHER;
        }
        endRun(runTo, runTo);
        if (cursor.optsOut) {
            text.put(Template.OPT_OUT);
        }
        return new ScannedStatement(
                StatementKind.SELECT,
                new Template(new Key(text.toArray())),
                cursor.text,
                slots,
                parameters.cardinality() == parameters.length() ? parameters.length() : -1,
                null);
    }

    /** Returns false where the template would not mean what the text does. */
    private boolean take() {
        if (cursor.from > runTo && (cursor.from > runTo + 1 || cursor.text[runTo] != ' ')) {
            endRun(runTo, cursor.from).put(' ');
        }
        Lead before = lead;
        lead = Lead.NONE;
        boolean isReadable = switch (cursor.type) {
            case WORD -> word(before);
            case PARAMETER -> parameter();
            case INTEGER, DECIMAL, STRING, OTHER_LITERAL -> constant(before);
            case UNREADABLE -> false;
            default -> symbol(before);
        };
        runTo = cursor.to;
        return isReadable;
    }

    private boolean word(Lead before) {
        if (before == Lead.DOT
                || (before == Lead.DISTINCT && cursor.is("on"))
                || (cursor.is("in") && list(before == Lead.NOT))) {
            return true;
        }
        List<Keyword> alike = KEYWORDS.get(slotOf(cursor.text[cursor.from], cursor.to - cursor.from));
        for (int i = 0; i < alike.size(); i++) {
            Keyword keyword = alike.get(i);
            if (cursor.is(keyword.word())) {
                lead = keyword.lead();
                Boolean startsCondition = keyword.startsCondition();
                inCondition =
                        startsCondition == null ? inCondition : startsCondition ? inCondition | 1 : inCondition & ~1;
            }
        }
        return true;
    }

    private boolean symbol(Lead before) {
        if (cursor.is("(")) {
            inCondition = inCondition << 1 | (inCondition & 1);
            lead = before == Lead.FUNCTION ? Lead.VALUE : Lead.CONDITION;
        } else if (cursor.is(")")) {
            inCondition >>>= 1;
        } else if (cursor.is(".")) {
            lead = Lead.DOT;
        } else if (cursor.type == SqlCursor.Type.OPERATOR && (cursor.is("-") ? before == Lead.VALUE : isComparison())) {
            lead = Lead.VALUE;
        }
        return true;
    }

    private boolean isComparison() {
        for (String comparison : COMPARISONS) {
            if (cursor.is(comparison)) {
                return true;
            }
        }
        return false;
    }

    private boolean constant(Lead before) {
        SqlCursor ahead = cursor.copy();
        // Across a line break, the server joins two strings into one.
        if (ahead.next() == SqlCursor.Type.STRING) {
            return false;
        }
        Slot.Type type = typeOf(cursor);
        boolean isValue = before == Lead.VALUE || (before == Lead.CONDITION && ahead.is("="));
        return type == null
                || (inCondition & 1) == 0
                || !isValue
                || add(new Slot(type, new int[] {cursor.from, cursor.to}));
    }

    private boolean parameter() {
        int index = indexOf(cursor);
        if (index < 0) {
            return false;
        }
        for (int i = 0; parameters.get(index) && i < slots.size(); i++) {
            if (slots.get(i).type() == Slot.Type.PARAMETER && slots.get(i).items()[0] == index) {
                return mark(i);
            }
        }
        parameters.set(index);
        return add(new Slot(Slot.Type.PARAMETER, new int[] {index}));
    }

    /** Takes a list of like values after {@code IN}, if there is one, as the array that the server makes of it. */
    private boolean list(boolean isNegated) {
        SqlCursor ahead = cursor.copy();
        ahead.next();
        IntStream.Builder items = IntStream.builder();
        Slot.Type type = null;
        for (boolean more = ahead.is("("); more; more = ahead.is(",")) {
            Slot.Type next = item(ahead, items);
            if (next == null || (type != null && type != next)) {
                return false;
            }
            type = next;
        }
        if (type == null || !ahead.is(")")) {
            return false;
        }
        Slot slot = new Slot(type, items.build().toArray());
        if (type.isBound()) {
            Arrays.stream(slot.items()).forEach(parameters::set);
        }
        endRun(cursor.from, cursor.from).truncate(text.length() - (isNegated ? "NOT ".length() : 0));
        text.put(isNegated ? "<> ALL(" : "= ANY(");
        cursor.to = ahead.to;
        add(slot);
        text.put(')');
        cursor.optsOut |= ahead.optsOut;
        return true;
    }

    /** Returns the type of a list of such items, and leaves the cursor on the token after it. */
    private static Slot.@Nullable Type item(SqlCursor ahead, IntStream.Builder items) {
        if (ahead.next() == SqlCursor.Type.PARAMETER) {
            int index = indexOf(ahead);
            items.add(index);
            ahead.next();
            return index < 0 ? null : Slot.Type.PARAMETERS;
        }
        Slot.Type type = typeOf(ahead);
        items.add(ahead.from).add(ahead.to);
        ahead.next();
        if (type != Slot.Type.STRING) {
            return type == Slot.Type.INTEGER || type == Slot.Type.BIGINT ? Slot.Type.INTEGERS : null;
        }
        if (!ahead.is("::")) {
            return Slot.Type.STRINGS;
        }
        ahead.next();
        boolean isUuid = ahead.is("uuid");
        ahead.next();
        return isUuid ? Slot.Type.UUIDS : null;
    }

    static Slot.@Nullable Type typeOf(SqlCursor constant) {
        if (constant.type != SqlCursor.Type.INTEGER) {
            return constant.type == SqlCursor.Type.STRING
                    ? Slot.Type.STRING
                    : constant.type == SqlCursor.Type.DECIMAL ? Slot.Type.NUMERIC : null;
        }
        try {
            return number(constant, constant.from) <= Integer.MAX_VALUE ? Slot.Type.INTEGER : Slot.Type.BIGINT;
        } catch (ArithmeticException e) {
            return Slot.Type.NUMERIC;
        }
    }

    private static int indexOf(SqlCursor parameter) {
        return (int) number(parameter, parameter.from + 1) - 1;
    }

    private static long number(SqlCursor token, int from) {
        long number = 0;
        for (int at = from; at < token.to; at++) {
            number = Math.addExact(Math.multiplyExact(number, 10), token.text[at] - '0');
        }
        return number;
    }

    private boolean add(Slot slot) {
        slots.add(slot);
        return mark(slots.size() - 1);
    }

    private boolean mark(int slot) {
        endRun(cursor.from, cursor.to)
                .put(0)
                .put(slots.get(slot).type().code)
                .putDecimal(slot)
                .put(0);
        return true;
    }

    private Buffer endRun(int to, int nextFrom) {
        text.put(cursor.text, runFrom, to);
        runFrom = nextFrom;
        return text;
    }

    private static Stream<Keyword> keywords(String words, Lead lead, @Nullable Boolean startsCondition) {
        return Stream.of(words.split(" ", -1)).map(word -> new Keyword(word, lead, startsCondition));
    }

    @SafeVarargs
    private static List<List<Keyword>> index(Stream<Keyword>... groups) {
        List<List<Keyword>> slots = Stream.<List<Keyword>>generate(ArrayList::new)
                .limit(KEYWORD_SLOTS)
                .toList();
        for (Stream<Keyword> group : groups) {
            group.forEach(keyword -> slots.get(
                            slotOf(keyword.word().charAt(0), keyword.word().length()))
                    .add(keyword));
        }
        return slots;
    }

    private static int slotOf(int firstLetter, int length) {
        return (length << 5 | (firstLetter & 31)) & (KEYWORD_SLOTS - 1);
    }
}
