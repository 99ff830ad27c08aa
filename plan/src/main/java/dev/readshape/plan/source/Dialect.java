package dev.readshape.plan.source;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.LikePattern;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The places where the databases' SQL differs. */
public interface Dialect {
    /** Whether changes carry whole rows. Otherwise they only say which keys were touched. */
    boolean streamsRows();

    boolean hasLateralJoins();

    /** Whether each statement costs a round trip, so that one which does more is quicker than several. */
    boolean hasRoundTrips();

    /** A subquery in parentheses with a row for each key: its index as {@code n}, then {@code k0}, {@code k1}... */
    Sql keyTable(List<ColumnType> types, List<Key> keys);

    /** The same, where the parts from some index on go back into a user's expression, and must compare as their types do. */
    default Sql keyTable(List<ColumnType> types, List<Key> keys, int firstOperand) {
        return keyTable(types, keys);
    }

    /** Such a part, written to compare as the operand that gave its value would. */
    default String operand(String column, ColumnType type) {
        return column;
    }

    /** A query for the source's present time in microseconds since 1970; empty where it runs on this process's clock. */
    default Optional<String> clock() {
        return Optional.empty();
    }

    /** The placeholder for a value of this type. */
    String parameter(ColumnType type);

    /** An expression in the form that {@link SnapshotRead#query} decodes. */
    String selectable(String expression, ColumnType type);

    /** A user's fragment with nothing left in it that the driver would take for a placeholder. */
    String escape(String fragment);

    /** A value as it is looked for in a column of another table. */
    default String sought(String ours, ColumnType ourType, ColumnType theirType) {
        return ours;
    }

    /** The same for each of a row's columns. */
    default List<String> soughtAll(Function<Column, String> our, List<Column> ours, List<Column> theirs) {
        return IntStream.range(0, ours.size())
                .mapToObj(i -> sought(
                        our.apply(ours.get(i)),
                        ours.get(i).type(),
                        theirs.get(i).type()))
                .toList();
    }

    /** The condition that joins a column to the enclosing row's. */
    default String join(String theirs, ColumnType theirType, String ours, ColumnType ourType) {
        return theirs + " = " + sought(ours, ourType, theirType);
    }

    /** The condition that a column has a key in {@link KeyForm#UNTYPED} form. */
    default String joinUntyped(String column, String key) {
        return column + " = " + key;
    }

    /** An expression that keeps its type's collation when it passes through a subquery. */
    default String collated(String expression, ColumnType type) {
        return expression;
    }

    /** The operator and the operand that match a pattern. */
    Sql like(LikePattern pattern);

    /** The type of a column that is declared as {@code text} or {@code bigint}. */
    ColumnType declared(ValueKind kind);

    /** The statement for an index, which holds up the application as little as the source allows. */
    default String createIndex(Table table, String name, List<String> terms, boolean concurrently) {
        return "CREATE INDEX %s%s ON %s (%s);"
                .formatted(
                        concurrently ? "CONCURRENTLY " : "", Names.quote(name), table.sql(), String.join(", ", terms));
    }

    /** Whether a query that is not known to read the clock would do so, if it cast this argument to a time. */
    default boolean mayMeanPresent(Value argument) {
        return false;
    }

    /** Whether tables lie in schemas. */
    boolean hasSchemas();

    /** As {@link #join}, for several columns of two rows, which have these aliases. Without any, it always holds. */
    default String joinAll(String their, List<Column> theirs, String our, List<Column> ours) {
        return IntStream.range(0, theirs.size())
                .mapToObj(i -> join(
                        their + "." + theirs.get(i).sql(),
                        theirs.get(i).type(),
                        our + "." + ours.get(i).sql(),
                        ours.get(i).type()))
                .reduce((first, second) -> first + " AND " + second)
                .orElse("1 = 1");
    }

    /** The condition that a time is not before an instant. */
    Sql notBefore(String time, ColumnType type, Instant instant);

    /** A subquery in parentheses for an aggregate over some rows, given as {@code FROM} and {@code WHERE}. */
    default String aggregate(Aggregation function, String argument, ColumnType type, String rows) {
        return "(SELECT " + function.sql(argument, type) + rows + ")";
    }

    /** SQL for an integer that is the same for all equal lists of values. */
    default String hash(List<String> expressions) {
        return "0";
    }

    /** SQL for the JSON of a plain value. */
    String jsonValue(String expression, ColumnType type);

    /** The same for a member of a {@link #jsonObject}, which may convert it by itself at less cost. */
    default String jsonMember(String expression, ColumnType type) {
        return jsonValue(expression, type);
    }

    /** SQL for a JSON object, from SQL for each member's JSON. Each member starts a line. */
    String jsonObject(Map<String, String> members);

    /** SQL for a JSON array, from a query whose only column is JSON and is called {@code item}. */
    String jsonArray(String query);

    /** SQL for the JSON in the only row of such a query, or NULL. */
    String jsonFirst(String query);
}
