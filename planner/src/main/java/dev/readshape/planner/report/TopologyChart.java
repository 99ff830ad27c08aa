package dev.readshape.planner.report;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Streams as boxes, each to the right of its inputs and as near their height as there is room for. */
final class TopologyChart {
    private static final double BOX_WIDTH = 170;
    private static final double BOX_HEIGHT = 44;
    private static final double COLUMN = 280;
    private static final double ROW = 56;
    private static final int LONGEST_TITLE = 20;

    record Node(String id, String title, String detail, List<String> inputs) {}

    private record Place(int column, double row) {
        double x() {
            return 1 + column * COLUMN;
        }

        double y() {
            return 1 + row * ROW;
        }
    }

    private TopologyChart() {}

    /** Each node comes after its inputs. */
    static String svg(List<Node> nodes) {
        Map<String, Place> places = new HashMap<>();
        Map<Integer, Double> freeRows = new HashMap<>();
        for (Node node : nodes) {
            List<Place> inputs = node.inputs().stream()
                    .map(input -> requireNonNull(places.get(input)))
                    .toList();
            int column =
                    inputs.stream().mapToInt(input -> input.column() + 1).max().orElse(0);
            double row = Math.max(
                    freeRows.getOrDefault(column, 0.0),
                    inputs.stream().mapToDouble(Place::row).average().orElse(0));
            freeRows.put(column, row + 1);
            places.put(node.id(), new Place(column, row));
        }
        Markup svg =
                Markup.svg((freeRows.size() - 1) * COLUMN + BOX_WIDTH + 2, Collections.max(freeRows.values()) * ROW);
        for (Node node : nodes) {
            Place to = requireNonNull(places.get(node.id()));
            for (String input : node.inputs()) {
                Place from = requireNonNull(places.get(input));
                double bend = (from.x() + BOX_WIDTH + to.x()) / 2;
                double start = from.y() + BOX_HEIGHT / 2;
                double end = to.y() + BOX_HEIGHT / 2;
                svg.add(
                        "<path class=\"edge\" d=\"M{} {}C{} {} {} {} {} {}m-6 -4l6 4l-6 4\"/>",
                        from.x() + BOX_WIDTH,
                        start,
                        bend,
                        start,
                        bend,
                        end,
                        to.x() - 1,
                        end);
            }
        }
        for (Node node : nodes) {
            Place at = requireNonNull(places.get(node.id()));
            String title = node.title().length() > LONGEST_TITLE
                    ? node.title().substring(0, node.title().offsetByCodePoints(0, LONGEST_TITLE / 2)) + "…"
                    : node.title();
            svg.add(
                            "<g><title>{}</title><rect class=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" rx=\"8\"/>",
                            node.title(),
                            node.inputs().isEmpty() ? "origin" : "hub",
                            at.x(),
                            at.y(),
                            BOX_WIDTH,
                            BOX_HEIGHT)
                    .add(
                            "<text class=\"strong\" x=\"{}\" y=\"{}\">{}</text><text x=\"{}\" y=\"{}\">{}</text></g>",
                            at.x() + 12,
                            at.y() + 19,
                            title,
                            at.x() + 12,
                            at.y() + 35,
                            node.detail());
        }
        return svg.add("</svg>").toString();
    }
}
