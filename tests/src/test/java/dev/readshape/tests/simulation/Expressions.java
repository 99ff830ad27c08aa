package dev.readshape.tests.simulation;

import dev.readshape.tests.simulation.Schema.Column;
import dev.readshape.tests.simulation.Type.Trait;
import java.util.List;
import java.util.Optional;

/** Random SQL over some operands: most of it plain enough for memory, and some that only the database can work out. */
record Expressions(Dice dice, List<Column> operands) {
    String condition(int depth) {
        Column column = dice.pick(operands);
        boolean ordered = column.type().is(Trait.ORDERED);
        return switch (dice.between(0, depth > 0 ? 9 : 6)) {
            case 0, 1 -> ordered ? column.name() + comparison() + literal(column) : isNull(column);
            case 2 -> ordered ? oneOf(column) : isNull(column);
            case 3 -> ordered ? between(column) : isNull(column);
            case 4 -> number(depth) + comparison() + number(0);
            case 5 -> operand(Trait.TEXT).map(text -> text + " NOT LIKE 'b%'").orElseGet(() -> isNull(column));
            case 6 -> isNull(column);
            case 7 -> "NOT (%s)".formatted(condition(depth - 1));
            default -> "(%s %s %s)".formatted(condition(depth - 1), dice.pick("AND", "OR", "OR"), condition(depth - 1));
        };
    }

    /** Compares an operand with a column of the enclosing row. */
    String againstParent(List<Column> parent) {
        Column ours = dice.pick(operands, own -> own.type().is(Trait.ORDERED) && hasType(parent, own.type()))
                .orElseThrow();
        Column theirs =
                dice.pick(parent, other -> other.type().equals(ours.type())).orElseThrow();
        String test = ours.name() + comparison() + "parent." + theirs.name();
        return switch (dice.between(0, 5)) {
            case 0 -> test + dice.pick(" AND ", " OR ") + condition(0);
            case 1 -> "nullif(n, 1) <= parent.n";
            default -> test;
        };
    }

    String number(int depth) {
        if (depth == 0) {
            return (dice.oneIn(4) ? Optional.<String>empty() : operand(Trait.NUMBER))
                    .orElseGet(() -> dice.pick("1", "2", "0.5", "2.50"));
        }
        String first = number(depth - 1);
        return switch (dice.between(0, 9)) {
            case 0, 1, 2 -> "(%s %s %s)".formatted(first, dice.pick("+", "-", "*"), number(0));
            case 3 -> "(%s %s %s)".formatted(first, dice.pick("/", "/", "%"), dice.pick("2", "3", "7.0"));
            case 4 -> dice.pick("abs(%s)", "(- %s)").formatted(first);
            case 5 -> "round(%s, %d)".formatted(first, dice.between(0, 3));
            case 6 -> "coalesce(%s, %s)".formatted(first, number(0));
            case 7 -> "CASE WHEN %s THEN %s ELSE %s END".formatted(condition(0), first, number(0));
            case 8 -> "nullif(%s, 1)".formatted(first);
            default -> first;
        };
    }

    /** A number whose sum is exact on either database. */
    String summand() {
        return dice.pick("%s * %s", "%s + %s", "%s - %s", "nullif(%s, %s)").formatted(number(0), number(0));
    }

    String text() {
        return operand(Trait.TEXT)
                .map(text -> dice.pick("upper(%s)", "%s || '?'", "coalesce(%s, 'missing')")
                        .formatted(text))
                .filter(unused -> !dice.oneIn(3))
                .orElseGet(() -> "CASE WHEN %s THEN 'yes' END".formatted(condition(1)));
    }

    private String oneOf(Column column) {
        return "%s %s (%s, %s)".formatted(column.name(), dice.pick("IN", "NOT IN"), literal(column), literal(column));
    }

    private String between(Column column) {
        return "%s %s %s AND %s"
                .formatted(column.name(), dice.pick("BETWEEN", "NOT BETWEEN"), literal(column), literal(column));
    }

    private String isNull(Column column) {
        return column.name() + dice.pick(" IS NULL", " IS NOT NULL", " IS NOT NULL");
    }

    private String comparison() {
        return dice.pick(" = ", " <> ", " <> ", " < ", " <= ", " > ", " >= ");
    }

    private String literal(Column column) {
        return dice.pick(
                        column.values().isEmpty() ? column.type().literals() : column.values(),
                        sql -> sql.length() < 99)
                .orElseThrow();
    }

    private Optional<String> operand(Trait trait) {
        return dice.pick(operands, column -> column.type().is(trait)).map(Column::name);
    }

    private static boolean hasType(List<Column> columns, Type type) {
        return columns.stream().anyMatch(column -> column.type().equals(type));
    }
}
