package dev.readshape.model.spec;

import dev.readshape.model.yaml.Text;
import java.util.List;

/** A shape's {@code access}, as written. With no matches it is {@code public}. */
public record AccessSpec(List<Match> matches) {
    /** A column or a parameter, and the claim that it must equal. */
    public record Match(Text name, Text claim) {}
}
