package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import dev.readshape.tests.simulation.Schema.Column;
import dev.readshape.tests.simulation.Schema.Step;
import dev.readshape.tests.simulation.Schema.Table;
import dev.readshape.tests.simulation.Type.Trait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Random models over a schema, as YAML and as the SQL that the manual says each document means. The row at each level
 * of nesting has that level's alias: r0, r1 and so on.
 */
final class Models {
    private static final Pattern WORD = Pattern.compile("'[^']*'|(?<![.\\w])(parent\\.)?(\\w+)");
    private static final Pattern BARE = Pattern.compile("-?[\\d.]+|true|false");

    /**
     * A field's definition.
     *
     * @param type present for a plain value, which {@code sql} then gives; otherwise that gives JSON
     * @param reads the columns of its own row that it reads
     */
    private record Drawn(String yaml, Optional<Type> type, String sql, List<String> reads) {}

    /** Related rows, with the options that say which, and the same as an SQL condition. */
    private record Related(Table table, String options, String condition, List<String> reads) {
        String from(int level) {
            return "FROM %s r%d WHERE %s".formatted(table.name(), level, condition);
        }
    }

    private final Schema schema;
    private final Dice dice;
    private final JsonSql json;
    private final Map<String, String> queries = new LinkedHashMap<>();

    Models(Schema schema, Dice dice) {
        this.schema = schema;
        this.dice = dice;
        json = new JsonSql(schema.isPostgres());
    }

    /** With {@code wholly}, every document belongs in memory from the start. */
    String model(boolean wholly) {
        return "documents:\n" + String.join("", dice.several(2, 3, i -> document("shape" + i, wholly)));
    }

    /** For each document that has been drawn, the query for its keys and its JSON. */
    Map<String, String> queries() {
        return queries;
    }

    private String document(String name, boolean wholly) {
        Table table = dice.pick(schema.tables, each -> !each.key().isEmpty() || each.hasCode())
                .orElseThrow();
        List<String> lines = new ArrayList<>(List.of(name + ":", "from: " + table.name()));
        boolean byCode = table.hasCode() && (table.key().isEmpty() || dice.oneIn(2));
        String condition = byCode ? "code IS NOT NULL" : "true";
        if (byCode) {
            lines.add("key: code");
        }
        if (dice.oneIn(3)) {
            String where = over(table).condition(1);
            lines.add("where: " + quoted(where));
            condition += " AND (" + where + ")";
        }
        if (!wholly && dice.oneIn(2)) {
            lines.add("keep: 10d after at");
        }
        if (!wholly && dice.oneIn(3)) {
            lines.add("load: on-demand");
        }
        lines.add("fields:");
        List<Drawn> fields = fields(table, 0, dice.between(1, 3), 6);
        yaml(fields).forEach(field -> lines.add("  - " + field));
        queries.put(
                name,
                "SELECT %s, %s FROM %s r0 WHERE %s"
                        .formatted(
                                byCode ? "code" : Schema.names(table.key()), object(fields), table.name(), condition));
        return "  " + String.join("\n    ", lines) + "\n";
    }

    private List<Drawn> fields(Table table, int level, int depth, int most) {
        List<Column> operands = new ArrayList<>(table.columns());
        Map<String, String> earlier = new HashMap<>();
        return dice.several(most / 2, most, i -> {
            Drawn field = field(table, level, operands, earlier, depth);
            field.type().ifPresent(type -> operands.add(new Column("f" + i, type)));
            earlier.put("f" + i, field.sql());
            return field;
        });
    }

    private Drawn field(Table table, int level, List<Column> operands, Map<String, String> earlier, int depth) {
        return switch (dice.between(0, depth > 0 ? 10 : 3)) {
            case 0, 1, 2 -> stored(table, level);
            case 3 -> computed(table, level, new Expressions(dice, operands), earlier);
            case 4, 5, 6 -> aggregate(related(table, level), level + 1);
            case 7, 8 -> nested("one", related(table, level), level + 1, depth - 1);
            default -> nested("many", related(table, level), level + 1, depth - 1);
        };
    }

