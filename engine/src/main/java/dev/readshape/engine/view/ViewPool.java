package dev.readshape.engine.view;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Views that a further shape may read, as long as none of them has to change for it. One thread. */
public final class ViewPool {
    private final Map<String, List<View>> bySharingKey = new HashMap<>();

    public ViewPool(Collection<View> present) {
        present.forEach(view -> alike(view).add(view));
    }

    /** One that holds all that a shape's own view does. If there is none, it is added. */
    public View find(View own) {
        List<View> alike = alike(own);
        for (View view : alike) {
            if (view.union(List.of(view, own)).definition().equals(view.definition())) {
                return view;
            }
        }
        View added = own.union(List.of(own));
        alike.add(added);
        return added;
    }

    private List<View> alike(View view) {
        return bySharingKey.computeIfAbsent(view.sharingKey(), absent -> new ArrayList<>());
    }
}
