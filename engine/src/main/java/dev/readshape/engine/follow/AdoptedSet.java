package dev.readshape.engine.follow;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.SignedLayout;
import dev.readshape.engine.view.View;
import dev.readshape.engine.view.ViewPool;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queries that have been adopted under one state of the catalog. They read the model's views where those have all that they
 * need, and never change one. Any migration or change of rights ends the set. One thread changes it, and any may look.
 */
public final class AdoptedSet {
    /** One query of the set. */
    public static final class Member {
        final SignedLayout layout;
        volatile @Nullable HeldShape shape;

        private Member(SignedLayout layout) {
            this.layout = layout;
        }

        /** Null until the supervisor has placed it. */
        public @Nullable HeldShape shape() {
            return shape;
        }
    }

    private final Map<View, String> modelViews = new HashMap<>();
    private volatile List<Member> members = List.of();

    AdoptedSet(Collection<HeldView> views) {
        views.forEach(held -> modelViews.put(held.view(), held.signature()));
    }

    /** The supervisor holds it from its next check on. */
    public Member add(ViewSet own) {
        Map<View, String> signatures = new HashMap<>(modelViews);
        for (Member member : members) {
            List<View> views = member.layout.layout().views();
            views.forEach(
                    view -> signatures.put(view, member.layout.viewSignatures().get(views.indexOf(view))));
        }
        ViewSet layout = own.within(new ViewPool(signatures.keySet()));
        Member added = new Member(new SignedLayout(
                layout,
                newSignature(),
                layout.views().stream()
                        .map(view -> signatures.getOrDefault(view, newSignature()))
                        .toList(),
                true));
        members = Stream.concat(members.stream(), Stream.of(added)).toList();
        return added;
    }

    public void remove(Member gone) {
        members = members.stream().filter(member -> !member.equals(gone)).toList();
    }

    List<Member> members() {
        return members;
    }

    private static String newSignature() {
        return UUID.randomUUID().toString();
    }
}