    private Drawn stored(Table table, int level) {
        Column column = dice.pick(table.columns());
        return new Drawn(
                column.name(), Optional.of(column.type()), "r" + level + "." + column.name(), List.of(column.name()));
    }

    private Drawn computed(Table table, int level, Expressions over, Map<String, String> earlier) {
        int choice = dice.between(0, 3);
        String expression = choice == 0 ? over.text() : choice == 1 ? over.condition(1) : over.number(2);
        String sql = WORD.matcher(expression)
                .replaceAll(word -> Matcher.quoteReplacement(
                        has(table, word.group())
                                ? "r" + level + "." + word.group()
                                : earlier.getOrDefault(word.group(), word.group())));
        return plain(
                "sql: " + quoted(expression),
                choice == 0 ? Type.COMPUTED_TEXT : choice == 1 ? Type.COMPUTED_TRUTH : Type.COMPUTED_NUMBER,
                "(" + sql + ")",
                WORD.matcher(expression)
                        .results()
                        .map(MatchResult::group)
                        .filter(word -> has(table, word))
                        .toList());
    }

    private Drawn aggregate(Related related, int level) {
        Table table = related.table();
        String function = dice.pick("count", "sum", "sum", "avg", "min", "max");
        boolean extreme = function.startsWith("m");
        String subject = function + ": " + table.name();
        String term = "1";
        Type type = Type.COMPUTED_NUMBER;
        if (dice.oneIn(extreme ? 5 : 3)) {
            term = extreme ? "1 - n" : over(table).summand();
            type = extreme ? Type.INTEGER : type;
            subject += ", of: " + quoted(term);
        } else if (!function.equals("count")) {
            Column column = column(table, extreme ? Trait.EXTREMES : Trait.SUMMABLE);
            term = column.name();
            type = extreme
                    ? column.type()
                    : column.type().is(Trait.NUMBER)
                            ? type
                            : new Type("", Set.of(), column.type().fallback(), List.of());
            subject += "." + term;
        }
        return plain(
                subject + related.options(),
                type,
                "(SELECT %s(%s ORDER BY %2$s) %s)"
                        .formatted(function, "(" + term + ")", related.from(level))
                        .replace("(1) ORDER BY (1)", "*"),
                related.reads());
    }

    private Drawn nested(String kind, Related related, int level, int depth) {
        Table table = related.table();
        String options = kind + ": " + table.name() + related.options();
        List<String> order = new ArrayList<>();
        if (!dice.oneIn(4)) {
            order.addAll(dice.several(1, 2, i -> sortTerm(table)));
            options += ", order: " + quoted(String.join(", ", order));
        }
        String limit = kind.equals("one") ? " LIMIT 1" : "";
        if (kind.equals("many") && !dice.oneIn(3)) {
            int rows = dice.between(1, 3);
            options += ", limit: " + rows;
            limit = " LIMIT " + rows;
        }
        boolean bare = dice.oneIn(2);
        List<Drawn> fields = bare
                ? List.of(field(table, level, table.columns(), Map.of(), dice.oneIn(3) ? depth : 0))
                : fields(table, level, depth, 3);
        Drawn first = fields.get(0);
        options += bare ? ", value: " + first.yaml() : ", fields: " + yaml(fields);
        order.addAll(tieBreakers(table, fields));
        String rows = related.from(level)
                + (order.isEmpty()
                        ? ""
                        : order.stream().map(term -> "r" + level + "." + term).collect(joining(", ", " ORDER BY ", "")))
                + limit;
        if (bare && kind.equals("one") && first.type().isPresent()) {
            return plain(options, first.type().get(), "(SELECT %s %s)".formatted(first.sql(), rows), related.reads());
        }
        String item = bare ? json(first) : object(fields);
        return new Drawn(
                "{" + options + "}",
                Optional.empty(),
                kind.equals("one") ? json.first(item, rows) : json.array(item, rows),
                related.reads());
    }

    private List<String> tieBreakers(Table table, List<Drawn> shown) {
        if (!table.key().isEmpty()) {
            return table.key().stream().map(Column::name).toList();
        }
        return schema.isPostgres()
                ? shown.stream().flatMap(field -> field.reads().stream()).toList()
                : List.of("rowid");
    }

