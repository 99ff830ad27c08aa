package dev.readshape.planner.report;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/** Columns of text for a terminal. */
public final class TextTable {
    private TextTable() {}

    /** Lines up rows of cells under a first row of headings. Numbers, which start with a digit, go to the right. */
    public static String of(List<List<String>> rows) {
        List<StringBuilder> lines =
                rows.stream().map(row -> new StringBuilder()).toList();
        IntStream.range(0, rows.get(0).size()).forEach(column -> {
            List<String> cells = rows.stream().map(row -> row.get(column)).toList();
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            boolean numeric =
                    cells.stream().skip(1).allMatch(cell -> cell.isEmpty() || Character.isDigit(cell.charAt(0)));
            for (int i = 0; i < cells.size(); i++) {
                String gap = " ".repeat(width - cells.get(i).length());
                lines.get(i)
                        .append(numeric ? gap + cells.get(i) : cells.get(i) + gap)
                        .append("  ");
            }
        });
        return lines.stream().map(line -> line.toString().stripTrailing()).collect(joining("\n", "", "\n"));
    }
}
