package dev.readshape.tests.simulation;

import static dev.readshape.tests.simulation.QueryTables.DECIMAL;
import static dev.readshape.tests.simulation.QueryTables.INTEGER;
import static dev.readshape.tests.simulation.QueryTables.LINKS;
import static dev.readshape.tests.simulation.QueryTables.TEXT;
import static dev.readshape.tests.simulation.QueryTables.TIME;
import static dev.readshape.tests.simulation.QueryTables.TRUTH;

import dev.readshape.tests.simulation.Schema.Column;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Draws the values and conditions of one query, and keeps its parameters. None can fail, and equal values of a plain type
 * look the same. Operands get no parentheses unless their type depends on it, so precedence decides much of the meaning.
 */
final class QueryExpressions {
    /** Draws subqueries, which may refer to the columns around them. */
    interface Subqueries {
        String rows(List<Type> types, List<Column> outer, int depth);

        String scalar(Type type, List<Column> outer, int depth);
    }

    private static final Pattern SLOT = Pattern.compile("#(\\w)");

    /** Each {@code #} and a letter is an operand: see {@link #operand}. A prefix says which database has the form. */
    private static final Map<Type, List<String>> VALUES = Map.of(
            INTEGER,
            forms("""
                    #i + #i; #i - #i; #i * 2; #i - #i - #i; #i + 3 * #i; (#i + #i) * -2; - #i; #i / nullif(#i, 0); #i % 3
                    #i / 2 * 2; abs(#i); length(#t); nullif(#i, #i); CAST(#d AS integer); CASE #i WHEN 1 THEN #i WHEN 2 THEN 0 END
                    pg greatest(#i, #i); pg least(#i, #i); pg (#c)::int; pg position('b' IN #t); pg extract(year FROM #m)::int
                    lite max(#i, #i); lite ifnull(#i, #i); lite iif(#c, #i, #i); lite instr(#t, 'b')
                    lite CAST(strftime('%Y', #m) AS integer)"""),
            TEXT,
            forms("""
                    lower(#t); upper(#t); #t || #t; #t || '-' || (#i); substr(#t, 2); substr(#t, 1, 2); trim(#t); replace(#t, 'a', 'xy')
                    nullif(#t, ''); CAST(#i AS text); concat(#t, #i); concat_ws(',', #t, #t)
                    pg left(#t, 1); pg (#d)::text; pg split_part(#t, ' ', 1); lite date(#m)"""),
            DECIMAL,
            forms("#d + #d; #d - (#i); (#d) * (#i); abs(#d); round(#d, 2); - #d"),
            TIME,
            forms("""
                    pg date_trunc('day', #m); pg date_trunc('month', #m); pg #m + interval '1 day'; pg #m - (#i) * interval '1 hour'
                    lite datetime(#m, '+1 day'); lite datetime(#m, 'start of month')"""),
            TRUTH,
            forms("(#c)"));

    private static final List<String> CONDITIONS = forms("""
            #c AND #c; #c OR #c; #c OR #c AND #c; (#c OR #c) AND #c; NOT #c; NOT (#c); NOT #c AND #c; (#c) IS NOT TRUE; (#c) IS NULL
            #i #o #i; #i #o #i; #t #o #t; #d #o #i; #m #o #m; #i = #i IS NULL; #i IS DISTINCT FROM #i; #t IS NOT DISTINCT FROM #t
            #i BETWEEN 1 AND #i; #i NOT BETWEEN #i AND 3; #i IN (1, 2, #i); #i NOT IN (0, #i); #i NOT IN (1, NULL); (#i, #i) #o (#i, #i)
            #t LIKE #l; #t NOT LIKE #l; #t LIKE '5!%' ESCAPE '!'; #f; #m < current_timestamp; #m >= current_date
            pg #t ILIKE #l; pg #m > now() - interval '1 day'; pg #m < current_date - 7; pg #i = ANY (ARRAY[1, #i]); pg #i <> ALL (ARRAY[1, #i])
            lite #t GLOB 'a*'; lite #m > datetime('now', '-1 day'); lite #i IS #i""");

    private static final List<String> SUBQUERY_CONDITIONS = forms("""
            EXISTS (#s); EXISTS (#s); NOT EXISTS (#s); NOT EXISTS (#s); #i IN (#s); #i NOT IN (#s); #v IN (#s); (#i, #t) IN (#r); (#i, #t) NOT IN (#r)
            pg #i #o ANY (#s); pg #i #o ALL (#s)""");

