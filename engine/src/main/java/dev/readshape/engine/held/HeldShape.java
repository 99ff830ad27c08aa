package dev.readshape.engine.held;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.readshape.engine.held.HeldView.Mode;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.ShapeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One shape's views in memory, from the start of a load until capture can no longer vouch for them. Unless a method
 * says otherwise, it needs the writers' lock, and the version lock too if it changes groups.
 */
public final class HeldShape {
    private static final int MOST_UNTRACED_KEYS = 50_000;
    private static final int MOST_REBUILT_BYTES = 1 << 20;
    private static final AtomicLong VERSIONS = new AtomicLong();

    final Memory memory;
    /** The views that a document's own key leads into. */
    final HeldView[] viewsByRootKey;

    final Renderings renderings;

    private final long id;
    private final String signature;
    private final Layout layout;
    private final List<HeldView> views = new ArrayList<>();
    private final Residency residency;
    private final Outboxes outboxes;
    private final Prefetcher prefetcher = new Prefetcher();
    private final @Nullable PartitionWatchers partitions;
    private final List<Ticket> tickets = new ArrayList<>();
    private volatile long version = VERSIONS.incrementAndGet();
    private volatile boolean retired;

    /** Null until something is derived from the groups, so that other shapes' writes pay nothing. */
    private volatile @Nullable ChangeStamps stamps;

