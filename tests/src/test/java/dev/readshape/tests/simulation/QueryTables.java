package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import dev.readshape.testkit.Database;
import dev.readshape.tests.simulation.Schema.Column;
import dev.readshape.tests.simulation.Schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Adds tables of everyday types to a schema, for queries to calculate with. Their links {@code a} and {@code b} have few
 * values and may form cycles. One table is long: it has more rows for a link's value than memory holds of an ordered group.
 */
final class QueryTables {
    static final Type INTEGER = Type.INTEGER;
    static final Type TEXT = plain("text", "'a'", "'A'", "'ab'", "'Ab c'", "'b'", "''", "'é'", "'5%'", "'q\"'");
    /** Sums of these are exact as floats too. */
    static final Type DECIMAL = plain("decimal", "0.00", "0.25", "1.50", "-2.75", "100.00");

    static final Type TRUTH = plain("boolean", "true", "false");
    /** Each is far from the present. */
    static final Type TIME = plain(
            "time", "'2001-03-01 10:00:00'", "'2001-03-01 23:30:00'", "'2012-12-31 00:00:00'", "'2900-01-15 12:00:00'");

    static final List<Type> PLAIN_TYPES = List.of(INTEGER, INTEGER, INTEGER, TEXT, TEXT, DECIMAL, TRUTH, TIME);
    static final List<String> LINKS = numbers(7);

    private static final int SHORT_ROWS = 24;
    private static final int LONG_ROWS = 600;
    private static final List<String> SKEWED_LINKS = List.of("1", "1", "1", "2", "2", "2", "3", "3", "4", "5");

    final List<Table> shortTables = new ArrayList<>();
    final Table longTable;
    /** The schema's own tables, with its unusual types. */
    final List<Table> drawnTables;

    private final Schema schema;
    private final Dice dice;
    private final Map<Type, String> declarations;

    QueryTables(Schema schema, Dice dice) {
        this.schema = schema;
        this.dice = dice;
        drawnTables = List.copyOf(schema.tables);
        declarations = schema.isPostgres()
                ? Map.of(
                        TEXT,
                        dice.pick("text", "text", "varchar(20)", "text COLLATE \"C\"", "text COLLATE \"en-x-icu\""),
                        DECIMAL,
                        "numeric(8, 2)",
                        TRUTH,
                        "boolean",
                        TIME,
                        dice.pick("timestamp", "timestamptz"))
                : Map.of(TEXT, "text", DECIMAL, "real", TRUTH, "integer", TIME, "text");
        shortTables.add(add("short0", numbers(SHORT_ROWS), LINKS, List.of("id")));
        shortTables.add(add("short1", numbers(SHORT_ROWS), LINKS, List.of("id")));
        shortTables.add(add("short2", numbers(SHORT_ROWS), LINKS, dice.oneIn(2) ? List.of("a", "b") : List.of()));
        longTable = add("long0", numbers(LONG_ROWS * 3 / 2), SKEWED_LINKS, List.of("id"));
    }

    boolean isPostgres() {
        return schema.isPostgres();
    }

    /** Shapes that ask for some of the views that queries do. */
    String documents() {
        return """
                documents:
                  owners:
                    from: short0
                    fields: [id, t, n, {latest: {many: long0, order: id desc, limit: %d, fields: [id, t]}}, {parts: {count: short1}}]
                  entries:
                    from: long0
                    load: %s
                    fields: [id, n, {owner: {one: short0, value: t}}]
                """.formatted(dice.between(1, 5), dice.pick("all", "on-demand"));
    }

    /** Fills the tables that have run low, and returns the statements. */
    List<String> refill(Database database) {
        List<String> done = new ArrayList<>();
        for (Table table :
                Stream.concat(shortTables.stream(), Stream.of(longTable)).toList()) {
            int rows = table.equals(longTable) ? LONG_ROWS * 3 / 2 : SHORT_ROWS * 3 / 2;
            if (database.number("SELECT count(*) FROM " + table.name()) < rows / 4) {
                write(
                        database,
                        "INSERT INTO %s VALUES %s ON CONFLICT DO NOTHING"
                                .formatted(table.name(), String.join(", ", dice.several(rows, rows, i -> row(table)))));
                done.add("-- refill " + table.name());
            }
        }
        return done;
    }

