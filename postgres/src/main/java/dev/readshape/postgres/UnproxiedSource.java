package dev.readshape.postgres;

import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Watch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a proxy would find in a source that need not have had {@code setup}. It only reads, and no proxy takes it for another. One thread. */
public final class UnproxiedSource {
    private final PostgresSource source;
    private final Map<TableName, List<CapturedTable>> keyedMembers = new HashMap<>();

    /** The source must be PostgreSQL. */
    public UnproxiedSource(Source postgres) {
        source = (PostgresSource) postgres;
    }

    public ProxiedCatalog catalog() {
        return ProxiedCatalog.read(source);
    }

    /** Whether a superuser's {@code setup} would have the table's changes carry too little for a watch, since its rows are wide. */
    public boolean isTooWide(Watch watch) {
        return keyedMembers.computeIfAbsent(watch.table().name(), absent -> keyedMembers(watch.table())).stream()
                .anyMatch(member -> member.whyKeyIsNotEnough(watch).isPresent());
    }

    /** The table and its partitions, as far as their changes would name a row only by its primary key. */
    private List<CapturedTable> keyedMembers(Table table) {
        Watch proxied = Watch.of(table, List.of(), List.of());
        return source.withConnection(connection -> {
            List<CapturedTable> family = CapturedTable.read(connection, "", List.of(proxied), false);
            IdentityChoice choice = new IdentityChoice(connection, true, Map.of(), Set.of());
            choice.decide(proxied, family);
            return family.stream().filter(choice::isKeyed).toList();
        });
    }
}
