package dev.readshape.model.spec;

import dev.readshape.model.yaml.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query in SQL, as written.
 *
 * @param one whether the answer is its first row, rather than an array
 * @param defaults for the parameters that a call leaves out
 */
public record QuerySpec(
        Text name,
        Text sql,
        boolean one,
        List<Default> defaults,
        boolean onDemand,
        @Nullable AccessSpec access,
        boolean bypassesRowSecurity) {
    /** A parameter's value: one text, or for an array, its elements. */
    public record Default(Text parameter, List<Text> values, boolean isList) {}
}
