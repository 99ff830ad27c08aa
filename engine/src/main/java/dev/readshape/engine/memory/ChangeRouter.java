package dev.readshape.engine.memory;

import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.DeltaMaker;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TableFeed;
import dev.readshape.engine.view.TableView;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Sorts a stream's changes by the views that they affect. One thread. */
public final class ChangeRouter {
    /** Past this, one far row's groups are cheaper to load again than to mark. */
    private static final int MOST_LINKED_BYTES = 1 << 20;

    /** One view, and what has been gathered for it. */
    private static final class Target {

        final HeldView held;
        final List<Map.Entry<Key, Delta>> farDeltas = new ArrayList<>();
        ViewChanges changes;

        Target(HeldView held) {
            this.held = held;
            this.changes = new ViewChanges(held);
        }
    }

    private record Route(Target target, DeltaMaker maker, BiConsumer<Key, Delta> deltas) {
        /** Returns false where the change could concern any group. */
        boolean take(Change change, Transaction transaction) {
            try {
                maker.make(change, transaction.id(), deltas);
                return true;
            } catch (Undecided e) {
                return false;
            }
        }
    }

    private final List<HeldView> views;
    private final List<Target> targets = new ArrayList<>();
    private final List<List<Route>> routesByTable = new ArrayList<>();

    public ChangeRouter(List<HeldView> views, List<Watch> watches) {
        this.views = views;
        List<TableName> tables =
                watches.stream().map(watch -> watch.table().name()).toList();
        watches.forEach(watch -> routesByTable.add(new ArrayList<>()));
        for (HeldView held : views) {
            Target target = new Target(held);
            targets.add(target);
            for (TableFeed feed : held.view.feeds()) {
                int table = tables.indexOf(feed.table().name());
                routesByTable.get(table).add(route(target, feed, watches.get(table)));
            }
        }
    }

    public void add(Transaction transaction) {
        for (Change change : transaction.changes()) {
            for (Route route :
                    change instanceof Change.Migration ? List.<Route>of() : routesByTable.get(change.table())) {
                if (!route.take(change, transaction)) {
                    route.target().changes.resetAll();
                }
            }
        }
    }

    /**
     * Takes what has been gathered, and resets each of the present views that came after this router. It reads links and groups,
     * so it needs the writers' lock until the result is applied.
     */
    public List<ViewChanges> drain(List<HeldView> present) {
        List<ViewChanges> drained = new ArrayList<>();
        if (!present.equals(views)) {
            Set<HeldView> routed = Set.copyOf(views);
            present.stream()
                    .filter(view -> !routed.contains(view))
                    .map(ViewChanges::new)
                    .forEach(drained::add);
            drained.forEach(ViewChanges::resetAll);
        }
        for (Target target : targets) {
            if (!target.farDeltas.isEmpty()) {
                traceFarDeltas(target);
            }
            ViewChanges changes = target.changes;
            changes.findOldRows();
            if (changes.reset || !changes.groups.isEmpty() || !changes.untraced.isEmpty()) {
                drained.add(changes);
                target.changes = new ViewChanges(target.held);
            }
        }
        return drained;
    }

    /** The links from before the batch are enough, since a group whose links change in it goes stale anyway. */
    private static void traceFarDeltas(Target target) {
        TableView view = (TableView) target.held.view;
        HeldView links = target.held.links();
        Map<Key, Set<Key>> traced = new HashMap<>();
        for (Map.Entry<Key, Delta> far : target.farDeltas) {
            Set<Key> keys = traced.computeIfAbsent(far.getKey(), farKey -> {
                byte[] group = links.isReadable() ? links.get(farKey) : null;
                if (group == null || !Group.hasRows(group[0])) {
                    target.changes.untraced.add(farKey);
                    return Set.of();
                }
                return linkedKeys(view, group, target.changes);
            });
            if (target.changes.weightBytes > 4L * Transaction.MOST_WEIGHT_BYTES) {
                target.changes.resetAll();
                break;
            }
            keys.forEach(key -> target.changes.add(key, far.getValue()));
        }
        target.farDeltas.clear();
    }

    /** The groups that some links lead to. Where they are too many, or not known, the changes reset the view. */
    static Set<Key> linkedKeys(TableView view, byte[] links, ViewChanges changes) {
        if (!Group.hasRows(links[0]) || links.length > MOST_LINKED_BYTES) {
            changes.resetAll();
            return Set.of();
        }
        return view.linkedKeys(links);
    }

    private static Route route(Target target, TableFeed feed, Watch watch) {
        BiConsumer<Key, Delta> deltas = feed.role() == TableFeed.Role.FAR_ROWS
                ? (key, delta) -> target.farDeltas.add(Map.entry(key, delta))
                : (key, delta) -> target.changes.add(key, delta);
        return new Route(target, new DeltaMaker((TableView) target.held.view, feed, watch), deltas);
    }
}
