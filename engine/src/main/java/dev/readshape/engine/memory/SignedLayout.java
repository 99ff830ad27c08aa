package dev.readshape.engine.memory;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import java.util.List;
import java.util.Map;

/**
 * A layout that capture vouches for.
 *
 * @param signature differs between any two states of the model and the source in which the shape could answer otherwise
 * @param viewSignatures the same for the groups of each of its views
 * @param isAdopted whether it is no part of the model, and so is not saved
 */
public record SignedLayout(ViewSet layout, String signature, List<String> viewSignatures, boolean isAdopted) {
    /** One of its views among those that are held, by signature. If it is not there, it is added with this id. */
    public HeldView find(View view, Map<String, HeldView> held, long id, Memory memory) {
        String wanted = viewSignatures.get(layout.indexOf(view));
        HeldView links = view instanceof TableView table && table.needsLinks()
                ? find(table.links(), held, id + 1, memory)
                : null;
        return held.computeIfAbsent(wanted, absent -> new HeldView(id, wanted, view, links, memory));
    }
}
