package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.store.PagePool;
import dev.readshape.engine.store.TextDictionary;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A record for each group, in which a {@link TextDictionary}'s codes stand for the texts that the view repeats. */
public final class DictionaryGroupStore extends GroupStore {
    /** Fewer groups would not pay for a dictionary. */
    public static final int LEAST_GROUPS = 256;

    private final TextDictionary dictionary = new TextDictionary();
    private final Buffer scratch = new Buffer();

    DictionaryGroupStore(PagePool pages) {
        super(pages);
    }

    /** Whether the view's groups lie on such a store. */
    public static boolean holds(View view) {
        return view.guardCells() < 0 && !(view instanceof RowsView rows && rows.isUnordered());
    }

    @Override
    long bytes() {
        return groups.bytes() + dictionary.bytes();
    }

    @Override
    int copy(Buffer buffer, int keyFrom, @Nullable AccessFrequency uses) {
        int group = super.copy(buffer, keyFrom, uses);
        return group == Groups.MISSING ? group : dictionary.expand(buffer, group, group + Group.FIRST_ROW);
    }

    @Override
    byte @Nullable [] get(Key key) {
        byte[] stored = groups.get(key);
        return stored == null ? null : expanded(stored);
    }

    @Override
    void put(Key key, byte[] group) {
        groups.put(key, groups.size() < LEAST_GROUPS ? group : dictionary.shorten(group, Group.FIRST_ROW));
    }

    @Override
    int scan(int cursor, int count, BiConsumer<Key, byte[]> visitor) {
        return groups.scan(cursor, count, (key, stored) -> visitor.accept(key, expanded(stored)));
    }

    @Override
    void writeHeader(Output out) {
        dictionary.writeTo(out);
    }

    @Override
    void readHeader(Input in) throws IOException {
        dictionary.readFrom(in);
    }

    private byte[] expanded(byte[] stored) {
        int start = dictionary.expand(scratch.clear().put(stored), 0, Group.FIRST_ROW);
        return start == 0 ? stored : scratch.toArray(start);
    }
}
