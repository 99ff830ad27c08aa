package dev.readshape.bench.queries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.readshape.testkit.Database;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;

/**
 * One of a site's reads or writes.
 *
 * @param keys a select list that draws the parameters by name, with a row for each of {@code calls(call)} unless it has
 *     a {@code FROM} of its own
 */
record Operation(String name, String keys, String sql) {
    /** An operation with a value for each of its parameters, and how HTTP and the Redis protocol spell that. */
    record Call(Operation operation, Map<String, String> arguments, String path, String key) {
        Call(Operation operation, Map<String, String> arguments) {
            this(
                    operation,
                    arguments,
                    arguments.entrySet().stream()
                            .map(argument -> argument.getKey() + "="
                                    + URLEncoder.encode(argument.getValue(), UTF_8)
                                            .replace("+", "%20"))
                            .collect(joining("&", "/v1/queries/" + operation.name() + "?", "")),
                    operation.parameters().stream()
                            .distinct()
                            .map(arguments::get)
                            .collect(joining(":", operation.name() + ":", "")));
        }
    }

    private static final Pattern ENTRY = Pattern.compile("-- name: (\\w+)\n-- keys: (.+)\n((?:.+\n)+)");
    private static final Pattern PARAMETER = Pattern.compile("(?<!:):([a-z_]+)");
    private static final Pattern INNERMOST = Pattern.compile("\\([^()]*\\)");

    /** Each has a line {@code -- name:}, a line {@code -- keys:} and its SQL. An empty line ends it. */
    static List<Operation> parseAll(String text) {
        return ENTRY.matcher(text)
                .results()
                .map(entry -> new Operation(
                        entry.group(1), entry.group(2), entry.group(3).strip()))
                .toList();
    }

    /** The names of the {@link #placeholders}, in order. */
    List<String> parameters() {
        return PARAMETER.matcher(sql).results().map(match -> match.group(1)).toList();
    }

    String placeholders() {
        return PARAMETER.matcher(sql).replaceAll("?");
    }

    boolean isOrdered() {
        return outermost(sql).contains("ORDER BY");
    }

    /** The same calls in every run. */
    List<Call> draw(Database database, int count) throws SQLException {
        List<Call> calls = new ArrayList<>();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("SELECT setseed(%s)".formatted(name.hashCode() / 0x1p31));
            ResultSet row = statement.executeQuery("WITH calls(call) AS (SELECT generate_series(1, %d)) SELECT %s%s"
                    .formatted(count, keys, outermost(keys).contains(" FROM ") ? "" : " FROM calls"));
            while (row.next()) {
                Map<String, String> arguments = new LinkedHashMap<>();
                for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                    arguments.put(row.getMetaData().getColumnLabel(column), row.getString(column));
                }
                calls.add(new Call(this, arguments));
            }
        }
        // A join may have sorted them.
        Collections.shuffle(calls, new Random(1));
        return calls;
    }

    private static String outermost(String sql) {
        String stripped = INNERMOST.matcher(sql).replaceAll("");
        return stripped.equals(sql) ? sql : outermost(stripped);
    }
}
