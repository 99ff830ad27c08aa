package dev.readshape.engine.fetch;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Patience;
import java.util.Map;
import java.util.Optional;

/** One statement that answers a read by key, without fetching any group. Any thread. */
interface KeyQuery {
    /** The key's JSON, if it has any; empty where the source cannot give it so. It returns once memory could not give an older one. */
    Optional<Map<Key, byte[]>> read(ShapeState state, Key key, Patience patience);
}
