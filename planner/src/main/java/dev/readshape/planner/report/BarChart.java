package dev.readshape.planner.report;

import dev.readshape.planner.figure.Unit;
import java.util.ArrayList;
import java.util.List;

/** Panels of stacked bars, each on its own scale. */
final class BarChart {
    private static final double WIDTH = 860;
    private static final double LEFT = 60;
    private static final double LONGEST_BAR = 600;
    private static final double LINE = 28;

    record Bar(String title, List<Double> parts) {
        double total() {
            return parts.stream().mapToDouble(part -> part).sum();
        }
    }

    record Panel(String title, Unit unit, List<Bar> bars) {}

    private BarChart() {}

    static String svg(List<Panel> panels, List<String> series) {
        double y = series.isEmpty() ? 0 : LINE;
        Markup svg = Markup.svg(
                        WIDTH,
                        y
                                + LINE
                                        * panels.stream()
                                                .mapToDouble(
                                                        panel -> panel.bars().size() + 1.3)
                                                .sum())
                .legend(LEFT, series);
        for (Panel panel : panels) {
            svg.add("<text class=\"strong\" x=\"0\" y=\"{}\">{}</text>", y + 20, panel.title());
            double longest = panel.bars().stream().mapToDouble(Bar::total).max().orElse(0);
            for (Bar bar : panel.bars()) {
                y += LINE;
                svg.add("<text x=\"0\" y=\"{}\">{}</text>", y + 16, bar.title());
                double x = LEFT;
                List<String> labels = new ArrayList<>();
                for (int i = 0; i < bar.parts().size(); i++) {
                    double part = bar.parts().get(i);
                    if (part > longest * 1e-9) {
                        double width = Math.max(2, LONGEST_BAR * part / longest);
                        svg.add(
                                "<rect class=\"series{}\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"22\" rx=\"3\"/>",
                                i,
                                x,
                                y,
                                width);
                        labels.add(panel.unit().format(part));
                        x += width + 2;
                    }
                }
                svg.add(
                        "<text x=\"{}\" y=\"{}\">{}</text>",
                        x + 6,
                        y + 16,
                        labels.isEmpty() ? "0" : String.join(" + ", labels));
            }
            y += LINE * 1.3;
        }
        return svg.add("</svg>").toString();
    }
}
