package dev.readshape.proxy.adopt;

import static java.util.stream.Collectors.toSet;

import dev.readshape.engine.Adoption;
import dev.readshape.engine.follow.AdoptedSet;
import dev.readshape.engine.query.AdoptedQuery;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ProxySpec;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.postgres.ProxiedCatalog;
import dev.readshape.sql.Strategy;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The statements that have been given a strategy under one state of the catalog. The adopter's thread only. */
final class AdoptedStatements {
    static final int MOST_HELD = 500;

    private static final int MOST_PASSED = 2000;
    private static final long MOST_HELD_BYTES = 4 << 20;

    /** A query that is held, with the kinds of value that it works on. */
    private record Held(TrackedStatement statement, AdoptedQuery query, Set<ValueKind> converted) {}

    final CatalogState state;
    final ProxiedCatalog catalog;

    private final AdoptedSet set;
    private final Adoption adoption;
    private final ProxySpec spec;
    private final Map<StatementForm, Held> held = new LinkedHashMap<>();
    private final Map<StatementForm, String> passed = new HashMap<>();

    AdoptedStatements(CatalogState state, ProxiedCatalog catalog, AdoptedSet set, Adoption adoption, ProxySpec spec) {
        this.state = state;
        this.catalog = catalog;
        this.set = set;
        this.adoption = adoption;
        this.spec = spec;
    }

    boolean isFor(ProxySpec present) {
        return state.isCurrent() && spec.equals(present);
    }

    boolean isFull() {
        return held.size() >= MOST_HELD
                || held.keySet().stream()
                                .mapToLong(form -> form.template().bytes())
                                .sum()
                        >= MOST_HELD_BYTES;
    }

    boolean holds(StatementForm form) {
        return held.containsKey(form);
    }

    List<StatementForm> forms() {
        return List.copyOf(held.keySet());
    }

    Set<TrackedStatement> statements() {
        return held.values().stream().map(Held::statement).collect(toSet());
    }

    /** Gives a statement its strategy, unless it has one. */
    void adopt(TrackedStatement statement, StatementForm form) {
        if (!held.containsKey(form) && !passed.containsKey(form)) {
            try {
                NamedQuery query = new StatementCompiler(catalog, spec).compile(form);
                held.put(form, new Held(statement, hold(query), ConvertedKinds.of(query)));
                statement.isAdopted = true;
                statement.place(state, query.strategy(), StatementCompiler.reasonOf(query));
            } catch (StatementCompiler.Refused e) {
                if (passed.size() >= MOST_PASSED) {
                    passed.clear();
                }
                passed.put(form, String.valueOf(e.getMessage()));
            }
        }
        if (!statement.isAdopted) {
            statement.place(state, Strategy.PASSED, passed.get(form));
        }
    }

    /** The way to answer a permit's calls, if its statement is held and means the same under its settings. */
    Optional<MemoryRoute> route(Permit permit, StatementForm form) {
        Held found = held.get(form);
        if (found == null || !Collections.disjoint(found.converted(), permit.context.unusualKinds)) {
            return Optional.empty();
        }
        // The call that earned the permit may have left out a subquery, whose tables the source then never checked.
        boolean mayEvaluate = catalog.mayReadWhole(
                permit.context.role, found.query().query().compiled().description());
        return Optional.of(new MemoryRoute(form, found.query(), permit, mayEvaluate));
    }

    /** Lets go of every form of some statements. */
    void drop(Set<TrackedStatement> statements) {
        state.revoke(permit -> statements.contains(permit.statement));
        held.values().stream()
                .filter(each -> statements.contains(each.statement()))
                .forEach(each -> each.query().drop());
        held.values().removeIf(each -> statements.contains(each.statement()));
        statements.forEach(statement -> statement.isAdopted = false);
    }

    private AdoptedQuery hold(NamedQuery query) {
        try {
            return adoption.add(set, query);
        } catch (ReadshapeException e) {
            if (e.code() != ErrorCode.SOURCE_NOT_READY) {
                throw e;
            }
            throw new StatementCompiler.Refused(e.getMessage());
        }
    }
}
