package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import dev.readshape.testkit.Database;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A column type, with few enough values that they often meet.
 *
 * @param fallback a {@code default} for it, in YAML; empty for none
 * @param literals its values, in SQL
 */
record Type(String sql, Set<Trait> traits, String fallback, List<String> literals) {
    enum Trait {
        /** It can be compared and ordered. */
        ORDERED,
        /** Values that are equal also look the same, so a tie in an order or a minimum has one result. */
        TIDY,
        /** It has {@code min} and {@code max}. */
        EXTREMES,
        /** It has {@code sum} and {@code avg}. */
        SUMMABLE,
        /** Its values are small enough for arithmetic. */
        NUMBER,
        TEXT
    }

    static final int KEY_VALUES = 40;

    private static final String PLAIN = "ORDERED TIDY EXTREMES";
    private static final String NUMERIC = PLAIN + " SUMMABLE NUMBER";
    private static final String WORDS = "'a';'B';'b';'';'é';'Z z';'q\"\\';'日本'";

    /** Too large and too irregular to stay in its row, so an update that leaves it alone does not send it. */
    private static final String LARGE = new Random(1)
            .ints(3000, 0, 36)
            .mapToObj(digit -> Integer.toString(digit, 36))
            .collect(joining("", "'", "'"));

    static final Type INTEGER = of("integer", NUMERIC, "0", "0;1;2;3;-4;100");
    static final Type COMPUTED_NUMBER = of("numeric", "ORDERED NUMBER", "0", "0;1;2");
    static final Type COMPUTED_TEXT = of("", "", "none", "");
    static final Type COMPUTED_TRUTH = of("", "", "false", "");

    static final String POSTGRES_DEFINITIONS = """
            CREATE EXTENSION citext;
            CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
            CREATE TYPE pair AS (n int, s text);
            CREATE DOMAIN amount AS numeric(8, 2);
            CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)""";

    private static final List<Type> POSTGRES = List.of(
            INTEGER,
            of("smallint", PLAIN + " SUMMABLE", "0", "0;1;-32768;32767"),
            of("bigint", PLAIN + " SUMMABLE", "-1", "0;1;9223372036854775807;-9007199254740993"),
            of("amount", NUMERIC, "0", "0;1.5;2.25;-0.01;99.99"),
            of("numeric", "ORDERED SUMMABLE NUMBER", "0.0", "0;1;1.0;1.000;2.5;-0.125;3.00000000000000000001"),
            of("numeric", PLAIN + " SUMMABLE", "0", "1;2.50;'NaN';'Infinity';123456789012345678901234567890"),
            of("double precision", PLAIN + " SUMMABLE", "0", "0;1;0.5;-2.25;1024;'NaN';'-Infinity'"),
            of("double precision", PLAIN + " SUMMABLE", "0.1", "0.1;0.2;0.3;1e16;-1e16;1e23"),
            of("real", PLAIN + " SUMMABLE", "9e9", "0.1;1e20;3;1e-7;9e9"),
            of("text COLLATE \"tr-x-icu\"", PLAIN + " TEXT", "none", "'I';'i';'ı';'İ';'b'"),
            of("citext", "ORDERED", "none", "'a';'A';'b';'É';'é'"),
            of("inet", "ORDERED EXTREMES", "", "'10.0.0.1';'10.0.0.0/8';'::1'"),
            of("time", "ORDERED EXTREMES", "", "'10:00';'24:00';'00:00:00.5'"),
            of("timetz", "ORDERED", "", "'10:00+02';'08:00+00';'23:59-11:30'"),
            of("money", "ORDERED EXTREMES", "", "'1.50';'-2';'1000000'"),
            of("macaddr", "ORDERED", "", "'08:00:2b:01:02:03';'ff:ff:ff:ff:ff:ff'"),
            of("varbit", "ORDERED", "", "'0';'101';''"),
            of("int4range", "ORDERED", "", "'[1,3)';'[1,2]';'empty';'(,5)'"),
            of("tstzrange", "ORDERED", "", "'[2026-03-01 10:00Z,)';'empty'"),
            of("tsvector", "ORDERED", "", "'a b';'b:1 c:2A';''"),
            of("point", "", "", "'(0.1,2)';'(1e20,-1)'"),
            of("xml", "", "", "'<a>b</a>';''"),
            of("bytea[]", "ORDERED", "", "'{}';'{A,NULL}'"),
            of("text", PLAIN + " TEXT", "none", WORDS + ";" + LARGE),
            of("text COLLATE \"C\"", PLAIN + " TEXT", "''", WORDS),
            of("varchar(9) COLLATE \"en-x-icu\"", PLAIN + " TEXT", "'7'", WORDS),
            of("text COLLATE caseless", "ORDERED", "none", "'a';'A';'b';'É';'é'"),
            of("char(3) COLLATE \"C\"", PLAIN, "x", "'a';'a  ';'b';'';'abc'"),
            of("boolean", "ORDERED TIDY", "false", "true;false"),
            of("mood", PLAIN, "ok", "'sad';'ok';'glad'"),
            of("date", PLAIN, "2000-01-01", "'2026-03-01';'1999-12-31';'infinity';'0044-03-15 BC'"),
            of("timestamp", PLAIN, "", "'2026-03-01 10:00';'2026-03-01 10:00:00.25';'-infinity';'1969-07-20 20:17'"),
            of("uuid", "ORDERED TIDY", "", "'%s';'%s';'%s'".formatted(uuid(1), uuid(2), uuid(-1))),
            of("bytea", "ORDERED TIDY", "", "'';'\\x00';'\\xff00';'\\x7f'"),
            of("jsonb", "ORDERED", "'{}'", "'{\"b\": [1, 2.50], \"a\": \"x y\"}';'null';'7';'\"s\"';'[]'"),
            of("json", "", "", "'{\"b\": 1, \"a\": 2}';'[1e2]';'null'"),
            of("integer[]", "ORDERED EXTREMES", "'{}'", "'{}';'{1,NULL}';'{{1,2},{3,4}}';'{2}'"),
            of("interval", "ORDERED", "", "'1 day';'24 hours';'-1 mon';'1.5 seconds'"),
            of("pair", "", "", "'(1,a)';'(,)';'(2,\"b c\")'"));

