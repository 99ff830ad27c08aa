package dev.readshape.proxy.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.plan.value.Buffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement as {@code pg_stat_statements} has it, where each constant has become a parameter. The proxy would have left some
 * constants in place, and the grammar demands others, so stand-ins are put back. No statement is ever run with them.
 */
public final class NormalizedStatement {
    private static final Set<String> OUTPUT_CLAUSES = Set.of("select", "group", "order", "window");
    private static final Set<String> OTHER_CLAUSES =
            Set.of("from", "join", "where", "having", "on", "limit", "offset", "fetch", "values");

    /** What stands after a word, or as the first argument of a function with that name. */
    private static final Map<String, String> AFTER = Map.ofEntries(
            Map.entry("interval", "'1'"),
            Map.entry("date", "'2000-01-01'"),
            Map.entry("timestamp", "'2000-01-01'"),
            Map.entry("timestamptz", "'2000-01-01'"),
            Map.entry("time", "'00:00'"),
            Map.entry("zone", "'UTC'"),
            Map.entry("escape", "'!'"),
            Map.entry("extract(", "year"),
            Map.entry("date_part(", "'year'"),
            Map.entry("date_trunc(", "'day'"),
            Map.entry("timezone(", "'UTC'"));

    private static final Pattern TEXT_SEARCH = Pattern.compile("\\w*to_ts(vector|query)\\(");

    /** A parameter, with the constant that it may have been, if the words before it tell. */
    private record Place(
            int from,
            int to,
            int token,
            boolean isInOutput,
            boolean isCast,
            @Nullable String constant) {}

    private final byte[] text;
    private final List<Place> places = new ArrayList<>();
    private final List<String> tokens = new ArrayList<>();
    private final BitSet constants = new BitSet();

    public NormalizedStatement(String sql) {
        text = sql.getBytes(UTF_8);
        SqlCursor cursor = new SqlCursor(text, 0, text.length);
        Deque<Boolean> enclosing = new ArrayDeque<>();
        boolean isInOutput = false;
        String before = "";
        while (cursor.next() != SqlCursor.Type.END && cursor.type != SqlCursor.Type.UNREADABLE) {
            String word = cursor.type == SqlCursor.Type.WORD && !before.equals(".") ? cursor.name() : "";
            if (cursor.type == SqlCursor.Type.PARAMETER) {
                SqlCursor ahead = cursor.copy();
                ahead.next();
                boolean isConfiguration = TEXT_SEARCH.matcher(before).matches() && (ahead.is(",") || ahead.is("::"));
                places.add(new Place(
                        cursor.from,
                        cursor.to,
                        tokens.size(),
                        isInOutput,
                        ahead.is("::"),
                        isConfiguration ? "'simple'" : AFTER.get(before)));
            } else if (cursor.is("(")) {
                enclosing.push(isInOutput);
            } else if (cursor.is(")")) {
                isInOutput = Boolean.TRUE.equals(enclosing.poll());
            } else {
                isInOutput = OUTPUT_CLAUSES.contains(word) || (isInOutput && !OTHER_CLAUSES.contains(word));
            }
            constants.set(
                    tokens.size(),
                    cursor.type == SqlCursor.Type.STRING
                            || cursor.type == SqlCursor.Type.INTEGER
                            || cursor.type == SqlCursor.Type.DECIMAL);
            tokens.add(new String(text, cursor.from, cursor.to - cursor.from, UTF_8));
            before = cursor.is("(") ? before + "(" : cursor.is(".") ? "." : word;
        }
    }

    /** What the application may have sent, the likeliest first. Only the source can tell which of them it accepts. */
    public List<ScannedStatement> variants() {
        return Stream.of(
                        with("'1'", Place::isInOutput),
                        with("1", Place::isInOutput),
                        with("", place -> false),
                        with("'1'", place -> true),
                        with("1", place -> true))
                .distinct()
                .map(sql -> sql.getBytes(UTF_8))
                .map(sql -> StatementScanner.scan(sql, 0, sql.length, true))
                .toList();
    }

    /** An expression that GROUP BY or ORDER BY repeats keeps its constants there, and the select list must have the same. */
    private Optional<String> twin(Place place) {
        int at = place.token();
        return constants.stream()
                .filter(other -> place.isInOutput()
                        && at >= 2
                        && other > at
                        && tokens.subList(at - 2, at).equals(tokens.subList(other - 2, other)))
                .mapToObj(tokens::get)
                .findFirst();
    }

    private String with(String standIn, Predicate<Place> where) {
        Buffer sql = new Buffer();
        int at = 0;
        for (Place place : places) {
            String constant = twin(place)
                    .or(() -> Optional.ofNullable(place.constant()))
                    .orElse(!place.isCast() && where.test(place) ? standIn : null);
            if (constant != null) {
                sql.put(text, at, place.from()).put(constant);
                at = place.to();
            }
        }
        return new String(sql.put(text, at, text.length).toArray(), UTF_8);
    }
}
