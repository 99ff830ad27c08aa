package dev.readshape.engine.memory;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.IdentityCells;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One view's groups, for all the shapes that use it. All but {@link #copy} needs the writers' lock, and what changes groups the version lock too. */
public final class HeldView {
    /** What an absent key means. Checkpoints hold the name. */
    public enum Mode {
        /** Nothing can be read yet, and a change only marks its key stale. */
        LOADING,
        /** An absent key has no rows. */
        COMPLETE,
        /** An absent key is unknown. */
        PARTIAL
    }

    private static final int MOST_UNTRACED_KEYS = 50_000;
    private static final int MOST_REBUILT_BYTES = 1 << 20;

    /** A partition that is too large is measured again after so many changes, which share the cost of reading it. */
    private static final int CHANGES_PER_MEASUREMENT = 4096;

    final View view;
    final ViewStamps stamps;

    /** The fills that must hear of its changes. */
    final List<PendingFill> pendingFills = new ArrayList<>();

    /** Keys of far rows that changed while their links were not held. Until each is traced, any group may be wrong. */
    final Set<Key> untraced = new LinkedHashSet<>();

    private final long id;
    private final String signature;
    private final Memory memory;
    private final @Nullable HeldView links;
    private final @Nullable PartitionWatchers partitions;
    private final Prefetcher prefetcher = new Prefetcher();
    private final StaleKeys stale = new StaleKeys();

    /** How many changes each partition has had since it was found too large. */
    private final Map<Key, Integer> oversized = new HashMap<>();

    private GroupStore store;
    private Mode mode;
    private LoadProgress load;
    private boolean evicted;

    private List<HeldShape> users = List.of();

    /** Of the users whose root it is. */
    private List<Residency> residencies = List.of();

    /** Those of them that fetch what a changed document lacks. */
    private List<Residency> warming = List.of();

    private boolean freed;
    private boolean isAdopted;
    /** Null unless a transaction has been applied to it in part. */
    private @Nullable UndoLog undo;

