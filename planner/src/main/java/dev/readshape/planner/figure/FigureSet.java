package dev.readshape.planner.figure;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** The figures of one thing, in order, under their names in JSON. A name's {@code _mb} or {@code _gb} sets its scale. */
public final class FigureSet {
    private static final MathContext DIGITS = new MathContext(10);

    /** A figure with the words that head its row in a report. */
    public record Line(String title, Figure figure) {}

    private final Map<String, Line> lines = new LinkedHashMap<>();

    /** Adds a figure, and returns it as a term for further formulas. */
    public Figure put(String name, String title, Unit unit, Figure figure) {
        Figure named = figure.named(title, unit);
        lines.put(name, new Line(title, named));
        return named;
    }

    public Map<String, Line> lines() {
        return Collections.unmodifiableMap(lines);
    }

    public Figure get(String name) {
        return requireNonNull(lines.get(name), name).figure();
    }

    /** The numbers alone and unscaled, for a set whose names are the user's. */
    public Map<String, Object> toNumbers() {
        Map<String, Object> json = new LinkedHashMap<>();
        lines.forEach((name, line) -> json.put(name, number(line.figure().value())));
        return json;
    }

    /** The numbers, and under {@code figures} the basis and formula of each. */
    public Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        Map<String, Object> provenance = new LinkedHashMap<>();
        lines.forEach((name, line) -> {
            Figure figure = line.figure();
            double scale = name.endsWith("_gb") ? 1e9 : name.endsWith("_mb") ? 1e6 : name.endsWith("_ms") ? 1e-3 : 1;
            json.put(name, number(figure.unit().convert(figure.value()) / scale));
            provenance.put(name, new TreeMap<>(Map.of("basis", figure.basis().id(), "formula", figure.formula())));
        });
        json.put("figures", provenance);
        return json;
    }

    /** Without the noise of floating point, and without an exponent. */
    private static BigDecimal number(double value) {
        BigDecimal rounded = new BigDecimal(value, value < 1e9 ? DIGITS : MathContext.DECIMAL64).stripTrailingZeros();
        return rounded.scale() < 0 ? rounded.setScale(0, RoundingMode.UNNECESSARY) : rounded;
    }
}
