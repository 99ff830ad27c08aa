package dev.readshape.planner.workload;

import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.Units;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.Text;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.Unit;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The options of one entry of a workload, read as figures. A wrong one is noted and counts as absent. */
record Options(Text owner, Mapping mapping, Problems problems) {
    boolean has(String name) {
        return mapping.find(name).isPresent();
    }

    /** Throws unless all of these are written. */
    void require(String hint, String... names) {
        for (String name : names) {
            if (!has(name)) {
                throw owner.problem("%s has no `%s`".formatted(owner, name), hint);
            }
        }
    }

    @Nullable
    Figure rate(String name, Unit unit) {
        return figure(name, unit, Units::perSecond);
    }

    @Nullable
    Figure bytes(String name) {
        return figure(name, Unit.BYTES, text -> (double) Units.bytes(text));
    }

    @Nullable
    Figure duration(String name) {
        return figure(name, Unit.SECONDS, text -> Units.duration(text).toMillis() / 1000.0);
    }

    /** Tables outgrow an {@code int}, and an average need not be whole. */
    @Nullable
    Figure amount(String name) {
        return figure(name, Unit.COUNT, text -> {
            double amount =
                    text.matches("\\d[\\d_]{0,24}(\\.\\d{1,12})?") ? Double.parseDouble(text.replace("_", "")) : 0;
            if (amount == 0) {
                throw new IllegalArgumentException("write a positive number, such as 5000");
            }
            return amount;
        });
    }

    @Nullable
    Figure count(String name) {
        return figure(name, Unit.COUNT, Units::count);
    }

    @Nullable
    Figure share(String name) {
        return figure(name, Unit.SHARE, text -> {
            if (!text.matches("(100|\\d{1,2}(\\.\\d{1,6})?)%")) {
                throw new IllegalArgumentException("write a share from 0% to 100%");
            }
            return Double.parseDouble(text.replace("%", "")) / 100;
        });
    }

    private @Nullable Figure figure(String name, Unit unit, ToDoubleFunction<String> parser) {
        return mapping.find(name)
                .flatMap(value -> problems.attempt(() -> Figure.given(
                        owner + " " + name, value.text(name).as(name, parser::applyAsDouble), unit, value.at())))
                .orElse(null);
    }
}
