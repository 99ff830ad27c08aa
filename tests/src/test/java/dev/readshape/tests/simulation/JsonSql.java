package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/** SQL that builds JSON, written from the manual and sharing nothing with the engine. */
record JsonSql(boolean postgres) {
    String value(String sql) {
        if (postgres) {
            return "to_jsonb(" + sql + ")";
        }
        return """
                json((SELECT CASE
                  WHEN typeof(it) = 'blob' THEN json_quote('\\x' || lower(hex(it)))
                  WHEN typeof(it) = 'real' AND abs(it) = 9e999 THEN json_quote(iif(it < 0, '-', '') || 'Infinity')
                  WHEN typeof(it) = 'real' THEN printf('%%!.17e', it)
                  WHEN typeof(it) = 'text' THEN json_quote('' || it)
                  ELSE lower(quote(it)) END FROM (SELECT %s AS it)))""".formatted(sql);
    }

    /** The members are called f0, f1 and so on. */
    String object(List<String> members) {
        return IntStream.range(0, members.size())
                .mapToObj(i -> "'f%d', %s".formatted(i, members.get(i)))
                .collect(joining(", ", postgres ? "json_build_object(" : "json_object(", ")"));
    }

    /** {@code rows} runs from {@code FROM} to the end of a query. */
    String array(String item, String rows) {
        return (postgres
                        ? "(SELECT coalesce(json_agg(it), '[]') FROM (SELECT %s AS it %s) items)"
                        : "json((SELECT json_group_array(json(it)) FROM (SELECT %s AS it %s)))")
                .formatted(item, rows);
    }

    String first(String item, String rows) {
        return (postgres ? "(SELECT %s %s)" : "json((SELECT %s %s))").formatted(item, rows);
    }
}
