package dev.readshape.tests.lists;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** One random query over {@link RandomQueriesTest}'s list, spelled both as a URL and as SQL. */
final class RandomQuery {
    private record Spelled(String url, String sql) {}

    private static final Map<String, List<String>> OPERANDS = new TreeMap<>(Map.of(
            "id", List.of("3", "20", "41"),
            "weight", List.of("100", "500", "900"),
            "price", List.of("2.5", "4", "4.25", "7.125"),
            "tariff", List.of("air", "road", "sea"),
            "town", List.of("oslo", "Oslo", "Évora", "lyon"),
            "rate", List.of("1.5", "3"),
            "charge", List.of("2", "6.5"),
            "items", List.of("0", "1", "2"),
            "sent", List.of("2026-03-02 00:00:00", "2026-03-05 00:00:00")));
    private static final List<String> NUMBERS = List.of("weight", "price", "rate", "charge", "items");
    private static final List<String> GROUPED = List.of("tariff", "town", "items", "weight");
    private static final Map<String, String> COMPARISONS =
            new TreeMap<>(Map.of("eq", "=", "neq", "<>", "gt", ">", "gte", ">=", "lt", "<", "lte", "<="));

    final String url;
    final String sql;
    final String countSql;
    final List<String> names = new ArrayList<>();

    private final Random random;
    private final boolean postgres;

    RandomQuery(Random random, boolean postgres, String partitionSql) {
        this.random = random;
        this.postgres = postgres;
        List<String> parameters = new ArrayList<>();
        StringBuilder from = new StringBuilder(" FROM listed WHERE " + partitionSql);
        for (int filters = random.nextInt(3); filters > 0; filters--) {
            Spelled filter = filter(0);
            parameters.add(filter.url()
                    .replaceFirst("^((?:not\\.)?(?:and|or))\\(", "$1=(")
                    .replaceFirst("^(?!not\\.|and=|or=)(\\w+)\\.", "$1="));
            from.append(" AND ").append(filter.sql());
        }
        boolean grouped = random.nextInt(3) == 0;
        List<String> plain = some(grouped ? GROUPED : List.copyOf(OPERANDS.keySet()), grouped ? 0 : 1);
        List<Spelled> outputs = new ArrayList<>(
                plain.stream().map(name -> new Spelled(name, name)).toList());
        names.addAll(plain);
        for (int i = grouped ? 1 + random.nextInt(3) : 0; i > 0; i--) {
            Spelled aggregate = aggregate();
            names.add("a" + i);
            outputs.add(new Spelled("a" + i + ":" + aggregate.url(), aggregate.sql() + " AS a" + i));
        }
        parameters.add("select=" + outputs.stream().map(Spelled::url).collect(joining(",")));
        from.append(grouped && !plain.isEmpty() ? " GROUP BY " + String.join(", ", plain) : "");
        List<Spelled> order = some(grouped ? names : List.copyOf(OPERANDS.keySet()), 0).stream()
                .map(this::sort)
                .toList();
        List<String> terms = new ArrayList<>(order.stream().map(Spelled::sql).toList());
        if (!order.isEmpty()) {
            parameters.add("order=" + order.stream().map(Spelled::url).collect(joining(",")));
        }
        terms.addAll(grouped ? plain : order.isEmpty() ? List.of("charge DESC", "id") : List.of("id"));
        int limit = pick(List.of(1, 2, 7, 1000));
        int offset = pick(List.of(0, 0, 1, 5));
        parameters.add("limit=" + limit + "&offset=" + offset);
        String select = "SELECT " + outputs.stream().map(Spelled::sql).collect(joining(", ")) + from;
        url = String.join("&", parameters);
        sql = select + (terms.isEmpty() ? "" : " ORDER BY " + String.join(", ", terms)) + " LIMIT " + limit + " OFFSET "
                + offset;
        countSql = "SELECT count(*) FROM (" + select + ") counted";
    }

    private Spelled filter(int depth) {
        String not = random.nextInt(4) == 0 ? "not." : "";
        String sqlNot = not.isEmpty() ? "(" : "NOT (";
        if (depth < 2 && random.nextInt(4) == 0) {
            String junction = pick(List.of("and", "or"));
            Spelled a = filter(depth + 1);
            Spelled b = filter(depth + 1);
            return new Spelled(
                    "%s%s(%s,%s)".formatted(not, junction, a.url(), b.url()),
                    "%s%s %s %s)".formatted(sqlNot, a.sql(), junction, b.sql()));
        }
        String name = pick(List.copyOf(OPERANDS.keySet()));
        Spelled test = test(name);
        return new Spelled(name + "." + not + test.url(), sqlNot + name + " " + test.sql() + ")");
    }

    private Spelled test(String name) {
        String first = pick(OPERANDS.get(name));
        String second = pick(OPERANDS.get(name));
        UnaryOperator<String> literal = value -> value.matches("[\\d.]+") ? value : "'" + value + "'";
        int kind = random.nextInt(8);
        if (kind == 0) {
            return new Spelled("is.null", "IS NULL");
        }
        if (kind == 1) {
            return new Spelled(
                    "in.(%s,\"%s\")".formatted(first, second),
                    "IN (%s, %s)".formatted(literal.apply(first), literal.apply(second)));
        }
        if (kind <= 4 && (name.equals("town") || name.equals("tariff"))) {
            String pattern = pick(List.of("*o*", "O*", "_i*", "*a"));
            if (random.nextBoolean()) {
                return new Spelled(
                        "ilike." + pattern, (postgres ? "ILIKE '" : "LIKE '") + pattern.replace('*', '%') + "'");
            }
            return new Spelled(
                    "like." + pattern,
                    postgres ? "LIKE '" + pattern.replace('*', '%') + "'" : "GLOB '" + pattern.replace('_', '?') + "'");
        }
        String operator = pick(List.copyOf(COMPARISONS.keySet()));
        return new Spelled(operator + "." + first, COMPARISONS.get(operator) + " " + literal.apply(first));
    }

    private Spelled aggregate() {
        String function = pick(List.of("count", "sum", "avg", "min", "max"));
        // Among equal numbers with different places, it is not defined which is the least.
        String name =
                function.startsWith("m") ? pick(List.of("weight", "town", "tariff", "sent", "charge")) : pick(NUMBERS);
        return random.nextInt(5) == 0
                ? new Spelled("count()", "count(*)")
                : new Spelled(name + "." + function + "()", function + "(" + name + ")");
    }

    private Spelled sort(String name) {
        String direction = pick(List.of("", ".asc", ".desc"));
        String nulls = pick(List.of("", "", ".nullsfirst", ".nullslast"));
        return new Spelled(
                name + direction + nulls, name + (direction + nulls.replace("nulls", "nulls ")).replace('.', ' '));
    }

    private List<String> some(List<String> of, int least) {
        List<String> shuffled = new ArrayList<>(of);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, Math.min(of.size(), least + random.nextInt(3)));
    }

    private <T> T pick(List<T> of) {
        return of.get(random.nextInt(of.size()));
    }
}
