package dev.readshape.engine.memory;

import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.OldRows;
import dev.readshape.engine.view.View;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What some whole transactions do to one view, gathered by key so that each group is rewritten once. */
public final class ViewChanges {
    private static final int REMOVED = 1;
    private static final int ADDED = 2;
    private static final int IF_HELD = 4;

    final HeldView held;
    final Map<Key, List<Delta>> groups = new LinkedHashMap<>();
    final Set<Key> untraced = new HashSet<>();
    boolean reset;
    long weightBytes;
    private boolean hasReplacements;

    public ViewChanges(HeldView held) {
        this.held = held;
    }

    public HeldView held() {
        return held;
    }

    public View view() {
        return held.view;
    }

    public void add(Key key, Delta delta) {
        groups.computeIfAbsent(key, absent -> new ArrayList<>(2)).add(delta);
        weightBytes += Transaction.CHANGE_OVERHEAD_BYTES + length(delta.removed()) + length(delta.added());
        if (delta.replacement() != null) {
            hasReplacements = true;
            weightBytes += length(delta.replacement().added());
        }
    }

    /** Takes the old rows that the source did not send from the groups, which must be as they were before these changes. */
    void findOldRows() {
        if (!hasReplacements || reset || !untraced.isEmpty() || !held.isReadable()) {
            return;
        }
        groups.replaceAll((key, deltas) -> {
            byte[] group = deltas.stream().anyMatch(delta -> delta.replacement() != null) ? held.get(key) : null;
            return group != null && Group.hasRows(group[0]) ? OldRows.resolve(held.view, group, deltas) : deltas;
        });
        groups.values().removeIf(List::isEmpty);
        hasReplacements = false;
    }

    /** Says that any group may have changed. */
    public void resetAll() {
        reset = true;
    }

    /** The same keys with unknown effects, which are right however often they are applied. */
    public ViewChanges asMarks() {
        ViewChanges marks = new ViewChanges(held);
        marks.reset = reset;
        marks.untraced.addAll(untraced);
        List<Delta> unknown = List.of(Delta.unknown(Delta.UNSEEN));
        groups.keySet().forEach(key -> marks.groups.put(key, unknown));
        return marks;
    }

    /** Transaction ids are left out: they matter only to fetches under way, and a restart has none. A replacement becomes unknown. */
    public void writeTo(Output out) {
        out.writeBoolean(reset);
        KeyCodec.writeAll(untraced, out);
        out.writeInt(groups.size());
        groups.forEach((key, deltas) -> {
            out.writeBytes(key.bytes());
            out.writeInt(deltas.size());
            deltas.forEach(delta -> write(delta, out));
        });
    }

    public void readFrom(Input in) throws IOException {
        reset = in.readBoolean();
        KeyCodec.readAll(in, untraced);
        for (int keys = in.readInt(); keys > 0; keys--) {
            Key key = new Key(in.readBytes());
            for (int deltas = in.readInt(); deltas > 0; deltas--) {
                int flags = in.readUnsignedByte();
                byte[] removed = (flags & REMOVED) == 0 ? null : in.readBytes();
                byte[] added = (flags & ADDED) == 0 ? null : in.readBytes();
                add(key, new Delta(Delta.UNSEEN, removed, added, (flags & IF_HELD) != 0));
            }
        }
    }

    private static void write(Delta delta, Output out) {
        out.write((delta.removed() == null ? 0 : REMOVED)
                | (delta.added() == null ? 0 : ADDED)
                | (delta.ifHeld() ? IF_HELD : 0));
        if (delta.removed() != null) {
            out.writeBytes(delta.removed());
        }
        if (delta.added() != null) {
            out.writeBytes(delta.added());
        }
    }

    private static int length(byte @Nullable [] row) {
        return row == null ? 0 : row.length;
    }
}
