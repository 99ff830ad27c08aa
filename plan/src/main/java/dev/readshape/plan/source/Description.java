package dev.readshape.plan.source;

import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the database says of a query, without running it.
 *
 * @param names those of its columns
 * @param types the same columns' types
 * @param tables all that it reads, through views too. Views themselves are not among them.
 * @param views the definition of each view that it reads
 * @param unstable words that fit after "it uses", for what can change its answer while neither the rows nor the time do; null where nothing can
 * @param ownFunctions as {@link Catalog#ownFunctions}
 * @param query the SQL to run, with each column {@linkplain Dialect#selectable selectable}
 * @param uses which parameter each placeholder of that SQL takes
 * @param definitions text that changes with whatever the answer depends on beyond its tables
 */
public record Description(
        List<ColumnType> parameters,
        List<String> names,
        List<ColumnType> types,
        List<Table> tables,
        Map<TableName, Statement> views,
        @Nullable String unstable,
        Set<String> ownFunctions,
        ClockUse clock,
        String query,
        List<Integer> uses,
        String definitions) {
    public Description withViews(Map<TableName, Statement> given) {
        return new Description(
                parameters, names, types, tables, given, unstable, ownFunctions, clock, query, uses, definitions);
    }

    /** The same for parameters whose values are known to be of these types. */
    public Description withParameters(List<ColumnType> given) {
        return new Description(
                given, names, types, tables, views, unstable, ownFunctions, clock, query, uses, definitions);
    }

    /** How much of the present time a query reads. */
    public enum ClockUse {
        NONE,
        DATE,
        TIME
    }
}
