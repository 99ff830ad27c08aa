package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.memory.HeldView.Mode;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One shape over the views that are held for it, until capture can no longer vouch for it or the model drops it. Unless a
 * method says otherwise, it needs the writers' lock, and the version lock too if it changes groups.
 */
public final class HeldShape {
    final Memory memory;

    /** The views that a document's own key leads into. */
    final HeldView[] viewsByRootKey;

    final RenderCache renderings;

    private final long id;
    private final String signature;
    private final ViewSet layout;
    private final boolean isAdopted;
    private final List<HeldView> views;
    private final @Nullable Residency residency;
    private final Outboxes outboxes;
    private final ChangeStamps stamps;
    private volatile boolean retired;

    /**
     * Takes the views that are held, by signature, and adds empty ones for those that it lacks.
     *
     * @param id tells it from earlier lives of the same shape, in the journal
     * @param outboxes those of the shape that it takes over from, if that differs only in how its views are shared
     */
    public HeldShape(long id, SignedLayout signed, Map<String, HeldView> held, Outboxes outboxes, Memory memory) {
        this.id = id;
        this.outboxes = outboxes;
        this.memory = memory;
        signature = signed.signature();
        layout = signed.layout();
        isAdopted = signed.isAdopted();
        views = layout.views().stream()
                .map(view -> signed.find(view, held, ThreadLocalRandom.current().nextLong(), memory))
                .toList();
        viewsByRootKey = views.stream()
                .filter(view -> layout instanceof Layout rooted && rooted.sharesRootKey(view.view))
                .toArray(HeldView[]::new);
        stamps = new ChangeStamps(layout, views, memory.nextStamp());
        renderings = new RenderCache(memory.renderBudget, memory.pages);
        residency = layout instanceof Layout rooted ? new Residency(rooted, views, renderings, memory) : null;
    }

    /** Any thread. */
    public long id() {
        return id;
    }

    /** Any thread. */
    public String signature() {
        return signature;
    }

    /** Any thread. */
    public ViewSet viewSet() {
        return layout;
    }

    /** Whether it is no part of the model. Any thread. */
    public boolean isAdopted() {
        return isAdopted;
    }

    /** That of a document or a list. Any thread. */
    public Layout layout() {
        return (Layout) layout;
    }

    /** Any thread. */
    public Memory memory() {
        return memory;
    }

    /** A positive number that no earlier life of the shape had, and that is replaced before any change can be read. Any thread. */
    public long version() {
        return stamps.now();
    }

    public Outboxes outboxes() {
        return outboxes;
    }

    /** They cover the changes after the first call, which must come before the groups are read. Any thread. */
    public ChangeStamps stamps() {
        return stamps.start();
    }

    /** A query has none. */
    public Optional<Residency> residency() {
        return Optional.ofNullable(residency);
    }

    public List<HeldView> views() {
        return views;
    }

    public HeldView held(View view) {
        return views.get(layout.indexOf(view));
    }

    public HeldView root() {
        return held(layout().root());
    }

    /** Any thread. */
    public boolean isRetired() {
        return retired;
    }

    /** Whether the first load, or one that followed a {@code TRUNCATE}, is under way. */
    public boolean isLoading() {
        return views.stream().anyMatch(view -> view.mode() == Mode.LOADING)
                || (residency != null && residency.isWarmingAll());
    }

    /** How many documents or partitions are held, or for a query, how many groups. */
    public long keyCount() {
        return residency == null ? views.stream().mapToLong(HeldView::size).sum() : root().size();
    }

    public long bytes() {
        long bytes = 0;
        for (HeldView view : views) {
            bytes += view.bytes();
        }
        return bytes;
    }

    public int staleCount() {
        return views.stream().mapToInt(HeldView::staleCount).sum();
    }

    /** The groups as they are, for a caller that holds the writers' lock. */
    public Groups groups() {
        return (view, buffer, keyFrom) -> copy(view, buffer, keyFrom, false);
    }

    /** Any thread. */
    public PendingFill openPendingFill() {
        PendingFill pendingFill = new PendingFill(this);
        memory.runLocked(() -> views.forEach(view -> view.pendingFills.add(pendingFill)));
        return pendingFill;
    }

    /** Some of the groups that only the source can put right. */
    public Map<View, List<Key>> staleKeys(int mostPerView) {
        Map<View, List<Key>> keys = new HashMap<>();
        for (HeldView held : views) {
            if (held.mode() != Mode.LOADING && held.staleCount() > 0) {
                keys.computeIfAbsent(held.view, view -> new ArrayList<>()).addAll(held.staleKeys(mostPerView));
            }
            if (!held.untraced.isEmpty() && held.links().mode() != Mode.LOADING) {
                keys.computeIfAbsent(held.links().view, view -> new ArrayList<>())
                        .addAll(held.untraced.stream().limit(mostPerView).toList());
            }
        }
        keys.values().removeIf(List::isEmpty);
        return keys;
    }

    /** Installs groups that a pending fill has caught up. Those that are held already stay, unless {@code replace} is set. */
    public void install(FetchedGroups fetched, boolean replace) {
        if (replace) {
            announceRepair(fetched);
        }
        for (HeldView held : views) {
            if (held.mode() != Mode.LOADING && !retired) {
                fetched.of(held.view).forEach((key, group) -> {
                    byte[] present = replace ? null : held.get(key);
                    if (present == null || !Group.hasRows(present[0])) {
                        held.store(key, group, present != null);
                    }
                });
            }
        }
        for (HeldView held : views) {
            if (!held.untraced.isEmpty()) {
                held.trace(fetched.of(held.links().view));
            }
        }
    }

    /** As {@link Groups#copy}. It may race with a writer. */
    int copy(View view, Buffer buffer, int keyFrom, boolean countsAsUse) {
        HeldView held = views.get(layout.indexOf(view));
        int group = retired || !held.isReadable() ? Groups.MISSING : held.copy(buffer, keyFrom, countsAsUse);
        if (group == Groups.MISSING) {
            return group;
        }
        byte state = buffer.array()[group];
        // What is too large with other shapes' cells may not be without them. A list asks the source either way.
        return state == Group.STALE
                        || state == Group.DEFERRED
                        || (state == Group.TOO_LARGE && layout.isWidened() && !held.holdsPartitions())
                ? Groups.MISSING
                : group;
    }

    /** It answers nothing from then on. */
    void retire() {
        retired = true;
        renderings.close();
    }

    void closePendingFill(PendingFill pendingFill) {
        memory.runLocked(() -> views.forEach(view -> view.pendingFills.remove(pendingFill)));
    }

    private void announceRepair(FetchedGroups fetched) {
        for (HeldView held : views) {
            ViewChanges changes = new ViewChanges(held);
            int guardCells = held.view.guardCells();
            fetched.of(held.view)
                    .keySet()
                    .forEach(key ->
                            changes.add(guardCells < 0 ? key : key.prefix(guardCells), Delta.unknown(Delta.UNSEEN)));
            held.announce(changes);
        }
    }
}
