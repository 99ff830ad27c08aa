package dev.readshape.engine.memory;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.HeldView.Mode;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Retention;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a shape's documents are in memory: by {@code keep}, {@code load} and the budget. It never affects an
 * answer. It needs the same locks as {@link HeldShape}.
 *
 * <p>To <em>warm</em> a document is to fetch whichever of its groups no load has brought, before a reader needs them.
 */
public final class Residency {
    private static final int MOST_QUEUED = 50_000;
    private static final int EXPIRY_SLICE_KEYS = 1000;

    private final Layout layout;
    private final List<HeldView> views;
    private final HeldView root;
    private final RenderCache renderings;
    private final Memory memory;
    private final @Nullable Retention retention;
    private final boolean isList;
    private final boolean warms;
    private final Set<Key> toWarm = new LinkedHashSet<>();
    /** What the scan of all documents has reached. It is kept apart, or steady changes would never let the scan go on. */
    private final Set<Key> scanned = new LinkedHashSet<>();

    private int warmCursor;
    private boolean warmingAll;
    private int expiryCursor = PackedMap.SCANNED;
    private Instant nextExpiry = Instant.MIN;

    Residency(Layout layout, List<HeldView> views, RenderCache renderings, Memory memory) {
        Shape.Keep keep = layout.shape().keep();
        this.layout = layout;
        this.views = views;
        this.root = views.get(0);
        this.renderings = renderings;
        this.memory = memory;
        retention = layout.retention();
        isList = layout.shape().kind() == ShapeKind.LIST;
        warms = !isList
                && !layout.shape().onDemand()
                && layout.root().isEnumerable()
                && (keep != null || layout.needsWarming());
        warmAll();
    }

    /** Whether it ever warms or expires anything. Any thread. */
    public boolean hasUpkeep() {
        return warms || retention != null;
    }

    /** Whether a key that a reader has missed deserves a place. */
    public boolean admitsMissed(Key key) {
        return !memory.isTight() || root.missAgain(key);
    }

    /** Narrows what readers' misses have fetched to the documents that deserve a place. */
    public void keepAdmitted(FetchedGroups fetched, Collection<Key> missed) {
        List<Key> admitted = missed.stream()
                .filter(key -> !isExpired(fetched.of(root.view).getOrDefault(key, Group.of(Group.WHOLE))))
                .filter(this::admitsMissed)
                .toList();
        if (admitted.size() < missed.size()) {
            Map<View, Set<Key>> needed =
                    GroupTrace.of(layout, fetched, admitted).found();
            layout.views().forEach(view -> fetched.of(view).keySet().retainAll(needed.getOrDefault(view, Set.of())));
        }
    }

    /** The next documents to warm. They stay next until {@link #warmed} is called. */
    public List<Key> nextToWarm(int most) {
        if (memory.isTight()) {
            stopWarming();
        }
        if (views.stream().anyMatch(view -> view.mode() == Mode.LOADING)) {
            return List.of();
        }
        while (scanned.isEmpty() && warmCursor < PackedMap.SCANNED) {
            warmCursor = root.scan(warmCursor, most, (key, group) -> scanned.add(key));
        }
        return Stream.concat(scanned.stream(), toWarm.stream().limit(most))
                .distinct()
                .toList();
    }

    public void stopWarming() {
        toWarm.clear();
        scanned.clear();
        warmCursor = PackedMap.SCANNED;
        warmingAll = false;
    }

    public void warmed(List<Key> documents) {
        documents.forEach(toWarm::remove);
        documents.forEach(scanned::remove);
        warmingAll &= warmCursor < PackedMap.SCANNED;
    }

    /** The groups that these documents lack, other than those that are stale or have failed. */
    public Map<View, List<Key>> coldKeys(List<Key> documents, Groups groups) {
        Map<View, List<Key>> cold = new HashMap<>();
        GroupTrace.of(layout, groups, documents).missing().forEach((view, keys) -> {
            HeldView held = views.get(layout.indexOf(view));
            cold.put(
                    view,
                    keys.stream()
                            .filter(key -> !held.equals(root) && held.get(key) == null)
                            .toList());
        });
        cold.values().removeIf(List::isEmpty);
        return cold;
    }

    /** Whether {@link #expireSome} has anything to look at. */
    public boolean isExpiryDue() {
        return retention != null
                && root.mode() != Mode.LOADING
                && (expiryCursor < PackedMap.SCANNED
                        || !memory.clock().instant().isBefore(nextExpiry));
    }

    public void expireSome() {
        if (expiryCursor == PackedMap.SCANNED) {
            expiryCursor = 0;
            nextExpiry = memory.clock().instant().plus(requireNonNull(retention).sweepPeriod());
        }
        List<Key> expired = new ArrayList<>();
        expiryCursor = root.scan(expiryCursor, isList ? 1 : EXPIRY_SLICE_KEYS, (key, group) -> {
            if (isExpired(group)) {
                expired.add(key);
            }
        });
        expired.forEach(root::expire);
    }

    void warmAll() {
        warmingAll = warms;
        warmCursor = warms ? 0 : PackedMap.SCANNED;
    }

    boolean isWarmingAll() {
        return warmingAll;
    }

    boolean hasWork() {
        return !toWarm.isEmpty() || !scanned.isEmpty() || warmCursor < PackedMap.SCANNED;
    }

    boolean warms() {
        return warms;
    }

    void warm(Key key) {
        if (toWarm.size() < MOST_QUEUED) {
            toWarm.add(key);
        }
    }

    private boolean isExpired(byte[] rootGroup) {
        return !layout.root().keepsAll(rootGroup);
    }

    /** The groups below the root that go when a document does, or a partition's expired rows. */
    Map<HeldView, Set<Key>> ownedGroups(Key key) {
        renderings.remove(key);
        List<HeldView> owned =
                views.stream().skip(1).filter(held -> layout.isOwned(held.view)).toList();
        Map<View, Set<Key>> found = owned.isEmpty()
                ? Map.of()
                : (isList ? expiredRows(key) : GroupTrace.of(layout, this::copy, List.of(key))).found();
        // A stale root leads nowhere, but most of a document's groups share its key.
        return owned.stream()
                .collect(Collectors.toMap(
                        held -> held, held -> found.getOrDefault(held.view, isList ? Set.of() : Set.of(key))));
    }

    private GroupTrace expiredRows(Key partition) {
        GroupTrace expired = new GroupTrace(this::copy);
        Cursor cursor = new Cursor();
        layout.rows().forEach(cursor, this::copy, partition, row -> {
            if (!layout.keepsLastWritten(cursor)) {
                row.readThrough(expired);
            }
        });
        return expired;
    }

    private int copy(View view, Buffer buffer, int keyFrom) {
        return views.get(layout.indexOf(view)).copy(buffer, keyFrom, false);
    }
}