    /**
     * Starts empty.
     *
     * @param id tells it from earlier lives of the same view, in the journal
     * @param links those of a view that {@linkplain TableView#needsLinks needs} them
     */
    public HeldView(long id, String signature, View view, @Nullable HeldView links, Memory memory) {
        this.id = id;
        this.signature = signature;
        this.view = view;
        this.links = links;
        this.memory = memory;
        stamps = new ViewStamps(view);
        partitions =
                view instanceof RowsView rows && rows.use() == RowsView.Use.PARTITION ? new PartitionWatchers() : null;
        store = GroupStore.of(view, memory.pages);
        mode = firstMode();
        load = newLoad();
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
    public View view() {
        return view;
    }

    public List<HeldShape> users() {
        return users;
    }

    /** Whether only adopted queries read it. It is then not saved. */
    public boolean isAdopted() {
        return isAdopted;
    }

    /** Whether it has been dropped. It is then empty, and stays so. */
    public boolean isFreed() {
        return freed;
    }

    /** The stamp of its last change. Any thread. */
    public long changedAt() {
        return stamps.changedAt();
    }

    /** Only a list's root has them. Any thread. */
    public PartitionWatchers partitions() {
        return requireNonNull(partitions);
    }

    public void apply(ViewChanges changes) {
        if (freed) {
            return;
        }
        if (mode != Mode.PARTIAL || size() > 0 || !pendingFills.isEmpty()) {
            untraced.addAll(changes.untraced);
        }
        changes.reset |= untraced.size() > MOST_UNTRACED_KEYS;
        Map<Key, List<Delta>> resolved = new HashMap<>();
        if (changes.reset) {
            reset();
            users.forEach(user -> user.residency().ifPresent(Residency::warmAll));
        } else {
            changes.groups.keySet().forEach(key -> prefetcher.add(records(), key));
            prefetcher.run();
            changes.groups.forEach((key, deltas) -> apply(key, resolve(key, deltas, resolved)));
        }
        pendingFills.forEach(pendingFill -> pendingFill.record(changes));
        announce(changes, resolved);
    }

    /** Hides from readers whatever is applied from now on, until {@link #publish}. */
    public void hideChanges() {
        undo = undo == null ? new UndoLog(memory.pages) : undo;
    }

    /** Shows all that was hidden. */
    public void publish() {
        if (undo != null) {
            undo.abandon();
            undo = null;
            stamps.recordEverything(memory.nextStamp());
        }
    }

    /** Starts over if it has hidden changes, which a new stream would bring a second time. */
    public void discardHidden() {
        if (undo != null) {
            ViewChanges changes = new ViewChanges(this);
            changes.resetAll();
            apply(changes);
            publish();
        }
    }

    public Mode mode() {
        return mode;
    }

    /** Replaced whenever loading starts over. */
    public LoadProgress load() {
        return load;
    }

    public int size() {
        return store.groups.size();
    }

    public long bytes() {
        return store.bytes() + (undo == null ? 0 : undo.bytes());
    }

    /** Whether the budget has cost it any group. */
    public boolean wasEvicted() {
        return evicted;
    }

    boolean holdsPartitions() {
        return partitions != null;
    }

    PackedMap records() {
        return store.groups;
    }

    boolean isReadable() {
        return mode != Mode.LOADING && untraced.isEmpty();
    }

    /** As {@link Groups#copy}, but the group may be in any state. It may race with a writer. */
    int copy(Buffer buffer, int keyFrom, boolean countsAsUse) {
        UndoLog earlier = undo;
        int saved = earlier == null ? Groups.MISSING : earlier.copy(buffer, keyFrom);
        if (saved != Groups.MISSING) {
            return saved;
        }
        int group = store.copy(buffer, keyFrom, countsAsUse && mode == Mode.PARTIAL ? memory.frequency : null);
        return group == Groups.MISSING && mode == Mode.COMPLETE
                ? buffer.put(Group.WHOLE).length() - 1
                : group;
    }

    /** The key's group in any state, or null where it is unknown. */
    public byte @Nullable [] get(Key key) {
        byte[] group = store.get(key);
        return group == null && mode == Mode.COMPLETE ? Group.of(Group.WHOLE) : group;
    }

    void put(Key key, byte[] group) {
        stale.remove(key);
        if (mode == Mode.COMPLETE && Group.isEmpty(group)) {
            store.remove(key);
        } else {
            store.put(key, group);
        }
        if (group[0] == Group.STALE) {
            stale.add(key);
        }
    }

    /** Makes a key unknown; for a guard, every key that starts with it. Only a partial view can forget. */
    void forget(Key key) {
        if (mode == Mode.PARTIAL) {
            stale.remove(key);
            store.remove(key);
        }
    }

    /** Notes that a reader missed the key, and returns whether that is not the first time. */
    boolean missAgain(Key key) {
        return memory.frequency.missAgain(store.groups.hash(key));
    }

    /** As {@link PackedMap#scan}, over groups alone. */
    public int scan(int cursor, int count, BiConsumer<Key, byte[]> visitor) {
        return store.scan(cursor, count, visitor);
    }

    /** A lower bound on the keys that await a rebuild. */
    public int staleCount() {
        return stale.count() + untraced.size();
    }

    /** Some stale keys. They stay listed until they get a group. */
    List<Key> staleKeys(int most) {
        return stale.some(most, store);
    }

    /** Whether it is known that the key has no rows. */
    public boolean isKnownEmpty(Key key) {
        byte[] group = get(key);
        return group != null && Group.isEmpty(group);
    }

    /** A key that is already there has changed since the load began, and its mark stays. */
    public void addLoaded(List<Map.Entry<Key, byte[]>> groups) {
        groups.forEach(group -> prefetcher.add(store.groups, group.getKey()));
        prefetcher.run();
        for (Map.Entry<Key, byte[]> group : groups) {
            if (store.groups.get(group.getKey()) == null) {
                store.put(group.getKey(), group.getValue());
            }
        }
    }

    /** Call once the stream has passed the last snapshot that the load read. */
    public void finishLoading(LoadProgress of) {
        if (of == load) {
            mode = of.isPartial() ? Mode.PARTIAL : Mode.COMPLETE;
        }
    }

    /** Whether the two are one, or one holds the other's links. */
    public boolean goesWith(HeldView other) {
        return equals(other) || other.equals(links) || equals(other.links);
    }

    boolean hasWork() {
        return !freed
                && (mode == Mode.LOADING || staleCount() > 0 || warming.stream().anyMatch(Residency::hasWork));
    }

    HeldView links() {
        return requireNonNull(links);
    }

    void setUsers(List<HeldShape> shapes) {
        users = shapes;
        isAdopted = !shapes.isEmpty() && shapes.stream().allMatch(HeldShape::isAdopted);
        residencies = shapes.stream()
                .filter(shape -> shape.views().get(0).equals(this))
                .flatMap(shape -> shape.residency().stream())
                .toList();
        warming = residencies.stream().filter(Residency::warms).toList();
    }

    /** Puts a group in, if it still belongs in memory. It is {@code changed} unless a reader fetched it. */
    void store(Key key, byte[] group, boolean changed) {
        boolean partial = mode == Mode.PARTIAL;
        boolean ofDocuments = partitions == null && !residencies.isEmpty();
        if (partial && group[0] == Group.STALE && memory.isTight()) {
            forget(key);
        } else if (partial
                && ofDocuments
                && (!((RowsView) view).keepsAll(group) || (changed && Group.isEmpty(group)))) {
            expire(key);
        } else {
            put(key, group);
            for (int i = 0; changed && Group.hasRows(group[0]) && i < warming.size(); i++) {
                warming.get(i).warm(key);
            }
        }
    }

    /** Drops a document, or a partition's expired rows, with the groups of other views that are theirs alone. */
    void expire(Key key) {
        residencies.stream()
                .map(residency -> residency.ownedGroups(key))
                .toList()
                .forEach(groups -> groups.forEach((held, keys) -> keys.forEach(held::forget)));
        if (partitions == null) {
            forget(key);
        } else {
            put(key, view.apply(requireNonNull(get(key)), List.of()));
        }
    }

    /** Tells whatever is derived from the groups. */
    void announce(ViewChanges changes) {
        announce(changes, Map.of());
    }

    private void announce(ViewChanges changes, Map<Key, List<Delta>> resolved) {
        users.forEach(user -> user.outboxes().record(user.viewSet(), changes));
        if (undo != null) {
            return;
        }
        long stamp = memory.nextStamp();
        // A change to a guarded root does not say which partitions it concerns.
        if (changes.reset || !changes.untraced.isEmpty() || (partitions != null && view.guardCells() >= 0)) {
            stamps.recordEverything(stamp);
        }
        stamps.record(stamp, partitions == null ? changes.groups.keySet() : Set.of(), size());
        if (partitions != null) {
            changes.groups.forEach(
                    (key, deltas) -> partitions.tell(stamp, key, deltas, resolved.getOrDefault(key, deltas)));
        }
    }

    /** Marks the groups that untraced far rows belong to, now that their links are known. */
    void trace(Map<Key, byte[]> fetchedLinks) {
        ViewChanges changes = new ViewChanges(this);
        fetchedLinks.forEach((farKey, group) -> {
            if (group[0] != Group.STALE && untraced.remove(farKey)) {
                ChangeRouter.linkedKeys((TableView) view, group, changes)
                        .forEach(key -> changes.add(key, Delta.unknown(Delta.UNSEEN)));
            }
        });
        apply(changes);
    }

    /** Gives back its memory. */
    void free() {
        freed = true;
        reset();
    }

    /** Where deltas go by identity and the rows are held, finds those that they remove, and notes the result. */
    private List<Delta> resolve(Key key, List<Delta> deltas, Map<Key, List<Delta>> resolved) {
        IdentityCells identityCells = view instanceof RowsView rows ? rows.identityCells() : null;
        if (identityCells == null || mode == Mode.LOADING) {
            return deltas;
        }
        byte[] group = store.getConcerned(key, deltas);
        group = group == null && mode == Mode.COMPLETE ? Group.of(Group.WHOLE) : group;
        if (group == null || !Group.hasRows(group[0])) {
            return deltas;
        }
        List<Delta> exact = identityCells.resolve(group, view.width(), deltas);
        resolved.put(key, exact);
        return exact;
    }

    private void apply(Key key, List<Delta> deltas) {
        if (deltas.isEmpty()) {
            return;
        }
        if (undo != null && view.guardCells() < 0 && mode != Mode.LOADING) {
            undo.save(
                    key,
                    () -> Optional.ofNullable(get(key))
                            .orElse(
                                    view instanceof RowsView rows && rows.takesNewKeys()
                                            ? Group.of(Group.DEFERRED)
                                            : null));
        }
        if (view.guardCells() >= 0) {
            forget(key);
        } else if (mode == Mode.LOADING) {
            put(key, Group.of(Group.STALE));
        } else if (!store.patch(key, deltas)) {
            byte[] group = get(key);
            group = group == null ? admit(deltas.get(0)) : group;
            if (group != null && !staysTooLarge(key, group, deltas.size())) {
                store(key, changed(group, deltas), true);
            }
        }
    }

    /** Only a list may go by an outdated measurement, since the source then gives the same answer. */
    private boolean staysTooLarge(Key key, byte[] group, int changes) {
        if (partitions == null || group[0] != Group.TOO_LARGE) {
            return false;
        }
        if (oversized.merge(key, changes, Integer::sum) < CHANGES_PER_MEASUREMENT) {
            return true;
        }
        oversized.remove(key);
        return false;
    }

    /** The group that a change to an unknown key starts from, or null to leave the key unknown. */
    private byte @Nullable [] admit(Delta first) {
        if (!(view instanceof RowsView rows && rows.takesNewKeys()) || memory.isTight()) {
            return null;
        }
        if (first.isUnknown() || first.ifHeld()) {
            return Group.of(Group.STALE);
        }
        // The key is unique, so the row that leaves is all that there was.
        Buffer group = new Buffer().put(Group.WHOLE);
        return (first.removed() == null ? group : group.put(first.removed())).toArray();
    }

    /** Fetching a very large group after each of its changes would keep the source busy for nobody. */
    private byte[] changed(byte[] group, List<Delta> deltas) {
        if (!Group.hasRows(group[0])) {
            return Group.of(group[0] == Group.STALE ? Group.STALE : Group.DEFERRED);
        }
        byte[] applied = view.apply(group, deltas);
        return applied[0] == Group.STALE && group.length > MOST_REBUILT_BYTES ? Group.of(Group.DEFERRED) : applied;
    }

    private Mode firstMode() {
        return view.isLoadedWhole() ? Mode.LOADING : Mode.PARTIAL;
    }

    /** A load of the documents that {@code keep} covers leaves other keys unknown. */
    private LoadProgress newLoad() {
        return new LoadProgress(partitions == null && view instanceof RowsView rows && rows.window() != null);
    }

    /** Drops everything, and starts over. */
    private void reset() {
        if (undo != null) {
            undo.abandon();
        }
        store.maps().forEach(PackedMap::close);
        store = GroupStore.of(view, memory.pages);
        mode = firstMode();
        load = newLoad();
        evicted = false;
        oversized.clear();
        stale.clear();
        untraced.clear();
    }

    boolean canEvict() {
        return (undo != null && undo.bytes() > 0) || store.maps().stream().anyMatch(PackedMap::canSweep);
    }

    void evict(long bytes) {
        if (undo != null && undo.bytes() > 0) {
            undo.abandon();
            return;
        }
        evicted = true;
        load.giveUp();
        mode = mode == Mode.LOADING ? mode : Mode.PARTIAL;
        store.maps().stream()
                .filter(PackedMap::canSweep)
                .max(Comparator.comparingLong(PackedMap::bytes))
                .orElseThrow()
                .sweep(bytes, memory.frequency::spendUse);
    }

    /** Freezes the view for a checkpoint. */
    public Image image() {
        Output out = new Output();
        out.writeString(mode.name());
        out.writeBoolean(evicted);
        load.writeTo(out);
        stale.writeTo(out);
        KeyCodec.writeAll(untraced, out);
        store.writeHeader(out);
        return new Image(out, store.maps().stream().map(PackedMap::image).toList());
    }

    /** A view as it was. */
    public record Image(Output header, List<PackedMap.Image> maps) {
        public void writeTo(Output out) {
            out.writeBytes(header.toByteArray());
            out.write(maps.size());
            maps.forEach(map -> map.writeTo(out));
        }

        /** Needs both locks. */
        public void release() {
            maps.forEach(PackedMap.Image::release);
        }
    }

    /** Passes over an image that is not wanted. */
    public static void skip(Input checkpoint) throws IOException {
        checkpoint.readBytes();
        for (int maps = checkpoint.readUnsignedByte(); maps > 0; maps--) {
            PackedMap.skip(checkpoint);
        }
    }

    public void readFrom(Input checkpoint) throws IOException {
        Input in = new Input(checkpoint.readBytes());
        mode = Mode.valueOf(in.readString());
        evicted = in.readBoolean();
        load.readFrom(in);
        stale.readFrom(in);
        KeyCodec.readAll(in, untraced);
        store.readHeader(in);
        for (PackedMap map : store.maps().subList(0, checkpoint.readUnsignedByte())) {
            map.readFrom(checkpoint);
        }
    }
}