    private static final Map<Type, List<String>> AGGREGATES = Map.of(
            INTEGER,
            forms("count(*); count(*); count(#t); count(DISTINCT #i); count(DISTINCT #t); min(#i); max(#i)"),
            TEXT,
            forms("min(#t); max(#t)"),
            DECIMAL,
            forms("sum(#d); sum(DISTINCT #d); min(#d); max(#d)"),
            TIME,
            forms("min(#m); max(#m)"),
            TRUTH,
            forms("pg bool_and(#c); pg bool_or(#c); lite max(#c)"));

    private final Dice dice;
    private final boolean postgres;
    private final boolean parameterised;
    private final Subqueries subqueries;
    private final Map<String, List<String>> parameters = new HashMap<>(Map.of("viewer", LINKS));

    /** Unless it is parameterised, as a view is not, literals stand in for the parameters. */
    QueryExpressions(Dice dice, boolean postgres, boolean parameterised, Subqueries subqueries) {
        this.dice = dice;
        this.postgres = postgres;
        this.parameterised = parameterised;
        this.subqueries = subqueries;
    }

    /** Forms between semicolons or on separate lines. */
    static List<String> forms(String text) {
        return List.of(text.split("; |\n", -1));
    }

    /** Those that the SQL has, in order of first appearance. */
    Map<String, List<String>> parametersOf(String sql) {
        Map<String, List<String>> used = new LinkedHashMap<>();
        DrawnQuery.PARAMETER
                .matcher(sql)
                .results()
                .forEach(match -> used.put(match.group(1), parameters.get(match.group(1))));
        return used;
    }

    String parameter(List<String> literals) {
        // A call cannot spell a blob.
        List<String> spelled =
                literals.stream().filter(each -> !each.startsWith("x'")).toList();
        if (!parameterised || spelled.isEmpty()) {
            return dice.pick(literals);
        }
        String name = "p" + parameters.size();
        parameters.put(name, spelled);
        return ":" + name;
    }

    /** A link's value, which is the same throughout the query. */
    String viewer() {
        return parameterised ? ":viewer" : dice.pick(LINKS);
    }

    /** An array of the literals, which for SQLite is JSON. */
    String array(List<String> literals) {
        return parameter(dice.several(
                4,
                4,
                i -> (postgres ? "'{%s}'" : "'[%s]'")
                        .formatted(String.join(",", dice.several(0, 4, j -> dice.pick(literals)))
                                .replace("NULL", "null"))));
    }

    /** One of the forms that this database has, with operands of at most that depth. */
    String fill(List<String> forms, List<Column> scope, int depth) {
        String form = dice.pick(forms, each -> !each.startsWith(postgres ? "lite " : "pg "))
                .orElseThrow()
                .replaceFirst("^(pg|lite) ", "");
        return SLOT.matcher(form).replaceAll(slot -> Matcher.quoteReplacement(operand(slot.group(1), scope, depth)));
    }

    /** Only at a depth above one can it have subqueries. */
    String value(Type type, List<Column> scope, int depth) {
        if (depth <= 0 || dice.oneIn(2)) {
            return leaf(type, scope);
        }
        return switch (dice.between(0, depth > 1 ? 7 : 4)) {
            case 0 -> "coalesce(%s, %s)".formatted(value(type, scope, depth - 1), leaf(type, scope));
            case 1 ->
                "CASE WHEN %s THEN %s%s END"
                        .formatted(
                                condition(scope, depth - 1),
                                value(type, scope, depth - 1),
                                dice.oneIn(3) ? "" : " ELSE " + leaf(type, scope));
            case 2, 3, 4 -> fill(VALUES.get(type), scope, depth - 1);
            default -> "(%s)".formatted(subqueries.scalar(type, scope, depth - 1));
        };
    }

    String condition(List<Column> scope, int depth) {
        if (depth > 1 && dice.oneIn(2)) {
            return fill(SUBQUERY_CONDITIONS, scope, depth - 1);
        }
        if (depth > 0 && !dice.oneIn(3)) {
            return fill(CONDITIONS, scope, depth - 1);
        }
        Column column =
                dice.pick(scope, each -> each.type().is(Type.Trait.ORDERED)).orElse(null);
        if (column == null) {
            return "1 = 1";
        }
        return column.name()
                + switch (dice.between(0, 5)) {
                    case 0 -> dice.pick(" IS NULL", " IS NOT NULL", " IS NOT NULL");
                    case 1 -> " %s %s".formatted(operator(), parameter(literals(column)));
                    default -> " %s %s".formatted(operator(), dice.pick(literals(column)));
                };
    }

