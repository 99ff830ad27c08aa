package dev.readshape.planner.report;

import dev.readshape.planner.cost.CostPlan;
import dev.readshape.planner.figure.Unit;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Stored bytes by day, with the shapes stacked on the tables. */
final class GrowthChart {
    private static final double WIDTH = 860;
    private static final double LEFT = 70;
    private static final double RIGHT = 820;
    private static final double TOP = 36;
    private static final double BOTTOM = 250;

    private GrowthChart() {}

    static String svg(List<CostPlan.Stored> points) {
        CostPlan.Stored last = points.get(points.size() - 1);
        double most = Math.max(1, last.tableBytes() + last.shapeBytes());
        double byteStep = roundStep(most / 4);
        double top = Math.ceil(most / byteStep) * byteStep;
        Markup svg = Markup.svg(WIDTH, BOTTOM + 28)
                .legend(
                        LEFT,
                        List.of(
                                "tables, " + Unit.BYTES.format(last.tableBytes()),
                                "shapes, " + Unit.BYTES.format(last.shapeBytes())));
        for (int i = 0; i <= Math.round(top / byteStep); i++) {
            double y = BOTTOM - (BOTTOM - TOP) * i * byteStep / top;
            svg.add(
                    "<path class=\"rule\" d=\"M{} {}H{}\"/><text class=\"end\" x=\"{}\" y=\"{}\">{}</text>",
                    LEFT,
                    y,
                    RIGHT,
                    LEFT - 8,
                    y + 4,
                    Unit.BYTES.format(i * byteStep));
        }
        double dayStep = roundStep(last.day() / 8);
        for (int i = 0; i * dayStep <= last.day(); i++) {
            svg.add(
                    "<text class=\"middle\" x=\"{}\" y=\"{}\">day {}</text>",
                    LEFT + (RIGHT - LEFT) * i * dayStep / last.day(),
                    BOTTOM + 20,
                    Unit.COUNT.format(i * dayStep));
        }
        List<ToDoubleFunction<CostPlan.Stored>> heights =
                List.of(CostPlan.Stored::tableBytes, point -> point.tableBytes() + point.shapeBytes());
        for (int series = 1; series >= 0; series--) {
            svg.add("<path class=\"series{}\" d=\"M{} {}", series, LEFT, BOTTOM);
            for (CostPlan.Stored point : points) {
                svg.add(
                        "L{} {}",
                        LEFT + (RIGHT - LEFT) * point.day() / last.day(),
                        BOTTOM - (BOTTOM - TOP) * heights.get(series).applyAsDouble(point) / top);
            }
            svg.add("V{}Z\"/>", BOTTOM);
        }
        return svg.add("</svg>").toString();
    }

    /** The next of 1, 2, 5, 10, 20 and so on. */
    private static double roundStep(double least) {
        double power = Math.pow(10, Math.floor(Math.log10(least)));
        return power
                * IntStream.of(1, 2, 5)
                        .filter(step -> step * power >= least)
                        .findFirst()
                        .orElse(10);
    }
}