    private Drawn plain(String options, Type type, String sql, List<String> reads) {
        String fallback = type.fallback();
        if (fallback.isEmpty() || !dice.oneIn(3)) {
            return new Drawn("{" + options + "}", Optional.of(type), sql, reads);
        }
        boolean asWritten = fallback.startsWith("'")
                || (!schema.isPostgres() && BARE.matcher(fallback).matches());
        return new Drawn(
                "{%s, default: %s}".formatted(options, fallback),
                Optional.of(type),
                "coalesce(%s, %s)".formatted(sql, asWritten ? fallback : quoted(fallback)),
                reads);
    }

    private String json(Drawn field) {
        return field.type().isPresent() ? json.value(field.sql()) : field.sql();
    }

    private String object(List<Drawn> fields) {
        return json.object(fields.stream().map(this::json).toList());
    }

    private static List<String> yaml(List<Drawn> fields) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> "f" + i + ": " + fields.get(i).yaml())
                .toList();
    }

    private String sortTerm(Table table) {
        return column(table, Trait.ORDERED).name()
                + dice.pick("", " asc", " desc", " desc")
                + dice.pick("", "", " nulls first", " nulls last");
    }

    private Related related(Table table, int level) {
        Related related = dice.pick(schema.steps, step -> step.from().equals(table))
                .filter(step -> !dice.oneIn(6))
                .map(step -> (dice.oneIn(3) ? through(step, level) : Optional.<Related>empty())
                        .orElseGet(() -> along(step, join(step), level)))
                .orElseGet(() -> joinedByValue(table, level));
        Expressions over = over(related.table());
        int choice = dice.between(0, 5);
        if (choice > 2) {
            return related;
        }
        String where = choice == 2 ? over.againstParent(table.columns()) : over.condition(1);
        Stream<String> parameters = WORD.matcher(where)
                .results()
                .filter(word -> word.group(1) != null)
                .map(word -> word.group(2));
        return new Related(
                related.table(),
                related.options() + ", where: " + quoted(where),
                "%s AND (%s)".formatted(related.condition(), where.replace("parent.", "r" + level + ".")),
                Stream.concat(related.reads().stream(), parameters).toList());
    }

    private Related along(Step step, String options, int level) {
        return new Related(
                step.to(),
                options,
                equal(step.theirs(), "r" + (level + 1), step.ours(), "r" + level),
                step.ours().stream().map(Column::name).toList());
    }

    /** The plus sign leaves it to their column how SQLite converts and compares. */
    private String equal(List<Column> theirs, String their, List<Column> ours, String our) {
        return IntStream.range(0, theirs.size())
                .mapToObj(i -> "%s.%s = %s%s.%s"
                        .formatted(
                                their,
                                theirs.get(i).name(),
                                schema.isPostgres() ? "" : "+",
                                our,
                                ours.get(i).name()))
                .collect(joining(" AND "));
    }

    private static boolean has(Table table, String column) {
        return table.columns().stream().anyMatch(each -> each.name().equals(column));
    }

    /** Two steps, where the second is the only one that the model could mean. */
    private Optional<Related> through(Step near, int level) {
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
                .map(far -> new Related(
                        far.to(),
                        ", through: " + near.to().name() + join(near),
                        "EXISTS (SELECT 1 FROM %s link WHERE %s AND %s)"
                                .formatted(
                                        near.to().name(),
                                        equal(near.theirs(), "link", near.ours(), "r" + level),
                                        equal(far.theirs(), "r" + (level + 1), far.ours(), "link")),
                        near.ours().stream().map(Column::name).toList()));
    }

    /** Neither side is a key. SQLite also joins columns of different types. */
    private Related joinedByValue(Table table, int level) {
        Table other = dice.pick(schema.tables);
        Column ours = column(table, Trait.ORDERED);
        boolean anyType = !schema.isPostgres() && dice.oneIn(2);
        Column number = new Column("n", Type.INTEGER);
        Step step = dice.pick(
                        other.columns(), theirs -> anyType || theirs.type().equals(ours.type()))
                .map(theirs -> new Step(table, List.of(ours), other, List.of(theirs), true))
                .orElse(new Step(table, List.of(number), other, List.of(number), true));
        return along(step, join(step), level);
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