    /** A change at one end of a long group, which a write to a random row seldom makes. Returns the statement. */
    String changeHead(Database database) {
        String head = "id IN (SELECT id FROM long0 WHERE a = %s ORDER BY id %s LIMIT %d)"
                .formatted(dice.pick(SKEWED_LINKS), dice.pick("DESC", "DESC", "ASC"), dice.pick(List.of(1, 3, 70)));
        String change = dice.pick(
                "DELETE FROM long0 WHERE " + head,
                "UPDATE long0 SET a = %s WHERE %s".formatted(dice.pick(LINKS), head),
                "UPDATE long0 SET n = %s, f = NOT f WHERE %s".formatted(dice.pick(INTEGER.literals()), head),
                "INSERT INTO long0 SELECT (SELECT coalesce(max(id), 0) + 1 FROM long0), a, b, n, t, d, f, at FROM long0 WHERE a = %s ORDER BY id LIMIT 1"
                        .formatted(dice.pick(SKEWED_LINKS)));
        write(database, change);
        return change;
    }

    /** Changes a value in several rows, so that most steps change some answers. Returns the statement. */
    String changeSeveral(Database database) {
        Table table = dice.oneIn(4) ? longTable : dice.pick(shortTables);
        Column column =
                dice.pick(table.columns(), each -> !table.key().contains(each)).orElseThrow();
        String change = "UPDATE %s SET %s = %s WHERE id %% 5 = %d"
                .formatted(table.name(), column.name(), dice.pick(column.values()), dice.between(0, 4));
        write(database, change);
        return change;
    }

    /** With foreign keys switched off, as the {@link Application} has them. */
    private void write(Database database, String statement) {
        database.execute((isPostgres() ? "SET session_replication_role = replica; " : "") + statement);
    }

    private String row(Table table) {
        return table.columns().stream()
                .map(column -> dice.pick(column.values()))
                .collect(joining(", ", "(", ")"));
    }

    private Table add(String name, List<String> ids, List<String> links, List<String> key) {
        List<Column> columns = List.of(
                new Column("id", INTEGER, ids, "NOT NULL"),
                column("a", INTEGER, links, key),
                column("b", INTEGER, LINKS, key),
                column("n", INTEGER, INTEGER.literals(), key),
                column("t", TEXT, TEXT.literals(), key),
                column("d", DECIMAL, DECIMAL.literals(), key),
                column("f", TRUTH, isPostgres() ? TRUTH.literals() : List.of("0", "1"), key),
                column("at", TIME, TIME.literals(), key));
        List<String> parts = new ArrayList<>();
        for (Column column : columns) {
            String type = declarations.getOrDefault(column.type(), dice.pick("integer", "bigint"));
            parts.add(String.join(" ", column.name(), type, column.definition()).strip());
        }
        if (!key.isEmpty()) {
            parts.add("PRIMARY KEY (%s)".formatted(String.join(", ", key)));
        }
        if (!shortTables.isEmpty()) {
            parts.add("FOREIGN KEY (a) REFERENCES short0(id)");
        }
        schema.statements.add("CREATE TABLE %s(%s)".formatted(name, String.join(", ", parts)));
        for (String index : List.of("a, id", "b", "lower(t)")) {
            if (!dice.oneIn(3)) {
                schema.statements.add(
                        "CREATE INDEX index%d ON %s(%s)".formatted(schema.statements.size(), name, index));
            }
        }
        Table table = new Table(
                name,
                columns.stream().filter(column -> key.contains(column.name())).toList(),
                columns);
        schema.tables.add(table);
        return table;
    }

    private Column column(String name, Type type, List<String> values, List<String> key) {
        return key.contains(name) || dice.oneIn(4)
                ? new Column(name, type, values, "NOT NULL")
                : new Column(
                        name,
                        type,
                        Stream.concat(values.stream(), Stream.of("NULL")).toList(),
                        "");
    }

    private static Type plain(String name, String... literals) {
        return new Type(name, Set.of(Type.Trait.ORDERED, Type.Trait.TIDY), "", List.of(literals));
    }

    private static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }
}
