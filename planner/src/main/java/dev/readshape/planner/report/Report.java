package dev.readshape.planner.report;

import dev.readshape.planner.cost.CostPlan;
import dev.readshape.planner.cost.Variant;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.forecast.Forecast;
import dev.readshape.planner.measure.Measurement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A result laid out for reading, in no medium yet.
 *
 * @param summary the conclusions, which come first
 */
public record Report(String title, String subtitle, List<String> summary, List<Section> sections) {
    record Section(String title, List<Block> blocks) {
        /** The same under a paragraph, unless it is empty. */
        Section introducedBy(String text) {
            return blocks.isEmpty()
                    ? this
                    : new Section(
                            title,
                            Stream.concat(Stream.of(new Paragraph(text)), blocks.stream())
                                    .toList());
        }
    }

    sealed interface Block {}

    /** Says how to read what follows. */
    record Paragraph(String text) implements Block {}

    record Notes(List<String> sentences) implements Block {}

    /** What there is to say of one pattern or statement, and the figures that it rests on. */
    record Card(String title, List<String> tags, List<String> sentences, List<String> code, FigureSet figures)
            implements Block {}

    /** A picture, which the terminal leaves out. */
    record Chart(String caption, Supplier<String> markup) implements Block {}

    /** Figures by row and column, with a null for each gap. */
    record Grid(List<String> columns, List<Row> rows) implements Block {
        record Row(String title, List<@Nullable Figure> figures) {}

        /** A column for each set. */
        static Grid sideBySide(Map<String, FigureSet> sets) {
            return new Grid(
                    List.copyOf(sets.keySet()),
                    titles(sets).stream()
                            .map(title -> row(title, sets.values(), figures -> find(figures, title)))
                            .toList());
        }

        /** One column, which needs no heading. */
        static Grid of(FigureSet figures) {
            return sideBySide(Map.of("", figures));
        }

        boolean hasHeadings() {
            return !columns.equals(List.of(""));
        }

        /** A row for each set. */
        static Grid stacked(Map<String, FigureSet> sets) {
            List<String> titles = titles(sets);
            return new Grid(
                    titles,
                    sets.entrySet().stream()
                            .map(set -> row(set.getKey(), titles, title -> find(set.getValue(), title)))
                            .toList());
        }

        /** Leaves out the rows that say nothing, such as the rates of a model with no workload. */
        Grid withoutZeroRows() {
            return new Grid(
                    columns,
                    rows.stream()
                            .filter(row ->
                                    row.figures().stream().anyMatch(figure -> figure != null && figure.value() != 0))
                            .toList());
        }

        /** Each figure as {@code row, column: value}, and where it comes from. */
        List<Map.Entry<String, Figure>> explanations() {
            List<Map.Entry<String, Figure>> explanations = new ArrayList<>();
            for (Row row : rows) {
                for (int i = 0; i < columns.size(); i++) {
                    Figure figure = row.figures().get(i);
                    if (figure != null && !figure.formula().equals("0")) {
                        String column = hasHeadings() ? ", " + columns.get(i) : "";
                        explanations.add(Map.entry("%s%s: %s".formatted(row.title(), column, figure), figure));
                    }
                }
            }
            return explanations;
        }

        private static <T> Row row(String title, Collection<T> columns, Function<T, @Nullable Figure> figure) {
            List<@Nullable Figure> figures = new ArrayList<>();
            columns.forEach(column -> figures.add(figure.apply(column)));
            return new Row(title, figures);
        }

        private static List<String> titles(Map<String, FigureSet> sets) {
            return sets.values().stream()
                    .flatMap(figures -> figures.lines().values().stream())
                    .map(FigureSet.Line::title)
                    .distinct()
                    .toList();
        }

        private static @Nullable Figure find(FigureSet figures, String title) {
            return figures.lines().values().stream()
                    .filter(line -> line.title().equals(title))
                    .map(FigureSet.Line::figure)
                    .findFirst()
                    .orElse(null);
        }
    }

    public static Report of(String model, CostPlan plan, List<Variant> variants) {
        return new PlanReport(plan, variants).report(model);
    }

    public static Report of(String model, Measurement measurement) {
        return MeasurementReport.of(model, measurement);
    }

    public static Report of(Forecast forecast) {
        return ForecastReport.of(forecast);
    }

    /** With {@code explain}, each table is followed by its formulas. */
    public String toText(boolean explain) {
        return new TextPage(explain).render(this);
    }

    /** One page, which loads nothing and runs no script. */
    public String toHtml() {
        return HtmlPage.render(this);
    }

    /** Whether a file that starts with this text was written by {@link #toHtml}. */
    public static boolean isHtmlPage(String head) {
        return HtmlPage.isPage(head);
    }
}
