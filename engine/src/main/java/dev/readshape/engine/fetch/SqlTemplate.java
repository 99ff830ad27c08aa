package dev.readshape.engine.fetch;

import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A statement that is printed once, with placeholders among its parameters. Any thread. */
final class SqlTemplate {
    /** No literal holds a NUL. */
    private static final String PREFIX = "\0";

    private final Sql sql;
    /** For each parameter, the number of its placeholder; negative for a literal. */
    private final int[] places;

    SqlTemplate(Sql sql) {
        this.sql = sql;
        places = sql.parameters().stream()
                .mapToInt(value -> value.isText() && value.asText().startsWith(PREFIX)
                        ? Integer.parseInt(value.asText().substring(PREFIX.length()))
                        : -1)
                .toArray();
    }

    static Value placeholder(int number) {
        return Value.of(PREFIX + number);
    }

    /** A key of placeholders, numbered as its parts are. */
    static Key key(int parts) {
        Buffer key = new Buffer();
        IntStream.range(0, parts).forEach(part -> placeholder(part).writeTo(key));
        return new Key(key.toArray());
    }

    /** Takes the value for each placeholder's number. */
    Sql bind(IntFunction<Value> values) {
        List<Value> parameters = new ArrayList<>(sql.parameters());
        for (int i = 0; i < places.length; i++) {
            if (places[i] >= 0) {
                parameters.set(i, values.apply(places[i]));
            }
        }
        return new Sql(sql.text(), parameters);
    }
}