    /**
     * Starts empty.
     *
     * @param id tells it from earlier lives of the same shape, in the journal
     * @param signature differs between any two states of the model and the source that cannot share groups
     */
    public HeldShape(long id, String signature, Layout layout, Memory memory) {
        this.id = id;
        this.signature = signature;
        this.layout = layout;
        this.memory = memory;
        Shape shape = layout.shape();
        boolean isList = shape.kind() == ShapeKind.LIST;
        for (View view : layout.views()) {
            boolean loads = !shape.onDemand()
                    && layout.root().isEnumerable()
                    && view.isEnumerable()
                    && (shape.keep() == null || view.equals(layout.root()) || (isList && !layout.isOwned(view)));
            views.add(new HeldView(view, memory, loads ? Mode.LOADING : Mode.PARTIAL, shape.keep() != null && !isList));
        }
        viewsByRootKey =
                views.stream().filter(held -> layout.sharesRootKey(held.view)).toArray(HeldView[]::new);
        outboxes = new Outboxes(layout);
        partitions = isList ? new PartitionWatchers() : null;
        stamps = isList ? new ChangeStamps() : null;
        renderings = new Renderings(memory.renderingRoom, memory.pages);
        residency = new Residency(layout, views, renderings, memory);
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
    public Layout layout() {
        return layout;
    }

    /** Any thread. */
    public Memory memory() {
        return memory;
    }

    /** A positive number that no other shape has, and that is replaced before any change can be read. Any thread. */
    public long version() {
        return version;
    }

    public Outboxes outboxes() {
        return outboxes;
    }

    /** They cover the changes after the first call, which must come before the groups are read. Any thread. */
    public ChangeStamps stamps() {
        ChangeStamps started = stamps;
        return started == null ? startStamps() : started;
    }

    /** Only a list has them. Any thread. */
    public PartitionWatchers partitions() {
        return requireNonNull(partitions);
    }

    public Residency residency() {
        return residency;
    }

    public List<HeldView> views() {
        return views;
    }

    public HeldView held(View view) {
        return views.get(view.id());
    }

    public HeldView root() {
        return held(layout.root());
    }

    /** Any thread. */
    public boolean isRetired() {
        return retired;
    }

    /** Whether the first load, or one that followed a {@code TRUNCATE}, is under way. */
    public boolean isLoading() {
        return views.stream().anyMatch(view -> view.mode() == Mode.LOADING) || residency.isWarmingAll();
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
    public Ticket openTicket() {
        Ticket ticket = new Ticket(this);
        memory.runLocked(() -> tickets.add(ticket));
        return ticket;
    }

    public void apply(ViewChanges changes) {
        if (retired) {
            return;
        }
        HeldView held = changes.held;
        if (held.mode() != Mode.PARTIAL || held.size() > 0 || !tickets.isEmpty()) {
            held.untraced.addAll(changes.untraced);
        }
        changes.reset |= held.untraced.size() > MOST_UNTRACED_KEYS;
        if (changes.reset) {
            held.reset();
            residency.warmAll();
        } else {
            changes.groups.keySet().forEach(key -> prefetcher.add(held.records(), key));
            prefetcher.run();
            changes.groups.forEach((key, deltas) -> apply(held, key, deltas));
        }
        tickets.forEach(ticket -> ticket.record(changes));
        announce(changes);
    }

    /** Some of the groups that only the source can put right. */
    public Map<View, List<Key>> staleKeys(int mostPerView) {
        Map<View, List<Key>> keys = new HashMap<>();
        for (HeldView held : views) {
            if (held.mode() != Mode.LOADING && held.staleCount() > 0) {
                keys.computeIfAbsent(held.view, view -> new ArrayList<>()).addAll(held.staleKeys(mostPerView));
            }
            if (!held.untraced.isEmpty() && links(held).mode() != Mode.LOADING) {
                keys.computeIfAbsent(links(held).view, view -> new ArrayList<>())
                        .addAll(held.untraced.stream().limit(mostPerView).toList());
            }
        }
        keys.values().removeIf(List::isEmpty);
        return keys;
    }

    /** Installs groups that a ticket has caught up. Those that are held already stay, unless {@code replace} is set. */
    public void install(Fetched fetched, boolean replace) {
        if (replace) {
            announceRepair(fetched);
        }
        for (HeldView held : views) {
            if (held.mode() != Mode.LOADING && !retired) {
                fetched.of(held.view).forEach((key, group) -> {
                    byte[] present = replace ? null : held.get(key);
                    if (present == null || !Group.hasRows(present[0])) {
                        residency.store(held, key, group, present != null);
                    }
                });
            }
        }
        for (HeldView held : views) {
            if (!held.untraced.isEmpty()) {
                trace(held, fetched.of(links(held).view));
            }
        }
    }

    /** As {@link Groups#copy}. It may race with a writer. */
    int copy(View view, Buffer buffer, int keyFrom, boolean countsAsUse) {
        HeldView held = views.get(view.id());
        int group = retired || !held.isReadable() ? Groups.MISSING : held.copy(buffer, keyFrom, countsAsUse);
        if (group == Groups.MISSING) {
            return group;
        }
        byte state = buffer.array()[group];
        return state == Group.STALE || state == Group.DEFERRED ? Groups.MISSING : group;
    }

    boolean hasWork() {
        for (HeldView view : views) {
            if (view.mode() == Mode.LOADING || view.staleCount() > 0) {
                return !retired;
            }
        }
        return residency.hasWork();
    }

    /** Frees its memory. It answers nothing from then on. */
    public void retire() {
        retired = true;
        views.forEach(HeldView::reset);
        renderings.close();
    }

    void closeTicket(Ticket ticket) {
        memory.runLocked(() -> tickets.remove(ticket));
    }

    private void apply(HeldView held, Key key, List<Delta> deltas) {
        if (held.view.guardCells() >= 0) {
            held.forget(key);
        } else if (held.mode() == Mode.LOADING) {
            held.put(key, Group.of(Group.STALE));
        } else if (!held.patch(key, deltas)) {
            byte[] group = held.get(key);
            group = group == null ? residency.admitChanged(held, deltas.get(0)) : group;
            if (group != null) {
                residency.store(held, key, changed(held.view, group, deltas), true);
            }
        }
    }

    /** Fetching a very large group after each of its changes would keep the source busy for nobody. */
    private static byte[] changed(View view, byte[] group, List<Delta> deltas) {
        if (!Group.hasRows(group[0])) {
            return Group.of(group[0] == Group.STALE ? Group.STALE : Group.DEFERRED);
        }
        byte[] applied = view.apply(group, deltas);
        return applied[0] == Group.STALE && group.length > MOST_REBUILT_BYTES ? Group.of(Group.DEFERRED) : applied;
    }

    private void announceRepair(Fetched fetched) {
        for (HeldView held : views) {
            ViewChanges changes = new ViewChanges(this, held);
            int guardCells = held.view.guardCells();
            fetched.of(held.view)
                    .keySet()
                    .forEach(key ->
                            changes.add(guardCells < 0 ? key : key.prefix(guardCells), Delta.unknown(Delta.UNSEEN)));
            announce(changes);
        }
    }

    private void announce(ViewChanges changes) {
        version = VERSIONS.incrementAndGet();
        outboxes.record(changes);
        if (partitions != null && changes.held.equals(root())) {
            // A change to a guarded root does not say which partitions it concerns.
            partitions.tell(stamps().advance(changes, changes.view().guardCells() >= 0), changes);
        } else if (stamps != null) {
            stamps.record(changes);
        }
    }

    private synchronized ChangeStamps startStamps() {
        ChangeStamps started = requireNonNullElseGet(stamps, ChangeStamps::new);
        stamps = started;
        return started;
    }

    /** Marks the groups that untraced far rows belong to, now that their links are known. */
    private void trace(HeldView held, Map<Key, byte[]> links) {
        ViewChanges changes = new ViewChanges(this, held);
        links.forEach((farKey, group) -> {
            if (group[0] != Group.STALE && held.untraced.remove(farKey)) {
                Router.linkedKeys((TableView) held.view, group, changes)
                        .forEach(key -> changes.add(key, Delta.unknown(Delta.UNSEEN)));
            }
        });
        apply(changes);
    }

    private HeldView links(HeldView held) {
        return held(((TableView) held.view).links());
    }
}
