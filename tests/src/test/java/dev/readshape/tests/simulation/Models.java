package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import dev.readshape.tests.simulation.Schema.Column;
import dev.readshape.tests.simulation.Schema.Step;
import dev.readshape.tests.simulation.Schema.Table;
import dev.readshape.tests.simulation.Type.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Random models over a schema, as YAML. */
record Models(Schema schema, Dice dice) {
    /** A field's definition, with its type where it is a plain value. */
    private record Drawn(String yaml, Optional<Type> type) {}

    /** Related rows, with the options that say which. */
    private record Related(Table table, String options) {}

    /** With {@code wholly}, every document belongs in memory from the start. */
    String model(boolean wholly) {
        return "documents:\n" + String.join("", dice.several(2, 3, i -> document("shape" + i, wholly)));
    }

    private String document(String name, boolean wholly) {
        Table table = dice.pick(schema.tables, each -> !each.key().isEmpty() || each.hasCode())
                .orElseThrow();
        List<String> lines = new ArrayList<>(List.of(name + ":", "from: " + table.name()));
        if (table.hasCode() && (table.key().isEmpty() || dice.oneIn(2))) {
            lines.add("key: code");
        }
        if (dice.oneIn(3)) {
            lines.add("where: " + quoted(over(table).condition(1)));
        }
        if (!wholly && dice.oneIn(2)) {
            lines.add("keep: 10d after at");
        }
        if (!wholly && dice.oneIn(3)) {
            lines.add("load: on-demand");
        }
        lines.add("fields:");
        fields(table, dice.between(1, 3), 6).forEach(field -> lines.add("  - " + field));
        return "  " + String.join("\n    ", lines) + "\n";
    }

    private List<String> fields(Table table, int depth, int most) {
        List<Column> operands = new ArrayList<>(table.columns());
        return dice.several(most / 2, most, i -> {
            Drawn field = field(table, operands, depth);
            field.type().ifPresent(type -> operands.add(new Column("f" + i, type)));
            return "f" + i + ": " + field.yaml();
        });
    }

    private Drawn field(Table table, List<Column> operands, int depth) {
        return switch (dice.between(0, depth > 0 ? 10 : 3)) {
            case 0, 1, 2 -> stored(table);
            case 3 -> computed(new Expressions(dice, operands));
            case 4, 5, 6 -> aggregate(related(table));
            case 7, 8 -> nested("one", related(table), depth - 1);
            default -> nested("many", related(table), depth - 1);
        };
    }

    private Drawn stored(Table table) {
        Column column = dice.pick(table.columns());
        return new Drawn(column.name(), Optional.of(column.type()));
    }

    private Drawn computed(Expressions over) {
        return switch (dice.between(0, 3)) {
            case 0 -> plain("sql: " + quoted(over.text()), Type.COMPUTED_TEXT);
            case 1 -> plain("sql: " + quoted(over.condition(1)), Type.COMPUTED_TRUTH);
            default -> plain("sql: " + quoted(over.number(2)), Type.COMPUTED_NUMBER);
        };
    }

    private Drawn aggregate(Related related) {
        Table table = related.table();
        String function = dice.pick("count", "sum", "sum", "avg", "min", "max");
        String subject = function + ": " + table.name();
        if (function.equals("min") || function.equals("max")) {
            Column column = column(table, Trait.EXTREMES);
            return dice.oneIn(5)
                    ? plain(subject + ", of: 1 - n" + related.options(), Type.INTEGER)
                    : plain(subject + "." + column.name() + related.options(), column.type());
        }
        if (dice.oneIn(3)) {
            return plain(subject + ", of: " + quoted(over(table).summand()) + related.options(), Type.COMPUTED_NUMBER);
        }
        if (function.equals("count")) {
            return plain(subject + related.options(), Type.COMPUTED_NUMBER);
        }
        Column column = column(table, Trait.SUMMABLE);
        return plain(
                subject + "." + column.name() + related.options(),
                column.type().is(Trait.NUMBER) ? Type.COMPUTED_NUMBER : new Type("", Set.of(), "0", List.of()));
    }