    private static final List<Type> SQLITE = List.of(
            INTEGER,
            of("bigint", PLAIN, "-1", "0;1;9223372036854775807;-9007199254740993;'text'"),
            of("real", NUMERIC, "0.5", "0;1;0.5;-2.25;1024"),
            of("float", PLAIN + " SUMMABLE", "0", "0.1;0.2;0.3;1e16;-1e16;1e100;-1e100;1"),
            of("double", PLAIN, "0", "0.1;1e300;9e999;-9e999;0.30000000000000004;1e-7"),
            of("numeric", NUMERIC, "0", "0;1;1.0;'2';2.5;-0.125"),
            of("text", PLAIN + " TEXT", "none", WORDS + ";1;'1';'2.5';" + LARGE),
            of("text COLLATE NOCASE", "ORDERED TEXT", "'7'", WORDS + ";'A';'É'"),
            of("text COLLATE RTRIM", "ORDERED TEXT", "''", "'a';'a  ';'b';'';' '"),
            of("blob", PLAIN, "", "x'';x'00';x'ff00';'a';1"),
            of("", "ORDERED", "true", "1;1.0;'1';2;2.5;'a';'A';x'61'"));

    static List<Type> ofValues(Database.Kind kind) {
        return kind == Database.Kind.POSTGRES ? POSTGRES : SQLITE;
    }

    /** Each has {@link #KEY_VALUES} literals. One that is not tidy then has them all again, spelled otherwise. */
    static List<Type> ofKeys(Database.Kind kind) {
        Type integer = key("integer", NUMERIC, "%d");
        Type text = key("text", PLAIN + " TEXT", "'k%d'");
        return kind == Database.Kind.POSTGRES
                ? List.of(
                        integer,
                        integer,
                        text,
                        key("bigint", NUMERIC, "%d"),
                        key("uuid", "ORDERED TIDY", "'%032x'"),
                        key("numeric", "ORDERED", "%d", "%d.00"),
                        key("char(4)", PLAIN, "'k%d'"),
                        key("citext", "ORDERED", "'k%d'", "'K%d'"),
                        key("inet", "ORDERED", "'10.0.0.%d'"),
                        key("time", "ORDERED", "'10:%02d'"),
                        key("real", PLAIN, "'%d.1'"),
                        key("text COLLATE caseless", "ORDERED", "'k%d'", "'K%d'"))
                : List.of(
                        integer,
                        integer,
                        text,
                        key("int", NUMERIC, "%d"),
                        key("blob", PLAIN, "x'%02x'"),
                        key("", PLAIN, "%d"),
                        key("text COLLATE RTRIM", "ORDERED", "'k%d'", "'k%d '"),
                        key("text COLLATE NOCASE", "ORDERED", "'k%d'", "'K%d'"));
    }

    /** Days in January 2026, for {@code keep}. */
    static Type ofTimes(Database.Kind kind) {
        return new Type(
                kind == Database.Kind.POSTGRES ? "timestamptz" : "text",
                traits(PLAIN),
                "",
                IntStream.of(1, 6, 11, 16, 21, 26, 31)
                        .mapToObj("'2026-01-%02dT12:00:00Z'"::formatted)
                        .toList());
    }

    boolean is(Trait trait) {
        return traits.contains(trait);
    }

    private static Type of(String sql, String traits, String fallback, String literals) {
        return new Type(sql, traits(traits), fallback, List.of(literals.split(";", -1)));
    }

    private static Type key(String sql, String traits, String... spellings) {
        return new Type(
                sql,
                traits(traits),
                "",
                Stream.of(spellings)
                        .flatMap(spelling -> IntStream.range(0, KEY_VALUES).mapToObj(spelling::formatted))
                        .toList());
    }

    private static Set<Trait> traits(String names) {
        return Stream.of(Trait.values())
                .filter(trait -> names.contains(trait.name()))
                .collect(Collectors.toSet());
    }

    private static UUID uuid(long bits) {
        return new UUID(bits, bits);
    }
}
