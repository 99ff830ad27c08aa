package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.RowIdentity;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Value;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One watched table as the change table has it: which logged value is which column, and how to find a logged row. */
final class LoggedTable {
    /** A row with a larger value is left to a rebuild, which knows what to do with one that is too large. */
    private static final int MOST_VALUE_BYTES = 1 << 20;

    private static final char REPLACEMENT_CHARACTER = 0xFFFD;

    private final int index;
    private final Watch watch;

    /** For each of the watch's columns, its place among the logged values; negative where it has none. */
    private final int[] places;

    /** Empty unless rows are wanted and the triggers log this, which those of an earlier setup may not. */
    private final List<Column> identity;

    LoggedTable(int index, Watch watch, List<String> logged) {
        this.index = index;
        this.watch = watch;
        places = watch.columns().stream()
                .mapToInt(column -> logged.indexOf(column.name()))
                .toArray();
        identity = logged.containsAll(wantedColumns(watch)) ? identityOf(watch) : List.of();
    }

    /** The columns that {@code setup} has the triggers log. */
    static List<String> wantedColumns(Watch watch) {
        return Stream.concat(watch.keys().stream(), identityOf(watch).stream())
                .map(Column::name)
                .distinct()
                .toList();
    }

    /** What a row of the change table, which has so many values, says by itself. */
    Change read(ResultSet entry, int width, Buffer cells) throws SQLException {
        int columns = hasIdentity() ? places.length : watch.keyCount();
        for (int column = 0; column < columns; column++) {
            if (places[column] >= 0 && places[column] < width) {
                SqliteSource.readCell(entry, ChangeTable.FIRST_VALUE_COLUMN + places[column], cells);
            } else if (column < watch.keyCount()) {
                return new Change.Unknown(index); // The triggers have changed since the last inspection.
            } else {
                CellWriter.nothing(cells);
            }
        }
        return new Change.Touched(index, new Row(cells.toArray(), 0, columns));
    }

    boolean hasIdentity() {
        return !identity.isEmpty();
    }

    /** Gives this table's changes their rows, until those take so many bytes. Returns how many they take. */
    int reread(List<Change> changes, Connection connection, SqliteSource source, int mostBytes) throws SQLException {
        if (changes.stream().noneMatch(change -> change.table() == index)) {
            return 0;
        }
        Buffer cells = new Buffer();
        int bytes = 0;
        try (PreparedStatement query = connection.prepareStatement(rowQuery())) {
            for (int i = 0; i < changes.size() && bytes < mostBytes; i++) {
                if (changes.get(i) instanceof Change.Touched touched && touched.table() == index) {
                    changes.set(i, withRow(touched, query, source, cells.clear()));
                    bytes += cells.length();
                }
            }
        } catch (SQLException e) {
            // A generated column can fail. The remaining changes still mark their keys.
            if (source.translate(e).code() == ErrorCode.SOURCE_UNAVAILABLE) {
                throw e;
            }
        }
        return bytes;
    }

    private String rowQuery() {
        return "SELECT %s, %s FROM %s t WHERE %s"
                .formatted(
                        watch.columns().stream()
                                .map(column -> "coalesce(octet_length(t.%s), 0)".formatted(column.sql()))
                                .collect(joining(", ", "max(0, ", ")")),
                        watch.columns().stream()
                                .map(column -> "t." + column.sql())
                                .collect(joining(", ")),
                        watch.table().sql(),
                        identity.stream()
                                .map(column -> "t." + column.sql() + " = ?")
                                .collect(joining(" AND ")));
    }

    /** The same change with the row as it is now, which is also left in the buffer, or else unchanged. */
    private Change withRow(Change.Touched change, PreparedStatement query, SqliteSource source, Buffer cells)
            throws SQLException {
        Row logged = change.keys();
        for (int i = 0; i < identity.size(); i++) {
            Value value = logged.get(watch.indexOf(identity.get(i)));
            if (value.isNull() || mayBeMisread(value)) {
                return change;
            }
            source.bind(query, i + 1, value);
        }
        try (ResultSet found = query.executeQuery()) {
            if (!found.next()) {
                return new Change.Reread(index, logged, null);
            }
            if (found.getLong(1) > MOST_VALUE_BYTES) {
                return change;
            }
            for (int column = 0; column < places.length; column++) {
                SqliteSource.readCell(found, column + 2, cells);
            }
        }
        Row current = new Row(cells.toArray(), 0, places.length);
        return IntStream.range(0, places.length).mapToObj(current::get).anyMatch(LoggedTable::mayBeMisread)
                ? change
                : new Change.Reread(index, logged, current);
    }

    /** Text that is not UTF-8 comes with this character in place of its bytes. */
    private static boolean mayBeMisread(Value value) {
        return value.isText() && value.asText().indexOf(REPLACEMENT_CHARACTER) >= 0;
    }

    private static List<Column> identityOf(Watch watch) {
        return watch.wantsRows() ? RowIdentity.of(watch.table()) : List.of();
    }
}
