package dev.readshape.model;

import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import java.util.List;

/** Finds the tables and the columns that a model names, or says what it might have meant. */
public final class NameBinder {
    private NameBinder() {}

    /** A table whose own changes can be followed. */
    public static Table table(Catalog catalog, Text written) {
        Table table = relation(catalog, written);
        if (table.unsupported() != null) {
            throw written.problem(
                    "%s cannot be used here: %s".formatted(table, table.unsupported()),
                    "name an ordinary table, or read this one in a query or as a shape's `from`");
        }
        return table;
    }

    /** A table, a view or anything else that has rows. */
    public static Table relation(Catalog catalog, Text written) {
        return Names.match(written.value(), catalog.tables(), Table::toString)
                .or(() -> Names.match(
                        written.value(), catalog.tables(), one -> one.name().toString()))
                .orElseThrow(() -> written.problem(
                        "the source has no table " + written,
                        Suggestions.hint(
                                written.value(),
                                catalog.tables().stream().map(Table::toString).toList())));
    }

    public static Column column(Table table, Text written) {
        return table.findColumn(written.value()).orElseThrow(() -> noSuchColumn(table, written));
    }

    static ModelException noSuchColumn(Table table, Text written) {
        return written.problem("%s has no column %s".formatted(table, written), hintFor(table, written.value()));
    }

    /** Besides a slip, the name may be a habit from SQL. */
    private static String hintFor(Table owner, String written) {
        List<String> names = owner.columns().stream().map(Column::name).toList();
        if (written.equals("*")) {
            return "nothing is served unless it is named: [%s]".formatted(String.join(", ", names));
        }
        if (written.contains(",")) {
            return "write a list in brackets: [%s]".formatted(written);
        }
        int dot = written.lastIndexOf('.');
        if (dot > 0) {
            String table = written.substring(0, dot);
            String column = written.substring(dot + 1);
            return table.equalsIgnoreCase(owner.name().name())
                    ? Suggestions.hint(column, names)
                    : "for another table's column, add a field: `%s: {one: %s, value: %1$s}`".formatted(column, table);
        }
        return Suggestions.hint(written, names);
    }
}
