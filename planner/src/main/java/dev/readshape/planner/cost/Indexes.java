package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.readshape.model.NameBinder;
import dev.readshape.model.Relation;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.SortSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.planner.outline.Branch;
import dev.readshape.planner.outline.Outline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The indexes that a shape's joins want. Without a source, none is taken to exist beyond those of keys. */
final class Indexes {
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");

    private Indexes() {}

    private record Wanted(String statement, boolean exists) {}

    /** A statement for each that the source lacks. */
    static List<String> missing(Outline outline) {
        List<Wanted> wanted = new ArrayList<>();
        Shape shape = outline.bound();
        if (shape != null
                && outline.isList()
                && !shape.key().isEmpty()
                && shape.table().lineage() == null) {
            wanted.add(index(
                    outline.spec().table(),
                    shape.table(),
                    shape.key().stream().map(Column::name).toList(),
                    List.of()));
        }
        for (Branch branch : outline.allBranches()) {
            Relation relation = branch.relation();
            if (!branch.lookUp() && (relation != null || !branch.needsAllRows())) {
                Table table =
                        relation == null ? null : relation.tables().findFirst().orElseThrow();
                wanted.add(index(
                        requireNonNullElse(branch.through(), branch.table()),
                        table,
                        branch.joinColumns(),
                        branch.needsAllRows() ? List.of() : branch.order()));
            }
        }
        return wanted.stream()
                .filter(index -> !index.exists())
                .map(Wanted::statement)
                .distinct()
                .toList();
    }

    private static Wanted index(Text written, @Nullable Table table, List<String> key, List<SortSpec> order) {
        Function<SortSpec, String> nameOf = term -> table == null
                ? term.name().value()
                : NameBinder.column(table, term.name()).name();
        List<SortSpec> terms =
                order.stream().filter(term -> !key.contains(nameOf.apply(term))).toList();
        List<String> columns =
                Stream.concat(key.stream(), terms.stream().map(nameOf)).toList();
        // An index can be read backwards, so directions matter only where they differ.
        boolean mixed = terms.stream().map(SortSpec::descending).distinct().count() > 1;
        UnaryOperator<String> quoted =
                name -> table == null && PLAIN_NAME.matcher(name).matches() ? name : Names.quote(name);
        String list = Stream.concat(
                        key.stream().map(quoted),
                        terms.stream()
                                .map(term ->
                                        quoted.apply(nameOf.apply(term)) + (mixed && term.descending() ? " DESC" : "")))
                .collect(joining(", "));
        String name = table == null ? written.value() : table.toString();
        String statement = "CREATE INDEX %s ON %s (%s);"
                .formatted(
                        quoted.apply(name.replace('.', '_') + "_by_" + String.join("_", columns)),
                        table == null
                                ? Arrays.stream(name.split("\\.", -1))
                                        .map(quoted)
                                        .collect(joining("."))
                                : table.sql(),
                        list);
        return new Wanted(
                statement,
                table != null
                        && table.indexes().stream()
                                .anyMatch(index ->
                                        serves(index.stream().map(Column::name).toList(), columns, key.size())));
    }

    private static boolean serves(List<String> index, List<String> wanted, int keyColumns) {
        return index.size() >= wanted.size()
                && index.subList(0, keyColumns).containsAll(wanted.subList(0, keyColumns))
                && index.subList(keyColumns, wanted.size()).equals(wanted.subList(keyColumns, wanted.size()));
    }
}
