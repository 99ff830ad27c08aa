package dev.readshape.plan.source;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A table whose changes are wanted.
 *
 * @param columns those in use, in the order in which a {@link Change}'s rows hold them
 * @param keyCount how many of them, from the first, decide which groups a row belongs to
 * @param feedsKeyless whether some view has no key in it, so that a change to any row may cost that view all it holds
 * @param wantsRows whether a stream that carries only keys should {@linkplain Change.Reread read changed rows again}
 */
public record Watch(Table table, List<Column> columns, int keyCount, boolean feedsKeyless, boolean wantsRows) {
    /** One watch per table, covering all of the given ones. Names alone decide the order. */
    public static List<Watch> merge(Collection<Watch> watches) {
        return watches.stream()
                .collect(Collectors.groupingBy(watch -> watch.table().sql(), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(same -> of(
                                same.get(0).table(),
                                same.stream()
                                        .flatMap(watch -> watch.keys().stream())
                                        .toList(),
                                same.stream()
                                        .flatMap(watch -> watch.columns().stream())
                                        .toList())
                        .feedingKeyless(same.stream().anyMatch(Watch::feedsKeyless))
                        .wantingRows(same.stream().anyMatch(Watch::wantsRows)))
                .toList();
    }

    public static Watch of(Table table, Collection<Column> keys, Collection<Column> others) {
        Map<String, Column> columns = new LinkedHashMap<>();
        Comparator<Column> byName = Comparator.comparing(Column::name);
        keys.stream().sorted(byName).forEach(column -> columns.put(column.name(), column));
        int keyCount = columns.size();
        others.stream().sorted(byName).forEach(column -> columns.putIfAbsent(column.name(), column));
        return new Watch(table, List.copyOf(columns.values()), keyCount, false, false);
    }

    public Watch wantingRows(boolean wanted) {
        return new Watch(table, columns, keyCount, feedsKeyless, wanted);
    }

    public Watch feedingKeyless(boolean keyless) {
        return new Watch(table, columns, keyCount, keyless, wantsRows);
    }

    public List<Column> keys() {
        return columns.subList(0, keyCount);
    }

    public int indexOf(Column column) {
        return columns.stream().map(Column::name).toList().indexOf(column.name());
    }
}
