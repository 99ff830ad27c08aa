package dev.readshape.planner.cost;

import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import org.jspecify.annotations.Nullable;

/**
 * A table's figures, each from the workload or else from the source.
 *
 * @param sized whether the workload gives its size, which then beats any sample
 * @param growth its planned rows over those that it has today
 */
record TableCost(
        String name,
        boolean sized,
        Figure rows,
        Figure bytes,
        Figure inserts,
        Figure updates,
        @Nullable Figure retain,
        Figure growth) {
    /** Whether it is to have rows, and has none today to scale up from. */
    boolean isStillEmpty() {
        return growth.value() == 0 && rows.value() > 0;
    }

    Figure dailyBytes() {
        return inserts.times(bytes);
    }

    Figure storedBytes() {
        return rows.times(bytes);
    }

    /** How many of its rows there are for each of another's. Growth says it best, since they may be kept for different times. */
    Figure rowsPer(TableCost other) {
        return inserts.value() > 0 && other.inserts.value() > 0 && retain != null && other.retain != null
                ? inserts.over(other.inserts)
                : rows.over(other.rows);
    }

    FigureSet figures() {
        FigureSet figures = new FigureSet();
        figures.put("rows", "rows", Unit.COUNT, rows);
        figures.put("row_bytes", "row size", Unit.BYTES, bytes);
        figures.put("inserts_per_day", "inserts", Unit.PER_DAY, inserts);
        figures.put("daily_written_mb", "growth", Unit.BYTES_PER_DAY, dailyBytes());
        figures.put("stored_gb", "stored", Unit.BYTES, storedBytes());
        return figures;
    }
}