    private Drawn nested(String kind, Related related, int depth) {
        Table table = related.table();
        String options = kind + ": " + table.name() + related.options();
        if (!dice.oneIn(4)) {
            options += ", order: " + quoted(String.join(", ", dice.several(1, 2, i -> sortTerm(table))));
        }
        if (kind.equals("many") && !dice.oneIn(3)) {
            options += ", limit: " + dice.between(1, 3);
        }
        if (dice.oneIn(2)) {
            return new Drawn("{%s, fields: %s}".formatted(options, fields(table, depth, 3)), Optional.empty());
        }
        Drawn value = field(table, table.columns(), dice.oneIn(3) ? depth : 0);
        options += ", value: " + value.yaml();
        return kind.equals("one") && value.type().isPresent()
                ? plain(options, value.type().get())
                : new Drawn("{" + options + "}", Optional.empty());
    }

    private Drawn plain(String options, Type type) {
        String fallback = !type.fallback().isEmpty() && dice.oneIn(3) ? ", default: " + type.fallback() : "";
        return new Drawn("{" + options + fallback + "}", Optional.of(type));
    }

    private String sortTerm(Table table) {
        return column(table, Trait.ORDERED).name()
                + dice.pick("", " asc", " desc", " desc")
                + dice.pick("", "", " nulls first", " nulls last");
    }

    private Related related(Table table) {
        Related related = dice.pick(schema.steps, step -> step.from().equals(table))
                .filter(step -> !dice.oneIn(6))
                .map(step -> (dice.oneIn(3) ? through(step) : Optional.<Related>empty())
                        .orElseGet(() -> new Related(step.to(), join(step))))
                .orElseGet(() -> joinedByValue(table));
        Expressions over = over(related.table());
        String where = switch (dice.between(0, 5)) {
            case 0, 1 -> ", where: " + quoted(over.condition(1));
            case 2 -> ", where: " + quoted(over.againstParent(table.columns()));
            default -> "";
        };
        return new Related(related.table(), related.options() + where);
    }

    /** Two steps, where the second is the only one that the model could mean. */
    private Optional<Related> through(Step near) {
        List<Step> onward = schema.steps.stream()
                .filter(far -> far.from().equals(near.to()))
                .filter(far -> !far.to().equals(near.from()) || !far.ours().equals(near.theirs()))
                .toList();
        return dice.pick(
                        onward,
                        far -> onward.stream()
                                        .filter(other -> other.to().equals(far.to()))
                                        .count()
                                == 1)
                .map(far -> new Related(far.to(), ", through: " + near.to().name() + join(near)));
    }

    /** Neither side is a key. SQLite also joins columns of different types. */
    private Related joinedByValue(Table table) {
        Table other = dice.pick(schema.tables);
        Column ours = column(table, Trait.ORDERED);
        boolean anyType = !schema.isPostgres() && dice.oneIn(2);
        String join = dice.pick(
                        other.columns(), theirs -> anyType || theirs.type().equals(ours.type()))
                .map(theirs -> theirs.name() + ": " + ours.name())
                .orElse("n: n");
        return new Related(other, ", join: {" + join + "}");
    }

    /** Left to the foreign key where it can mean only one thing. */
    private String join(Step step) {
        long rivals = schema.steps.stream()
                .filter(other -> other.from().equals(step.from()) && other.to().equals(step.to()))
                .count();
        return rivals == 1 && !step.outward()
                ? ""
                : IntStream.range(0, step.ours().size())
                        .mapToObj(i -> step.theirs().get(i).name() + ": "
                                + step.ours().get(i).name())
                        .collect(joining(", ", ", join: {", "}"));
    }

    private Column column(Table table, Trait trait) {
        return dice.pick(table.columns(), column -> column.type().is(trait)).orElseThrow();
    }

    private Expressions over(Table table) {
        return new Expressions(dice, table.columns());
    }

    static String quoted(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
