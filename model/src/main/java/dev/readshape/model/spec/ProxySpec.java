package dev.readshape.model.spec;

import dev.readshape.model.error.Problems;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Table;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the proxy may answer from memory.
 *
 * @param tables names, and patterns such as {@code sales.*}; empty for all
 * @param fresh whether each read sees every commit at once; null leaves that to the proxy
 */
public record ProxySpec(List<Text> tables, @Nullable Boolean fresh) {
    public boolean covers(Table table) {
        return tables.isEmpty() || tables.stream().anyMatch(written -> matches(written, table));
    }

    /** The tables that it covers. Throws a {@link ModelException} for a name that finds none. */
    public List<Table> among(List<Table> all) {
        Problems.mapAll(
                tables,
                written -> all.stream()
                        .filter(table -> matches(written, table))
                        .findAny()
                        .orElseThrow(() -> written.problem(
                                "the source has no table " + written,
                                Suggestions.hint(
                                        written.value(),
                                        all.stream().map(Table::toString).toList()))));
        return all.stream().filter(this::covers).toList();
    }

    private static boolean matches(Text written, Table table) {
        return Stream.of(table.toString(), table.name().toString(), table.name().schema() + ".*")
                .anyMatch(written.value()::equalsIgnoreCase);
    }
}
