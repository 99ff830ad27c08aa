package dev.readshape.proxy.adopt;

import dev.readshape.engine.Adoption;
import dev.readshape.engine.follow.AdoptedSet;
import dev.readshape.postgres.ProxiedCatalog;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the proxy has learnt under one state of the catalog. A migration or a change of rights ends all of it. Any thread. */
public final class CatalogState {
    private static final int MOST_CONTEXTS = 2000;
    private static final int MOST_PERMITS = 20_000;

    /** The large parts, which an ended state lets go of, since sessions and statements may refer to it for long. */
    private record Basis(AdoptedSet set, ProxiedCatalog catalog) {}

    /** The types are those that the client gave each slot. */
    private record Use(TrackedStatement statement, SessionContext context, List<Integer> types) {}

    private final Adoption adoption;
    private final List<String> ownProbe;
    private final Predicate<Permit> adopter;
    private final Map<List<String>, SessionContext> contexts = new ConcurrentHashMap<>();
    private final AtomicInteger contextIds = new AtomicInteger();
    private final Map<Use, Permit> permits = new ConcurrentHashMap<>();
    private volatile @Nullable Basis basis;

    /** The adopter takes a permit to find its route, or returns false. */
    CatalogState(
            Adoption adoption,
            AdoptedSet set,
            ProxiedCatalog catalog,
            List<String> ownProbe,
            Predicate<Permit> adopter) {
        this.adoption = adoption;
        basis = new Basis(set, catalog);
        this.ownProbe = ownProbe;
        this.adopter = adopter;
    }

    public boolean isCurrent() {
        Basis present = basis;
        return present != null && present.set().equals(adoption.present());
    }

    /** The context of a session that gave this row for the probe. */
    public SessionContext contextOf(List<String> row) {
        if (contexts.size() >= MOST_CONTEXTS) {
            contexts.clear();
        }
        return contexts.computeIfAbsent(
                row, absent -> new SessionContext(this, contextIds.incrementAndGet(), row, ownProbe));
    }

    public @Nullable Permit permit(TrackedStatement statement, SessionContext context, List<Integer> givenTypes) {
        return permits.get(new Use(statement, context, givenTypes));
    }

    /** Takes a permit that the source has just earned for a statement, and has that adopted. */
    public void add(Permit permit, List<Integer> givenTypes) {
        if (permits.size() >= MOST_PERMITS) {
            revoke(any -> true);
        }
        Use use = new Use(permit.statement, permit.context, givenTypes);
        if (permits.putIfAbsent(use, permit) == null && !adopter.test(permit)) {
            permit.revoke();
            permits.remove(use, permit);
        }
    }

    /** As {@link ProxiedCatalog#mayAct}. Once the state has ended, any name may. */
    boolean mayAct(String name, boolean isCalled) {
        Basis present = basis;
        return present == null || present.catalog().mayAct(name, isCalled);
    }

    void end() {
        basis = null;
        revoke(any -> true);
        contexts.clear();
    }

    void revoke(Predicate<Permit> which) {
        permits.values().removeIf(permit -> {
            if (which.test(permit)) {
                permit.revoke();
            }
            return permit.isRevoked;
        });
    }
}
