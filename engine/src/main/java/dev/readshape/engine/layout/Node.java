package dev.readshape.engine.layout;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.view.ParentPath;
import dev.readshape.engine.view.TableView;
import dev.readshape.plan.catalog.Column;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One place where a layout reads a view. A view can be read in several.
 *
 * @param parent null for the root
 * @param joined the parent's columns that the view is looked up by
 * @param owned whether each group that is read here belongs to one document, and can go when that does
 */
public record Node(TableView view, @Nullable Node parent, List<Column> joined, boolean owned) {
    /** The way up to the parent; empty where a change could show in any of its groups. */
    public Optional<ParentPath> parentPath() {
        return ParentPath.of(view, requireNonNull(parent).view, joined);
    }

    /** Whether its groups lie under the documents' own keys. */
    boolean hasRootKey() {
        return parent == null
                || (parent.parent == null
                        && view.isEnumerable()
                        && parentPath().filter(ParentPath::keepsKey).isPresent());
    }
}
