package dev.readshape.sqlite;

import static dev.readshape.sqlite.TableReference.at;
import static java.util.stream.Collectors.toSet;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * SQLite's parameters have no types, and a URL cannot tell 7 from '7'. So the words around each use of a parameter say
 * what its argument is meant to be. They only decide how an argument is read, and never what the query makes of it.
 */
final class ParameterTypes {
    private static final List<String> COMPARISONS =
            List.of("=", "==", "<>", "!=", "<", "<=", ">", ">=", "is", "between");
    private static final List<String> TEXT_OPERATORS = List.of("||", "like", "glob", "match", "regexp", "escape");
    private static final List<String> ARITHMETIC = List.of("+", "-", "*", "/", "%");
    private static final List<String> OF_TEXT =
            List.of("lower", "upper", "trim", "ltrim", "rtrim", "replace", "instr", "length", "concat", "json_each");
    private static final List<String> GIVING_TEXT = List.of(
            "lower",
            "upper",
            "trim",
            "ltrim",
            "rtrim",
            "replace",
            "substr",
            "substring",
            "concat",
            "printf",
            "format",
            "hex",
            "date",
            "time",
            "datetime",
            "strftime");

    /** The functions that are meant to give numbers. */
    static final List<String> GIVING_NUMBERS =
            List.of("count", "sum", "total", "avg", "abs", "round", "length", "unixepoch", "julianday");

    private final Statement statement;
    private final List<Token.Plain> words;
    private final List<Table> tables;
    private final List<TableReference> references;

    /** Takes the tables and views that the statement reads. */
    ParameterTypes(Statement statement, List<Table> tables) {
        this.statement = statement;
        this.tables = tables;
        words = statement.words();
        references = TableReference.in(words);
    }

    List<ColumnType> infer() {
        return IntStream.range(0, statement.parameters().size())
                .mapToObj(this::infer)
                .toList();
    }

    private ColumnType infer(int parameter) {
        Set<ColumnType> uses = IntStream.range(0, words.size())
                .filter(i -> statement.parameter(words.get(i)) == parameter)
                .mapToObj(this::use)
                .collect(toSet());
        if (uses.size() == 1 || uses.contains(SqliteTypes.TEXT)) {
            return uses.size() == 1 ? uses.iterator().next() : SqliteTypes.TEXT;
        }
        return SqliteTypes.ANY_NUMBER;
    }

    private ColumnType use(int index) {
        int open = opening(index);
        boolean isWhole = (at(words, index - 1).is("(") || at(words, index - 1).is(","))
                && (at(words, index + 1).is(")") || at(words, index + 1).is(","));
        if (isAny(index - 1, TEXT_OPERATORS)
                || isAny(index + 1, TEXT_OPERATORS)
                || (isWhole && isAny(open - 1, OF_TEXT))
                || (at(words, index + 1).is("as")
                        && at(words, open - 1).is("cast")
                        && Affinity.of(at(words, index + 2).text()) == Affinity.TEXT)) {
            return SqliteTypes.TEXT;
        }
        if ((isAny(index - 1, ARITHMETIC) || isAny(index + 1, ARITHMETIC))
                && !at(words, index + 2).is(">")) {
            return SqliteTypes.ANY_NUMBER;
        }
        if (isAny(index - 1, List.of("limit", "offset"))
                || (at(words, index - 1).is(",") && at(words, index - 3).is("limit"))) {
            return SqliteTypes.ROW_COUNT;
        }
        if (isWhole && at(words, open - 1).is("in")) {
            return endingAt(open - 2);
        }
        if (at(words, index - 1).is("and") && at(words, index - 3).is("between")) {
            return endingAt(index - 4);
        }
        if (isAny(index - 1, COMPARISONS)) {
            return endingAt(index - 2);
        }
        return isAny(index + 1, COMPARISONS) ? startingAt(index + 2) : SqliteTypes.ANY;
    }

    /** What suits a comparison with the operand that ends at this word, or at a {@code NOT} after it. */
    private ColumnType endingAt(int index) {
        if (at(words, index).is("not")) {
            return endingAt(index - 1);
        }
        return at(words, index).is(")") ? ofFunction(opening(index) - 1) : ofColumn(index);
    }

    private ColumnType startingAt(int index) {
        return at(words, index + 1).is("(")
                ? ofFunction(index)
                : ofColumn(at(words, index + 1).is(".") ? index + 2 : index);
    }

    private ColumnType ofFunction(int name) {
        return isAny(name, GIVING_TEXT)
                ? SqliteTypes.TEXT
                : isAny(name, GIVING_NUMBERS) ? SqliteTypes.ANY_NUMBER : SqliteTypes.ANY;
    }

    /** Scopes are not followed, so every column that the name could stand for must agree. */
    private ColumnType ofColumn(int name) {
        String qualifier = at(words, name - 1).is(".") ? at(words, name - 2).content() : "";
        Set<ColumnType> types = references.stream()
                .filter(reference -> qualifier.isEmpty()
                        || qualifier.equalsIgnoreCase(reference.alias())
                        || qualifier.equalsIgnoreCase(reference.name()))
                .flatMap(reference -> tables.stream().filter(reference::names))
                .flatMap(table -> table.findColumn(at(words, name).content()).stream())
                .map(Column::type)
                .map(type -> type.kind() == ValueKind.ANY_TEXT
                        ? SqliteTypes.TEXT
                        : SqliteTypes.isMeantForNumbers(type) ? SqliteTypes.ANY_NUMBER : SqliteTypes.ANY)
                .collect(toSet());
        return types.size() == 1 && !at(words, name).is(Token.Kind.STRING)
                ? types.iterator().next()
                : SqliteTypes.ANY;
    }

    /** The index of the parenthesis that is open before this word; negative where none is. */
    private int opening(int index) {
        int open = index;
        for (int depth = 1; depth > 0 && --open >= 0; ) {
            depth += words.get(open).is(")") ? 1 : words.get(open).is("(") ? -1 : 0;
        }
        return open;
    }

    private boolean isAny(int index, List<String> candidates) {
        return candidates.stream().anyMatch(at(words, index)::is);
    }
}
