package dev.readshape.engine.view;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds, for the view that a shape would have alone, the one that holds the same rows for all shapes. */
public final class SharedViews {
    private final Map<View, View> shared = new HashMap<>();

    /** Takes every shape's own views. A view that is in use is kept where nothing about it changes, so that its groups stay. */
    public SharedViews(Collection<View> wanted, Collection<View> inUse) {
        Map<String, View> known = new HashMap<>();
        inUse.forEach(view -> known.put(view.definition(), view));
        for (List<View> alike : wanted.stream()
                .collect(Collectors.groupingBy(view -> view.sharingKey() + view.lifetime()))
                .values()) {
            View union = alike.get(0).union(alike);
            View chosen = known.getOrDefault(union.definition(), union);
            alike.forEach(view -> shared.put(view, chosen));
        }
    }

    public View of(View own) {
        return requireNonNull(shared.get(own));
    }
}
