package dev.readshape.model.spec;

import dev.readshape.model.yaml.Text;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A document or a list, as written.
 *
 * @param key a document's {@code key} or a list's {@code partition}; empty where left out
 * @param rowKey a list's {@code key}
 */
public record ShapeSpec(
        ShapeKind kind,
        Text name,
        Text table,
        List<Text> key,
        List<Text> rowKey,
        @Nullable Text where,
        List<SortSpec> order,
        @Nullable KeepSpec keep,
        boolean onDemand,
        List<FieldSpec> fields,
        List<Text> search,
        @Nullable AccessSpec access,
        boolean bypassesRowSecurity) {

    /** {@code keep: 30d after created_at}. */
    public record KeepSpec(Duration window, Text column) {}
}
