package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.List;

/** One query's answers in its {@link RenderCache}, by their calls. Unless a method says otherwise, call it within a {@link MemoryReader}'s read. */
public record KeptAnswers(HeldShape shape) {
    private static final ThreadLocal<Buffer> SCRATCH = ThreadLocal.withInitial(Buffer::new);

    /** What one answer depends on, from one committed moment on. */
    public final class Draft implements Groups {
        /** Past this, looking at each group of a view would cost more than it saves. */
        private static final int MOST_SLOTS_OF_VIEW = 256;

        private final ChangeStamps stamps = shape.stamps();
        private final Buffer record = new Buffer();
        private final int[] slotCounts = new int[shape.views().size()];
        private final Groups groups;

        private Draft(Groups groups) {
            this.groups = groups;
            RenderCache.begin(record, stamps.now());
        }

        /** Reads a group, on which the answer then depends. */
        @Override
        public int copy(View view, Buffer buffer, int keyFrom) {
            dependOn(view, buffer.array(), keyFrom, buffer.length());
            return groups.copy(view, buffer, keyFrom);
        }

        public void dependOn(View view, byte[] key, int from, int to) {
            int count = slotCounts[shape.viewSet().indexOf(view)]++;
            if (count <= MOST_SLOTS_OF_VIEW) {
                RenderCache.addGroup(
                        record, count < MOST_SLOTS_OF_VIEW ? stamps.slot(view, key, from, to) : stamps.slot(view));
            }
        }

        public void dependOn(View view) {
            RenderCache.addGroup(record, stamps.slot(view));
        }

        /** Keeps the answer that ends a buffer, if there is room. It needs no read. */
        public void keep(Key call, Buffer answer, int from) {
            shape.renderings.keep(call, record, answer, from);
        }
    }

    /** Appends a call's answer if it is kept and current. */
    public boolean copy(Key call, Buffer out) {
        return !shape.isRetired()
                && shape.renderings.copy(shape, shape.renderings.hash(call), call, SCRATCH.get(), out);
    }

    /** Notes a call, and returns whether it came not long ago. It needs no read. */
    public boolean isRepeated(Key call) {
        return shape.memory.frequency.missAgain(shape.renderings.hash(call));
    }

    /** It must come before the read's first group. */
    public Draft draft(Groups groups) {
        return new Draft(groups);
    }

    /** The calls that it has answers for, current or not. It needs no read. */
    public List<Key> calls() {
        return shape.renderings.keys();
    }

    /** It needs no read. */
    public void remove(Key call) {
        shape.renderings.remove(call);
    }
}
