package dev.readshape.tests.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.readshape.plan.catalog.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Draws typed expressions in PostgreSQL's SQL, over a table of awkward values. */
final class PostgresForms {
    private static final Pattern HOLE = Pattern.compile("\\{([a-z]{3,})}");

    private static final String TEXTS =
            "|a|ab|AB|b| ab |a,b,,c|,|a%|a_b|a\\b|I|İi|Straße|ΟΔΟΣ ά|Émile|ǅ|日本語|😀b|\"q\"|NULL|e\u0301";
    private static final String JSON = """
            null|1|1.50|1e2|"a"|true|[]|{}|[1, 2.0, "a", null]|[[1], {"a": 1}]|{"b": true, "a": 1}|{"a": 2.5, "a": 1.00, "bb": [1]}|\
            {"a": {"a": "x\\ny, z", "0": null}, "é": -0.0}|{"b": ["a", {"b": false}]}|["a", "b"]""";

    /** Each column's definition, and its values. */
    private static final List<String> COLUMNS = List.of(
            "tiny smallint|0|1|2|3|-1|-2|5|12|32767|-32768",
            "medium integer|0|1|-1|2|7|100|86400|2147483647|-2147483648",
            "big bigint|0|1|-3|10|3000000000|9007199254740993|9223372036854775807|-9223372036854775808",
            "exact numeric|0|0.00|1|1.0|-2.5|0.5|2.675|1234.5678|1e20|0.000001|9999.995|NaN",
            "single real|0|-0|1|0.1|2.5|-3.5|9e9|16777216|1e-5|3e38|123456.7|Infinity",
            "precise double precision|0|1|0.1|0.5|-2.5|1e15|1e23|0.0001|1e-300|1e300|123456789.123456789|NaN",
            "plain varchar|" + TEXTS,
            "bytewise text COLLATE \"C\"|" + TEXTS,
            "icu text COLLATE \"und-x-icu\"|" + TEXTS,
            "turkish text COLLATE \"tr-x-icu\"|" + TEXTS,
            "padded char(4)|ab|a b||é",
            "spelled text|1|-7|+3| 4|1.50|.5|5.|1e3|NaN|x|99999999999|007",
            "flag boolean|t|f",
            "feeling feeling|sad|glad|wild",
            "token uuid|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|00000000-0000-0000-0000-000000000001|ffffffff-0000-0000-0000-000000000001",
            "dated date|2024-01-31|2024-02-29|2023-01-01|2020-12-31|1969-12-31|0001-01-01|0987-06-05|9999-12-31|infinity",
            "stamp timestamp|2024-03-31 10:00|2024-02-29|2021-01-03 23:59:59.999999|1960-05-06 12:08:09.05|2000-01-01 00:00:01|0044-03-15 BC|-infinity",
            "zoned timestamptz|2024-03-31 10:00+02|2024-02-29|2024-12-30 01:02:03.4-08|1999-12-31 23:59:59.000001|2400-01-01 13:00:07.123457|infinity",
            "span interval|0|1 day|24 h|-1 mon|1 year 2 mons -3 days 04:05:06.7|-1 day +02:00|30 days|-00:00:00.000001|100 h|-13 mons 1 day",
            "document jsonb|" + JSON,
            "loose json|" + JSON,
            "ints integer[]|{}|{1}|{1,2,3}|{3,NULL,1}|{NULL}|[0:1]={1,2}|{{1,2},{3,4}}|{-2147483648}",
            "texts text[]|{}|{a}|{a,b}|{\"a,b\",NULL,\"NULL\"}|{\"\",\"[x\"}|[2:2]={ab}|{{a}}");

