package dev.readshape.model;

import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Lineage;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.sql.Statement;
import dev.readshape.sql.Lineages;
import java.util.List;

/** Finds the relation that a shape is {@code from}. One that is no ordinary table is traced to those that it is made of. */
final class RootBinder {
    private RootBinder() {}

    static Table bind(ShapeSpec spec, Catalog catalog) {
        Table relation = NameBinder.relation(catalog, spec.table());
        boolean isDocument = spec.kind() == ShapeKind.DOCUMENT;
        if (relation.unsupported() == null) {
            if (!spec.rowKey().isEmpty()) {
                throw spec.rowKey()
                        .get(0)
                        .problem(
                                "only a list from a view has a `key`",
                                "remove it, or name the columns that group the rows in `partition`");
            }
            return relation;
        }
        if (isDocument && spec.key().isEmpty() && relation.primaryKey().isEmpty()) {
            throw spec.name()
                    .problem(
                            "%s has no primary key: %s".formatted(relation, relation.unsupported()),
                            "set `key` to columns that you know to be unique in it");
        }
        try {
            List<Column> columns = Lineages.columns(relation, catalog);
            Table typed = relation.with(new Lineage(List.of(), null, ""), columns, List.of());
            List<Column> key = Problems.mapAll(spec.key(), part -> NameBinder.column(typed, part));
            List<Column> unique =
                    isDocument ? key : Problems.mapAll(spec.rowKey(), part -> NameBinder.column(typed, part));
            return relation.with(requireFollowed(spec, Lineages.of(relation, key, catalog)), columns, unique);
        } catch (Statement.Refusal e) {
            throw spec.table()
                    .problem(
                            "the database cannot read %s: %s".formatted(relation, e.getMessage()),
                            "mend it, or give `key` other columns");
        }
    }

    private static Lineage requireFollowed(ShapeSpec spec, Lineage lineage) {
        if (lineage.unfollowed() != null && !spec.search().isEmpty()) {
            throw spec.search()
                    .get(0)
                    .problem(
                            "%s cannot be searched, since it uses %s".formatted(spec.name(), lineage.unfollowed()),
                            "remove `search`, or read ordinary tables");
        }
        return lineage;
    }
}
