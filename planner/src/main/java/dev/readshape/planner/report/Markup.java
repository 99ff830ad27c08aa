package dev.readshape.planner.report;

import java.util.List;

/** HTML or SVG under construction. Every argument is escaped, so only a template can hold markup. */
final class Markup {
    private final StringBuilder out = new StringBuilder();

    /** Each {@code {}} in the template takes the next argument. Fractions get one decimal. */
    Markup add(String template, Object... arguments) {
        int at = 0;
        for (Object argument : arguments) {
            int hole = template.indexOf("{}", at);
            out.append(template, at, hole)
                    .append(
                            argument instanceof Double number
                                    ? String.valueOf(Math.round(number * 10) / 10.0)
                                    : escape(argument.toString()));
            at = hole + 2;
        }
        out.append(template, at, template.length());
        return this;
    }

    static Markup svg(double width, double height) {
        return new Markup()
                .add("<svg role=\"img\" viewBox=\"0 0 {} {}\" style=\"max-width:{}px\">", width, height, width);
    }

    /** A swatch and a name for each series, along the top. */
    Markup legend(double left, List<String> series) {
        for (int i = 0; i < series.size(); i++) {
            add(
                    "<rect class=\"series{}\" x=\"{}\" y=\"4\" width=\"12\" height=\"12\" rx=\"3\"/><text x=\"{}\" y=\"15\">{}</text>",
                    i,
                    left + 150 * i,
                    left + 150 * i + 18,
                    series.get(i));
        }
        return this;
    }

    @Override
    public String toString() {
        return out.toString();
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }
}
