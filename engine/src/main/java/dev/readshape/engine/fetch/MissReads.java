package dev.readshape.engine.fetch;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.PendingFill;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Patience;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads from the source the documents that memory lacks, and has their groups kept. One key takes one statement, and its groups are
 * fetched afterwards. Many keys share the queries for their groups. Any thread.
 */
final class MissReads implements AutoCloseable {
    private static final int MOST_QUERIES = 1000;

    private record Form(Layout layout, Layout.@Nullable Page page) {}

    private final Fetcher fetcher;
    private final Memory memory;
    private final MissFills fills = new MissFills(this::fetchAndKeep);
    private final Map<Form, KeyQuery> queries = new ConcurrentHashMap<>();

    MissReads(Fetcher fetcher, Memory memory) {
        this.fetcher = fetcher;
        this.memory = memory;
    }

    void start() {
        fills.start();
    }

    /** The JSON of each key that has a document. */
    Map<Key, byte[]> read(ShapeState state, List<Key> keys, Layout.@Nullable Page page) {
        Layout layout = state.layoutOrThrow();
        Optional<Map<Key, byte[]>> single =
                keys.size() == 1 ? readOnce(state, keys.get(0), page, Patience.FULL) : Optional.empty();
        if (single.isPresent()) {
            return single.get();
        }
        List<Key> distinct = keys.stream().distinct().toList();
        if (state instanceof ShapeState.Held held && page == null) {
            return fetchAndKeep(held.shape(), distinct);
        }
        Fetcher.Documents documents = fetcher.documentsOfAnyViews(layout, distinct, page);
        fetcher.awaitStream(documents.groups().snapshot());
        return documents.json();
    }

    /** Where the key or its rows are at fault, fetching the groups tells how. */
    Optional<Map<Key, byte[]>> readOnce(ShapeState state, Key key, Layout.@Nullable Page page, Patience patience) {
        Layout layout = state.layoutOrThrow();
        if (!layout.root().dialect().hasRoundTrips()) {
            return Optional.empty();
        }
        if (queries.size() > MOST_QUERIES) {
            queries.clear();
        }
        try {
            Optional<Map<Key, byte[]>> json =
                    queries.computeIfAbsent(new Form(layout, page), this::query).read(state, key, patience);
            if (json.isPresent()
                    && page == null
                    && state instanceof ShapeState.Held held
                    && held.shape().residency().orElseThrow().admitsMissed(key)) {
                fills.request(held.shape(), key);
            }
            return json;
        } catch (ReadshapeException e) {
            if (!Fetcher.blamesKeys(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        fills.close();
    }

    private KeyQuery query(Form form) {
        Layout.Page page = form.page();
        return page == null
                ? new DocumentQuery(fetcher.snapshotReads(), form.layout().shape())
                : new PageQuery(fetcher.snapshotReads(), form.layout(), page);
    }

    private Map<Key, byte[]> fetchAndKeep(HeldShape shape, List<Key> keys) {
        try (PendingFill pendingFill = shape.openPendingFill()) {
            Fetcher.Documents documents = fetcher.documentsOfAnyViews(shape.layout(), keys, null);
            fetcher.awaitStream(documents.groups().snapshot());
            if (documents.layout().equals(shape.layout())) {
                memory.runLocked(() -> {
                    shape.residency().orElseThrow().keepAdmitted(documents.groups(), keys);
                    pendingFill.catchUp(documents.groups());
                    memory.write(() -> shape.install(documents.groups(), false));
                });
            }
            return documents.json();
        }
    }
}