    /** What each sort can be without a form: columns, literals and other sorts. */
    private static final Map<String, String> LEAVES = Map.ofEntries(
            Map.entry("small", "(tiny % 7)|0|1|2|3|(-1)|(-2)|6"),
            Map.entry("int", "tiny|medium|big|{small}|3000000000"),
            Map.entry("numeric", "exact|exact|2.50|1e3|.07"),
            Map.entry("float", "single|precise"),
            Map.entry("number", "{int}|{numeric}|{float}"),
            Map.entry("text", "plain|plain|plain|bytewise|icu|turkish|'a'|','|''|'É b'"),
            Map.entry("digits", "spelled"),
            Map.entry("pattern", "'a%'|'%b'|'_'|'%É%'|'a\\%'|'a!_b'|'%i%'|'%ss%'|plain"),
            Map.entry("bool", "flag"),
            Map.entry("date", "dated|dated|DATE '2024-03-01'"),
            Map.entry("time", "stamp|zoned|{date}"),
            Map.entry(
                    "interval",
                    "span|span|interval '1 s'|interval '1 month'|'2 weeks 3 hours'::interval|INTERVAL '7' DAY"),
            Map.entry("jsonb", "document|document|'{\"b\": [\"a\"]}'::jsonb"),
            Map.entry("json", "loose"),
            Map.entry("key", "'a'|'b'|'0'|plain"),
            Map.entry("path", "'{a}'|'{a,a}'|'{b,-1,b}'|'{0}'|'{}'|'{a,b}'|texts"),
            Map.entry("built", "(ARRAY[tiny])|(ARRAY[medium, 1])|('{1,2}'::int[])|('{}'::int[])"),
            Map.entry("ints", "ints|{built}"),
            Map.entry("texts", "texts"),
            Map.entry("printable", "{number}|{bool}|{time}|{interval}|{jsonb}|padded|feeling|token"),
            Map.entry("any", "{printable}|{printable}|{text}::text|{json}|{ints}|{texts}"),
            Map.entry("compares", "=|<>|<|<=|>|>="),
            Map.entry("equals", "=|<>"),
            Map.entry("field", "{part}|isoyear|quarter|week|doy|dow|isodow"),
            Map.entry("part", "epoch|year|month|day|hour|minute|second"),
            Map.entry("unit", "'second'|'minute'|'HOUR'|'days'|'week'|'month'|'quarter'|'year'"));

    private final Dice dice;
    private final Map<String, List<String>> forms = new LinkedHashMap<>();

    PostgresForms(Dice dice) {
        this.dice = dice;
        try (InputStream in =
                requireNonNull(PostgresForms.class.getResourceAsStream("/semantics/postgres-forms.txt"))) {
            new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(": ", 2))
                    .forEach(line -> forms.computeIfAbsent(line[0], sort -> new ArrayList<>())
                            .add(line[1]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The script that makes the table {@code sample}. */
    static String table(Dice dice, int rows) {
        List<List<String>> columns =
                COLUMNS.stream().map(PostgresForms::choices).toList();
        return "CREATE TYPE feeling AS ENUM ('sad', 'glad', 'wild'); CREATE TABLE sample(id integer, %s); INSERT INTO sample VALUES %s"
                .formatted(
                        columns.stream().map(column -> column.get(0)).collect(joining(", ")),
                        IntStream.range(0, rows)
                                .mapToObj(id -> columns.stream()
                                        .map(column -> dice.oneIn(12)
                                                ? "NULL"
                                                : Names.literal(dice.pick(column.subList(1, column.size()))))
                                        .collect(joining(", ", "(" + id + ", ", ")")))
                                .collect(joining(", ")));
    }

    List<String> all() {
        return forms.values().stream().flatMap(List::stream).toList();
    }

    /** Fills in a form, with other forms down to some depth. */
    String draw(String form, int depth) {
        return HOLE.matcher(form).replaceAll(hole -> {
            List<String> ways = forms.get(hole.group(1));
            return Matcher.quoteReplacement(
                    ways != null && depth > 0 && dice.oneIn(2)
                            ? "(" + draw(dice.pick(ways), depth - 1) + ")"
                            : draw(dice.pick(choices(requireNonNull(LEAVES.get(hole.group(1))))), depth));
        });
    }

    private static List<String> choices(String list) {
        return List.of(list.split("\\|", -1));
    }
}