    /** A condition that an index can answer. */
    String lookUp(List<Column> scope) {
        Column first = link(scope);
        Column second =
                dice.pick(scope, each -> each.type().is(Type.Trait.ORDERED)).orElseThrow();
        String equality = first.name() + " = " + parameter(literals(first));
        Optional<Column> text = dice.pick(scope, each -> each.type().equals(TEXT));
        return switch (dice.between(0, 9)) {
            case 0 -> "%s IN (%s, %s)".formatted(first.name(), parameter(literals(first)), dice.pick(literals(first)));
            case 1, 2 ->
                (postgres ? "%s = ANY (%s)" : "%s IN (SELECT value FROM json_each(%s))")
                        .formatted(first.name(), array(literals(first)));
            case 3 -> "%s AND %s = %s".formatted(equality, second.name(), parameter(literals(second)));
            case 4 -> "(%s OR %s = %s)".formatted(equality, second.name(), parameter(literals(second)));
            case 5 ->
                text.map(column -> "lower(%s) = lower(%s)".formatted(column.name(), parameter(TEXT.literals())))
                        .orElse(equality);
            case 6 -> "%s = %s".formatted(parameter(literals(second)), second.name());
            case 7 -> first.name() + " = " + viewer();
            default -> equality;
        };
    }

    /** An equality between two sets of columns, each of which has an integer. */
    String equality(List<Column> left, List<Column> right) {
        Column ours = dice.pick(left);
        return dice.pick(
                        right,
                        theirs ->
                                theirs.type().equals(ours.type()) && ours.type().is(Type.Trait.ORDERED))
                .filter(theirs -> dice.oneIn(3))
                .map(theirs -> ours.name() + " = " + theirs.name())
                .orElseGet(() -> link(left).name() + " = " + link(right).name());
    }

    /** An integer, and mostly one whose values meet those of the others. */
    Column link(List<Column> scope) {
        return dice.pick(scope, column -> column.name().matches(dice.oneIn(3) ? ".*\\.id" : ".*\\.[ab]"))
                .filter(column -> column.type().equals(INTEGER))
                .or(() -> dice.pick(scope, column -> column.type().equals(INTEGER)))
                .orElseThrow();
    }

    String aggregate(Type type, List<Column> scope) {
        String filter = dice.oneIn(5) ? " FILTER (WHERE %s)".formatted(condition(scope, 1)) : "";
        // PostgreSQL's sum of large integers is a decimal, which would divide otherwise.
        return type.equals(INTEGER) && dice.oneIn(4)
                ? "CAST(sum(%s)%s AS integer)".formatted(value(type, scope, 1), filter)
                : fill(AGGREGATES.get(type), scope, dice.between(0, 1)) + filter;
    }

    static List<String> literals(Column column) {
        return column.values().isEmpty() ? column.type().literals() : column.values();
    }

    private String leaf(Type type, List<Column> scope) {
        return dice.pick(scope, column -> column.type().equals(type))
                .filter(column -> !dice.oneIn(8))
                .map(Column::name)
                .orElseGet(() -> literal(type));
    }

    private String literal(Type type) {
        String literal = dice.pick(type.literals());
        if (postgres && type.equals(TIME)) {
            return "timestamp " + literal;
        }
        return postgres && type.equals(TEXT) ? literal + "::text" : literal;
    }

    private String operator() {
        return dice.pick("=", "<>", "<>", "<", "<=", ">", ">=");
    }

    private String operand(String letter, List<Column> scope, int depth) {
        return switch (letter) {
            case "i" -> value(INTEGER, scope, depth);
            case "t" -> value(TEXT, scope, depth);
            case "d" -> value(DECIMAL, scope, depth);
            case "m" -> value(TIME, scope, depth);
            case "f" -> value(TRUTH, scope, depth);
            case "c" -> condition(scope, depth);
            case "o" -> operator();
            case "l" -> dice.pick("'a%'", "'%b%'", "'_'", parameter(List.of("'A%'", "'%'", "'_b%'", "NULL")));
            case "v" -> viewer();
            case "s" -> subqueries.rows(List.of(INTEGER), scope, depth);
            case "r" -> subqueries.rows(List.of(INTEGER, TEXT), scope, depth);
            default -> throw new IllegalArgumentException(letter);
        };
    }
}
