package dev.readshape.planner.evidence;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A shape as the source would fill it today. For a list, a document is a row.
 *
 * @param method how many rows were looked at, in words
 * @param matchingShare the share of the table's rows that pass {@code where}
 * @param keptShare the share of the table's rows that also lie within {@code keep}
 * @param records what the joins yield for one document
 * @param partitions how many a list has
 * @param mostSharers for a table, the most documents that show one of its rows, where the sample can tell
 */
public record ShapeSample(
        String method,
        double matchingShare,
        double keptShare,
        double documentBytes,
        double records,
        double partitions,
        List<Part> memory,
        Map<String, Double> mostSharers) {
    /**
     * The memory of one of the engine's views.
     *
     * @param table the table that it grows with; null where it grows with the documents held
     */
    public record Part(String name, @Nullable String table, double bytes) {}
}
