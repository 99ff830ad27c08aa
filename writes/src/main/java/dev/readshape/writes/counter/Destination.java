package dev.readshape.writes.counter;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.Shape;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Catalog;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.stream.Stream;

/** Where a counter's increments go. The table is as SQL names it. */
record Destination(String table, String column, String key) {
    static final Destination UNKNOWN = new Destination("", "", "");

    static Destination of(Shape shape) {
        return new Destination(
                shape.table().sql(),
                CounterShape.column(shape).name(),
                shape.key().stream().map(Column::name).collect(joining(", ")));
    }

    static Destination read(Input in) throws IOException {
        return new Destination(in.readString(), in.readString(), in.readString());
    }

    /** Whether all of it is still there. If not, another destination is taken to be the same one, renamed. */
    boolean existsIn(Catalog catalog) {
        return catalog.tables().stream()
                .anyMatch(found -> found.sql().equals(table)
                        && Stream.concat(Stream.of(column), Stream.of(key.split(", ", -1)))
                                .allMatch(name -> found.findColumn(name).isPresent()));
    }

    void write(Output out) {
        out.writeString(table);
        out.writeString(column);
        out.writeString(key);
    }

    @Override
    public String toString() {
        return "%s of %s, by %s".formatted(column, table, key);
    }
}
