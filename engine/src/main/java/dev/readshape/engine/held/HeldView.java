package dev.readshape.engine.held;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Cells;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One view's groups. All but {@link #copy} needs the writers' lock, and what changes groups the version lock too.
 *
 * <p>A {@linkplain View#guardCells guarded} view keeps a random token under each key prefix, and each group ends with
 * the token of its time. Removing the token discards all of those groups at once.
 */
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

    private static final int TOKEN_BYTES = Long.BYTES;
    private static final int MOST_LISTED_STALE_KEYS = 50_000;

    final View view;
    /** Keys of far rows that changed while their links were not held. Until each is traced, any group may be wrong. */
    final Set<Key> untraced = new LinkedHashSet<>();

    private final Memory memory;
    private final Mode firstMode;
    private final boolean windowed;
    private final int guardCells;
    private final Set<Key> stale = new LinkedHashSet<>();
    /** Where to look for stale keys that the list had no room for. */
    private int staleCursor = PackedMap.SCANNED;

    private PackedMap map;
    private Mode mode;
    private Load load;
    private boolean evicted;

    /** A {@code windowed} view's load covers only some of its keys. */
    HeldView(View view, Memory memory, Mode firstMode, boolean windowed) {
        this.view = view;
        this.memory = memory;
        this.firstMode = firstMode;
        this.windowed = windowed;
        guardCells = view.guardCells();
        map = new PackedMap(memory.pages);
        mode = firstMode;
        load = new Load(windowed);
    }

    public View view() {
        return view;
    }

    public Mode mode() {
        return mode;
    }

    /** Replaced whenever loading starts over. */
    public Load load() {
        return load;
    }

    public int size() {
        return map.size();
    }

    public long bytes() {
        return map.bytes();
    }

    /** Whether the budget has cost it any group. */
    public boolean wasEvicted() {
        return evicted;
    }

    boolean isReadable() {
        return mode != Mode.LOADING && untraced.isEmpty();
    }

    /** As {@link Groups#copy}, but the group may be in any state. It may race with a writer. */
    int copy(Buffer buffer, int keyFrom, boolean countsAsUse) {
        int keyTo = buffer.length();
        int token = guardCells < 0
                ? 0
                : find(buffer, keyFrom, Cells.skip(buffer.array(), keyFrom, guardCells), countsAsUse);
        int group = token == PackedMap.ABSENT ? token : find(buffer, keyFrom, keyTo, countsAsUse);
        if (group == PackedMap.ABSENT) {
            return mode == Mode.COMPLETE ? buffer.put(Group.WHOLE).length() - 1 : Groups.MISSING;
        }
        if (guardCells >= 0) {
            int end = buffer.length() - TOKEN_BYTES;
            buffer.truncate(end);
            if (!Arrays.equals(buffer.array(), token, token + TOKEN_BYTES, buffer.array(), end, end + TOKEN_BYTES)) {
                return Groups.MISSING;
            }
        }
        return group;
    }

    /** The key's group in any state, or null where it is unknown. */
    byte @Nullable [] get(Key key) {
        if (guardCells < 0) {
            byte[] group = map.get(key);
            return group == null && mode == Mode.COMPLETE ? Group.of(Group.WHOLE) : group;
        }
        Buffer buffer = new Buffer().put(key.bytes());
        int group = copy(buffer, 0, false);
        return group == Groups.MISSING ? null : buffer.toArray(group);
    }

    void put(Key key, byte[] group) {
        if (!stale.isEmpty()) {
            stale.remove(key);
        }
        if (guardCells >= 0) {
            map.put(
                    key,
                    ByteBuffer.allocate(group.length + TOKEN_BYTES)
                            .put(group)
                            .put(token(key))
                            .array());
        } else if (mode == Mode.COMPLETE && Group.isEmpty(group)) {
            map.remove(key);
        } else {
            map.put(key, group);
        }
        if (group[0] == Group.STALE && stale.size() < MOST_LISTED_STALE_KEYS) {
            stale.add(key);
        } else if (group[0] == Group.STALE) {
            staleCursor = 0;
        }
    }

    /** Makes a key unknown; for a guard, every key that starts with it. Only a partial view can forget. */
    void forget(Key key) {
        if (mode == Mode.PARTIAL) {
            stale.remove(key);
            map.remove(key);
        }
    }

    /** Notes that a reader missed the key, and returns whether that is not the first time. */
    boolean missAgain(Key key) {
        return memory.popularity.missAgain(map.hash(key.bytes(), 0, key.bytes().length));
    }

    /** As {@link PackedMap#scan}, over groups alone. */
    public int scan(int cursor, int count, BiConsumer<Key, byte[]> visitor) {
        if (guardCells < 0) {
            return map.scan(cursor, count, visitor);
        }
        return map.scan(cursor, count, (key, stored) -> {
            byte[] group = key.values().size() > guardCells ? get(key) : null;
            if (group != null) {
                visitor.accept(key, group);
            }
        });
    }

    /** A lower bound on the keys that await a rebuild. */
    public int staleCount() {
        return stale.size() + untraced.size() + (staleCursor < PackedMap.SCANNED ? 1 : 0);
    }

    /** Some stale keys. They stay listed until they get a group. */
    List<Key> staleKeys(int most) {
        if (stale.isEmpty() && staleCursor < PackedMap.SCANNED) {
            staleCursor = map.scan(staleCursor, 4 * most, (key, group) -> {
                if (group[0] == Group.STALE) {
                    stale.add(key);
                }
            });
        }
        List<Key> keys = new ArrayList<>();
        for (Iterator<Key> listed = stale.iterator(); listed.hasNext() && keys.size() < most; ) {
            Key key = listed.next();
            if (map.get(key) == null) {
                listed.remove(); // It was evicted.
            } else {
                keys.add(key);
            }
        }
        return keys;
    }

    /** Whether it is known that the key has no rows. */
    public boolean isKnownEmpty(Key key) {
        byte[] group = get(key);
        return group != null && Group.isEmpty(group);
    }

    /** A key that is already there has changed since the load began, and its mark stays. */
    public void addLoaded(Key key, byte[] group) {
        if (map.get(key) == null) {
            map.put(key, group);
        }
    }

    /** Call once the stream has passed the last snapshot that the load read. */
    public void finishLoading(Load of) {
        if (of == load) {
            mode = of.isPartial() ? Mode.PARTIAL : Mode.COMPLETE;
        }
    }

    /** Drops everything, and starts over. */
    void reset() {
        map.close();
        map = new PackedMap(memory.pages);
        mode = firstMode;
        load = new Load(windowed);
        evicted = false;
        stale.clear();
        staleCursor = PackedMap.SCANNED;
        untraced.clear();
    }

    boolean canEvict() {
        return map.canSweep();
    }

    void evict(long bytes) {
        evicted = true;
        load.giveUp();
        mode = mode == Mode.LOADING ? mode : Mode.PARTIAL;
        map.sweep(bytes, memory.popularity::spendUse);
    }

    /** Freezes the view for a checkpoint. */
    public Image image() {
        Output out = new Output();
        out.writeString(mode.name());
        out.writeBoolean(evicted);
        load.writeTo(out);
        out.writeInt(staleCursor);
        KeyCodec.writeAll(stale, out);
        KeyCodec.writeAll(untraced, out);
        return new Image(out, map.image());
    }

    /** A view as it was. Release its groups under the writers' lock. */
    public record Image(Output header, PackedMap.Image groups) {
        public void writeTo(Output out) {
            out.writeBytes(header.toByteArray());
            groups.writeTo(out);
        }
    }

    /** Passes over an image that is not wanted. */
    public static void skip(Input checkpoint) throws IOException {
        checkpoint.readBytes();
        PackedMap.skip(checkpoint);
    }

    public void readFrom(Input checkpoint) throws IOException {
        Input in = new Input(checkpoint.readBytes());
        mode = Mode.valueOf(in.readString());
        evicted = in.readBoolean();
        load.readFrom(in);
        staleCursor = in.readInt();
        KeyCodec.readAll(in, stale);
        KeyCodec.readAll(in, untraced);
        map.readFrom(checkpoint);
    }

    private int find(Buffer buffer, int keyFrom, int keyTo, boolean countsAsUse) {
        PackedMap groups = map;
        int hash = groups.hash(buffer.array(), keyFrom, keyTo);
        int found = groups.copy(hash, buffer, keyFrom, keyTo);
        if (countsAsUse && mode == Mode.PARTIAL && found != PackedMap.ABSENT) {
            memory.popularity.use(hash);
        }
        return found;
    }

    private byte[] token(Key key) {
        Key guard = key.prefix(guardCells);
        byte[] token = map.get(guard);
        if (token == null) {
            token = new byte[TOKEN_BYTES];
            ThreadLocalRandom.current().nextBytes(token);
            map.put(guard, token);
        }
        return token;
    }
}
