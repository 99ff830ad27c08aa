package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import dev.readshape.testkit.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random tables: with simple, composite or no keys, foreign keys in all directions, and columns of many types. */
final class Schema {
    /**
     * A column, or anything else that an expression can name.
     *
     * @param values what writes choose from; empty for a generated column
     * @param definition what follows the type in {@code CREATE TABLE}
     */
    record Column(String name, Type type, List<String> values, String definition) {
        Column(String name, Type type) {
            this(name, type, List.of(), "");
        }
    }

    /** {@code code} is unique and may be NULL, where a table has it. */
    record Table(String name, List<Column> key, List<Column> columns) {
        boolean hasCode() {
            return columns.stream().anyMatch(column -> column.name().equals("code"));
        }

        List<Column> written() {
            return columns.stream().filter(column -> !column.values().isEmpty()).toList();
        }
    }

    /** A foreign key, seen from one of its ends. */
    record Step(Table from, List<Column> ours, Table to, List<Column> theirs, boolean outward) {}

    private static final String NULL = "NULL";

    final Database.Kind kind;
    final List<Table> tables = new ArrayList<>();
    final List<Step> steps = new ArrayList<>();
    final List<String> statements = new ArrayList<>();

    private final Dice dice;

    Schema(Database.Kind kind, Dice dice) {
        this.kind = kind;
        this.dice = dice;
        if (isPostgres()) {
            statements.add(Type.POSTGRES_DEFINITIONS);
        }
        for (int count = dice.between(3, 5); tables.size() < count; ) {
            addTable();
        }
    }

    boolean isPostgres() {
        return kind == Database.Kind.POSTGRES;
    }

    private void addTable() {
        String name = "table" + tables.size();
        List<Column> key = drawKey();
        // Rows without a key are ordered by what is shown of them, which must leave no choice.
        boolean tidy = key.isEmpty() && isPostgres();
        List<Column> columns = new ArrayList<>(key);
        Table table = new Table(name, key, columns);
        List<String> constraints = new ArrayList<>();
        if (!key.isEmpty()) {
            constraints.add("PRIMARY KEY (%s)".formatted(names(key)));
        }
        List<Table> targets = new ArrayList<>(
                tables.stream().filter(other -> !other.key().isEmpty()).toList());
        List<Table> referenced =
                new ArrayList<>(targets.isEmpty() ? List.of() : dice.several(1, 2, i -> dice.pick(targets)));
        if (!key.isEmpty() && dice.oneIn(4)) {
            referenced.add(table);
        }
        referenced.forEach(target -> constraints.add(addForeignKey(table, target, tidy)));
        addValues(columns, tidy);

        boolean special = !key.isEmpty() && dice.oneIn(4) && !(isPostgres() && table.hasCode());
        statements.add("CREATE TABLE %s(%s)%s"
                .formatted(
                        name,
                        Stream.concat(columns.stream().map(Schema::declaration), constraints.stream())
                                .collect(joining(", ")),
                        !special ? "" : isPostgres() ? " PARTITION BY HASH (id)" : " WITHOUT ROWID"));
        for (int part = 0; special && isPostgres() && part < 2; part++) {
            statements.add("CREATE TABLE %1$s_%2$d PARTITION OF %1$s FOR VALUES WITH (MODULUS 2, REMAINDER %2$d)"
                    .formatted(name, part));
        }
        for (Step step : steps) {
            if (step.outward() && step.from().name().equals(name) && dice.oneIn(2)) {
                statements.add("CREATE INDEX index%d ON %s(%s)".formatted(statements.size(), name, names(step.ours())));
            }
        }
        tables.add(table);
    }

    /** Later tables have more rows, so that most rows have several children. */
    private List<Column> drawKey() {
        int rows = Math.min(Type.KEY_VALUES, 5 + 8 * tables.size());
        if (!tables.isEmpty() && dice.oneIn(5)) {
            return List.of();
        }
        return dice.oneIn(4)
                ? List.of(keyColumn("id", rows / 2), keyColumn("part", 2))
                : List.of(keyColumn("id", rows));
    }

    private Column keyColumn(String name, int distinct) {
        Type type = dice.pick(Type.ofKeys(kind));
        List<String> values = IntStream.range(0, type.literals().size())
                .filter(i -> i % Type.KEY_VALUES < distinct)
                .mapToObj(type.literals()::get)
                .toList();
        return new Column(name, type, values, "NOT NULL");
    }

    private String addForeignKey(Table from, Table to, boolean tidy) {
        List<Column> ours = to.key().stream()
                .map(target -> nullable(
                        "ref%d_%s".formatted(steps.size() / 2, target.name()),
                        target.type(),
                        target.values().stream()
                                .filter(value -> target.type().literals().indexOf(value) % Type.KEY_VALUES < 6)
                                .filter(value ->
                                        !tidy || target.type().literals().indexOf(value) < Type.KEY_VALUES)
                                .toList(),
                        ""))
                .toList();
        from.columns().addAll(ours);
        steps.add(new Step(from, ours, to, to.key(), true));
        steps.add(new Step(to, to.key(), from, ours, false));
        return "FOREIGN KEY (%s) REFERENCES %s(%s)".formatted(names(ours), to.name(), names(to.key()));
    }

    private void addValues(List<Column> columns, boolean tidy) {
        Type time = Type.ofTimes(kind);
        columns.add(nullable("at", time, time.literals(), ""));
        columns.add(nullable("n", Type.INTEGER, Type.INTEGER.literals(), ""));
        for (int i = dice.between(2, 5); i > 0; i--) {
            Type type = dice.pick(Type.ofValues(kind), each -> !tidy || each.is(Type.Trait.TIDY))
                    .orElseThrow();
            columns.add(nullable("v" + i, type, type.literals(), ""));
        }
        if (dice.oneIn(4)) {
            Type type = dice.pick(Type.ofKeys(kind), each -> !tidy || each.is(Type.Trait.TIDY))
                    .orElseThrow();
            columns.add(nullable("code", type, type.literals(), "UNIQUE"));
        }
        if (dice.oneIn(4)) {
            String storage = isPostgres() ? "STORED" : dice.pick("STORED", "VIRTUAL");
            columns.add(new Column("twice", Type.INTEGER, List.of(), "GENERATED ALWAYS AS (n * 2) " + storage));
        }
    }

    private static Column nullable(String name, Type type, List<String> values, String definition) {
        return new Column(
                name, type, Stream.concat(values.stream(), Stream.of(NULL)).toList(), definition);
    }

    private static String declaration(Column column) {
        return String.join(" ", column.name(), column.type().sql(), column.definition())
                .strip();
    }

    static String names(List<Column> columns) {
        return columns.stream().map(Column::name).collect(joining(", "));
    }
}
