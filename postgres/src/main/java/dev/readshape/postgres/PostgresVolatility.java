package dev.readshape.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Description.ClockUse;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What can change the result of some SQL while the rows stay the same. It goes by names, so it may find too much.
 *
 * @param unstable words that fit after "it uses"; null where only the clock can, if anything
 * @param clockReader the function or the keyword behind {@code clock}
 */
record PostgresVolatility(
        @Nullable String unstable, ClockUse clock, @Nullable String clockReader) {
    private static final Set<String> CLOCK_WORDS =
            Set.of("current_time", "current_timestamp", "localtime", "localtimestamp");
    private static final Set<String> CLOCK_FUNCTIONS = Set.of("now", "transaction_timestamp", "statement_timestamp");
    private static final Set<String> SESSION_WORDS = words("""
            current_user current_role session_user system_user user current_schema current_catalog tablesample
            regclass regcollation regnamespace regoper regoperator regproc regprocedure regrole regtype""");
    private static final Set<String> SYSTEM_COLUMNS = words("ctid tableoid xmin xmax cmin cmax");
    private static final Set<String> TIME_TYPES = words("date time timetz timestamp timestamptz");

    /** Built-in functions that are not immutable only because of settings that every connection fixes. */
    private static final Set<String> STEADY_FUNCTIONS = words("""
            to_char to_date to_number to_timestamp make_timestamptz date_add date_subtract
            concat concat_ws format array_to_string convert convert_from convert_to quote_literal quote_nullable pg_typeof
            to_json to_jsonb array_to_json row_to_json json_build_object jsonb_build_object json_build_array jsonb_build_array
            json_agg jsonb_agg json_object_agg jsonb_object_agg json_agg_strict jsonb_agg_strict
            json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset
            json_populate_record jsonb_populate_record json_populate_recordset jsonb_populate_recordset""");

    static final Pattern RELATIVE_TIME = Pattern.compile("(?i)\\b(now|today|tomorrow|yesterday)\\b");

    /**
     * A built-in name with an immutable form has its other forms depend only on the time zone, or on the like. An
     * aggregate is always marked immutable, whatever it calls. {@code t.f} calls a function of a row. No text shows where
     * a cast or a comparison applies, so each one counts that is for the types at hand. Those in C read only settings.
     */
    private static final String UNSTABLE = """
            WITH given AS (SELECT ?::text[] AS calls, ?::text[] AS steady, ?::text[] AS names, ?::text AS symbols),
            at_hand AS (
              SELECT t.oid FROM pg_type t, given WHERE t.oid >= 16384 AND (typname = ANY (names) OR format_type(t.oid, -1) = ANY (names))
              UNION SELECT prorettype FROM pg_proc, given WHERE proname = ANY (calls) AND prorettype >= 16384),
            implied(name, code, types) AS (
              SELECT 'the operator ' || oprname, oprcode::oid, ARRAY[oprleft, oprright] FROM pg_operator, given
              WHERE oid >= 16384 AND (strpos(symbols, oprname) > 0 OR oprname ~ '^([<>=]+|!?~~\\*?)$')
              UNION ALL
              SELECT format('the cast from %s to %s', castsource::regtype, casttarget::regtype), castfunc, ARRAY[castsource, casttarget]
              FROM pg_cast WHERE oid >= 16384)
            SELECT proname || '()' FROM pg_proc, given WHERE proname = ANY (calls) AND pronamespace = 'pg_catalog'::regnamespace
            GROUP BY proname, steady HAVING bool_or(provolatile = 'v') OR NOT (bool_or(provolatile = 'i') OR proname = ANY (steady))
            UNION ALL
            SELECT f.proname || '()' FROM given, pg_proc f LEFT JOIN pg_aggregate a ON aggfnoid = f.oid
            JOIN pg_proc part ON part.oid IN (f.oid, aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn)
            WHERE f.pronamespace <> 'pg_catalog'::regnamespace AND part.provolatile <> 'i' AND (f.proname = ANY (calls)
              OR f.proname = ANY (names) AND f.proargtypes[0] IN (SELECT oid FROM pg_type WHERE typtype = 'c'))
            UNION ALL
            SELECT name FROM implied JOIN pg_proc f ON f.oid = code JOIN pg_language l ON l.oid = prolang
            WHERE (provolatile = 'v' OR provolatile = 's' AND lanname NOT IN ('c', 'internal'))
              AND (types && ARRAY(TABLE at_hand) OR 16384 > ALL (types))""";

    /** Has the database check the same SQL with other tokens. */
    @FunctionalInterface
    interface Check {
        /** The failure's SQLSTATE, or null for none. */
        @Nullable
        String stateWith(UnaryOperator<Token> replacement) throws SQLException;
    }

    /** The columns are those that the SQL can see. */
    static PostgresVolatility of(Connection connection, List<Token> tokens, Collection<Column> columns, Check check)
            throws SQLException {
        List<Token> words = Token.withoutSpaces(tokens);
        List<String> keywords = namesNotAfter(words, Set.of("as", "."), false);
        List<Expression.Call> calls = Expression.calls(words);
        Optional<String> time = Stream.concat(
                        keywords.stream().filter(CLOCK_WORDS::contains),
                        calls.stream().filter(PostgresVolatility::readsClock).map(PostgresVolatility::describe))
                .findFirst();
        Optional<String> date = keywords.stream().filter("current_date"::equals).findFirst();
        String unstable = Stream.concat(
                        keywords.stream().filter(SESSION_WORDS::contains),
                        namesNotAfter(words, Set.of("as"), true).stream()
                                .filter(SYSTEM_COLUMNS::contains)
                                .map("the system column "::concat))
                .findFirst()
                .orElse(null);
        if (unstable == null) {
            unstable = unstableCall(connection, tokens, calls, columns);
        }
        if (unstable == null) {
            unstable = MislabelledFunctions.among(calls, connection).orElse(null);
        }
        return new PostgresVolatility(
                unstable == null ? relativeTime(words, check) : unstable,
                time.isPresent() ? ClockUse.TIME : date.isPresent() ? ClockUse.DATE : ClockUse.NONE,
                time.or(() -> date).orElse(null));
    }

    private static boolean readsClock(Expression.Call call) {
        return CLOCK_FUNCTIONS.contains(call.name())
                || (call.name().equals("age") && call.arguments().size() == 1);
    }

    private static String describe(Expression.Call call) {
        return call.name() + (call.arguments().isEmpty() ? "()" : "() with one argument");
    }

    /** Even a reserved word is a plain name after {@code AS} or a dot. */
    private static List<String> namesNotAfter(List<Token> words, Set<String> before, boolean quotedToo) {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < words.size(); i++) {
            if (words.get(i) instanceof Token.Plain word
                    && (i == 0 || before.stream().noneMatch(words.get(i - 1)::is))) {
                if (word.is(Token.Kind.WORD)) {
                    names.add(word.text().toLowerCase(Locale.ROOT));
                } else if (quotedToo && word.is(Token.Kind.QUOTED_NAME)) {
                    names.add(word.content());
                }
            }
        }
        return names;
    }

    private static @Nullable String unstableCall(
            Connection connection, List<Token> tokens, List<Expression.Call> calls, Collection<Column> columns)
            throws SQLException {
        Stream<String> types = columns.stream()
                .map(Column::type)
                .flatMap(type -> Stream.of(type, requireNonNullElse(type.element(), type)))
                .map(ColumnType::sql);
        return Jdbc.strings(
                        connection,
                        UNSTABLE,
                        calls.stream()
                                .filter(call -> !readsClock(call))
                                .map(Expression.Call::name)
                                .toArray(String[]::new),
                        STEADY_FUNCTIONS.toArray(String[]::new),
                        Stream.concat(namesNotAfter(tokens, Set.of(), true).stream(), types)
                                .distinct()
                                .toArray(String[]::new),
                        tokens.stream()
                                .map(token -> token.is(Token.Kind.SYMBOL) ? token.text() : " ")
                                .collect(joining()))
                .stream()
                .findFirst()
                .orElse(null);
    }

    /** The word {@code now} is harmless as text. It is a time if the database refuses a misspelling in its place. */
    private static @Nullable String relativeTime(List<Token> words, Check check) throws SQLException {
        boolean namesTimeType = namesNotAfter(words, Set.of(), false).stream().anyMatch(TIME_TYPES::contains);
        for (int i = 0; i < words.size(); i++) {
            Token token = words.get(i);
            if ((token.is(Token.Kind.STRING) || token.is(Token.Kind.OTHER_LITERAL))
                    && RELATIVE_TIME.matcher(token.text()).find()) {
                // By way of another type, as in 'now'::text::date, it is read only when there is a row.
                boolean isCast = i + 1 < words.size() && Stream.of("::", "as").anyMatch(words.get(i + 1)::is);
                Token misspelt = new Token.Plain(
                        Token.Kind.STRING, RELATIVE_TIME.matcher(token.text()).replaceAll("x$1x"));
                if ((isCast && namesTimeType)
                        || "22007".equals(check.stateWith(each -> each.equals(token) ? misspelt : each))) {
                    return token.text();
                }
            }
        }
        return null;
    }

    private static Set<String> words(String list) {
        return Set.of(list.split("\\s+"));
    }
}
