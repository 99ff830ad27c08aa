package dev.readshape;

import dev.readshape.engine.DocumentBatch;
import dev.readshape.engine.feed.ChangeSubscription.Listener;
import dev.readshape.engine.layout.Layout;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.search.SearchHits;
import dev.readshape.search.SearchQuery;
import dev.readshape.search.Searches;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One shape's documents. A key has one part for each of its columns, given one by one or as a list. A part is a string,
 * a number, a UUID, a {@code java.time} value, or bytes.
 *
 * @param <T> what each document is bound to
 */
public final class Documents<T> {
    private final Readshape owner;
    private final dev.readshape.engine.DocumentShape shape;
    private final Json json;
    private final Function<byte[], T> reader;

    Documents(Readshape owner, dev.readshape.engine.DocumentShape shape, Json json, Class<T> type) {
        this.owner = owner;
        this.shape = shape;
        this.json = json;
        reader = json.reader(type);
    }

    /** The document with this key, if there is one. */
    public Optional<T> get(Object... key) {
        return read(key, null).map(reader);
    }

    /** The documents with up to 10,000 keys, in their order and from one committed moment. */
    public List<Optional<T>> getAll(Collection<?> keys) {
        owner.requireOpen();
        DocumentBatch batch = shape.batch(
                keys.stream().map(key -> shape.key(Spelling.key(key))).toList());
        return batch
                .readEach()
                .orElseGet(() -> Waits.result(batch.fetchEach()).stream()
                        .map(WaitingReads::copy)
                        .toList())
                .stream()
                .map(document -> document.map(reader))
                .toList();
    }

    /**
     * "Load more": rows of a document's {@code many} field, which may lie past its {@code limit}. There are none where
     * the document does not exist, and a plain value that is NULL comes as null.
     */
    public <R> List<@Nullable R> more(String field, Class<R> type, int offset, int limit, Object... key) {
        Layout.Page page = shape.page(field, Query.count("offset", offset), Query.count("limit", limit));
        return read(key, page).stream()
                .flatMap(rows -> json.elements(rows, json.reader(type)).stream())
                .<@Nullable R>map(row -> row.orElse(null))
                .toList();
    }

    /** The ten best documents that hold all of these words. The shape needs {@code search} in the model. */
    public List<Hit<T>> search(String words) {
        return search(words, Query.all());
    }

    /**
     * As {@link #search(String)}, with a query's filters, order, limit and offset. If it selects fields, only those are
     * bound.
     */
    public List<Hit<T>> search(String words, Query query) {
        return find(query.forSearch(words, false)).hits().stream()
                .map(hit -> new Hit<>(Spelling.parts(hit.key()), hit.score(), reader.apply(hit.document())))
                .toList();
    }

    /** How many documents hold all of these words. */
    public long count(String words) {
        return count(words, Query.all());
    }

    /** How many hits {@link #search(String, Query)} has without a limit and an offset. */
    public long count(String words, Query query) {
        return find(query.offset(0).limit(0).forSearch(words, true)).total().orElseThrow();
    }

    /**
     * Tells the listener of every change from now on, from a thread of the subscription's own. Changes that come while
     * it is busy are joined, so a slow listener holds up nobody. If it throws, it hears of those changes again.
     */
    public Subscription subscribe(Consumer<Changes> listener) {
        owner.requireOpen();
        Function<List<String>, Optional<Key>> keyOf = shape::key;
        return owner.own(shape.subscribe(new Listener() {
            @Override
            public void changed(Set<Key> keys) {
                if (!keys.isEmpty()) {
                    Subscription.shield(() -> listener.accept(new Changes(keys, keyOf)));
                }
            }

            @Override
            public void changedAll() {
                Subscription.shield(() -> listener.accept(new Changes(null, keyOf)));
            }
        })::close);
    }

    private SearchHits find(SearchQuery query) {
        return owner.engine().feature(Searches.class).search(shape.name()).findBlocking(query);
    }

    private Optional<byte[]> read(Object[] parts, Layout.@Nullable Page page) {
        owner.requireOpen();
        return shape.key(Spelling.key(parts))
                .flatMap(key -> WaitingReads.copy(
                        out -> shape.read(key, page, out),
                        () -> shape.fetchBriefly(key, page)
                                .map(CompletableFuture::completedFuture)
                                .orElseGet(() -> shape.fetch(key, page))));
    }
}
