package dev.readshape.engine.view;

import dev.readshape.plan.source.Catalog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The indexes that a source lacks, and needs to fill one key of a view without a scan. */
public final class MissingIndexes {

    private MissingIndexes() {}

    /** A statement for each. Of those that would have one name, since they differ only in the order of a key's rows, the longest. */
    public static List<String> of(List<View> views, Catalog catalog) {
        Map<String, String> byName = new LinkedHashMap<>();
        for (View view : views) {
            if (view instanceof TableView rows
                    && !(view instanceof ChangesView)
                    && rows.scannedTable().lineage() == null
                    && !rows.scannedTable().name().isOwn()) {
                rows.missingIndex(catalog)
                        .ifPresent(index -> byName.merge(
                                rows.scannedTable().name().schema() + "." + index.name(),
                                index.statement(),
                                (one, other) -> other.length() > one.length() ? other : one));
            }
        }
        return List.copyOf(byName.values());
    }
}
