package dev.readshape.planner.figure;

import java.util.Locale;

/** Where a figure comes from. */
public enum Basis {
    /** Written in the model. */
    GIVEN,
    /** Read from the source. */
    MEASURED,
    /** Worked out from other figures. */
    CALCULATED,
    /** A default, standing in for what nobody has said. */
    ASSUMED;

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
