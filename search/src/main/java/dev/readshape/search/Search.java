package dev.readshape.search;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.engine.Status;
import dev.readshape.engine.feed.Mirroring;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.engine.follow.ShapeState;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.query.Columns;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.value.Digest;
import dev.readshape.plan.work.Tasks;
import dev.readshape.plan.work.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Search over one document shape. Any thread may call it. */
public final class Search {
    private static final String SUFFIX = ".search";
    private static final Duration FILL_PATIENCE = Duration.ofSeconds(5);

    final Path folder;

    private final String name;
    private final DocumentShape documents;
    private final Tasks tasks;
    private final Supplier<Search> served;
    private final Index index;
    private final Mirroring mirroring;
    private final IndexFreshness freshness;
    private final LongAdder fromMemory = new LongAdder();
    private final LongAdder fromSource = new LongAdder();
    private volatile @Nullable Columns lastColumns;
    private OptionalLong refusalDue = OptionalLong.empty();

    /** {@code served} gives whichever search has its name now. */
    Search(Engine engine, DocumentShape documents, ShapeSpec spec, Path folder, Tasks tasks, Supplier<Search> served) {
        this.documents = documents;
        this.folder = folder;
        this.served = served;
        this.tasks = tasks;
        name = spec.name().value();

        String recipe = Digest.of(
                Entries.FORMAT + " " + spec.search().stream().map(Text::value).toList());
        CompletableFuture<Mirroring> started = new CompletableFuture<>();
        index = new Index(folder, recipe, documents::shape, () -> started.join().resync());
        mirroring = documents.mirror("search %s %s".formatted(recipe, index.firstId()), index);
        started.complete(mirroring);
        freshness = new IndexFreshness(engine, mirroring, index);
    }

    /** The name of the document shape. */
    public String name() {
        return name;
    }

    /** It never blocks, and throws at once where it can tell that the search fails. */
    public CompletableFuture<SearchHits> find(SearchQuery query) {
        try {
            return findHere(query)
                    .exceptionallyCompose(
                            failure -> successor(ReadshapeException.of(failure)).find(query));
        } catch (ReadshapeException e) {
            return successor(e).find(query);
        }
    }

    /** As {@link #find}, on the caller's thread. */
    public SearchHits findBlocking(SearchQuery query) {
        try {
            SearchRun run = newRun(query);
            Waits.result(freshness.await());
            return count(run.run());
        } catch (ReadshapeException e) {
            return successor(e).findBlocking(query);
        }
    }

    void sync() {
        var unused = freshness.catchUp();
    }

    /** An index that cannot be filled does not keep the documents from being served. */
    boolean isReady() {
        return mirroring.isInStep() || mirroring.problem().isPresent();
    }

    /** Whether it can replace the index being served. It throws once filling it has kept failing. The reloading thread. */
    boolean canTakeOver() {
        if (mirroring.isInStep() || !(mirroring.shapeState() instanceof ShapeState.Held)) {
            return true;
        }
        mirroring.problem().ifPresent(problem -> {
            refusalDue = OptionalLong.of(refusalDue.orElseGet(() -> Waits.deadline(FILL_PATIENCE)));
            if (Waits.hasPassed(refusalDue.getAsLong())) {
                throw new ReadshapeException(
                        ErrorCode.STORAGE_FAILED,
                        "the new search index of %s cannot be filled: %s".formatted(name, problem),
                        "correct that, and reload again");
            }
        });
        return false;
    }

    Status.ShapeStatus status() {
        boolean inStep = mirroring.isInStep();
        String problem = mirroring.problem().orElse(null);
        return new Status.ShapeStatus(
                name + SUFFIX,
                "search",
                inStep ? "serving" : problem == null ? "loading" : "broken",
                problem,
                null,
                false,
                inStep,
                index.size(),
                0,
                0,
                fromMemory.sum(),
                fromSource.sum(),
                Map.of("backlog", mirroring.backlog()),
                null,
                null);
    }

    synchronized Verification verify(boolean repair, VerifyProgress progress) {
        progress.begin(name + SUFFIX);
        ShapeState shapeState = mirroring.shapeState();
        if (!(shapeState instanceof ShapeState.Held held)) {
            return Verification.ofUnheld(name + SUFFIX, shapeState);
        }
        Supplier<Verification> comparison =
                () -> new IndexVerifier(mirroring.fetcher(), held.shape().layout(), index, mirroring, progress)
                        .run(name + SUFFIX);
        try {
            Verification found = comparison.get();
            if (!repair || found.different() == 0) {
                return found;
            }
            mirroring.resync();
            return found.withRepaired(
                    Math.max(0, found.different() - comparison.get().different()));
        } catch (ReadshapeException e) {
            return Verification.ofFailure(name + SUFFIX, false, e);
        }
    }

    void close() {
        mirroring.close();
        index.close();
    }

    void discard() {
        mirroring.discard();
        index.close();
    }

    private CompletableFuture<SearchHits> findHere(SearchQuery query) {
        SearchRun quick = newRun(query);
        CompletableFuture<Boolean> current = freshness.await();
        Optional<SearchHits> found =
                current.isDone() && !current.isCompletedExceptionally() ? quick.runAtOnce() : Optional.empty();
        return found.isPresent()
                ? CompletableFuture.completedFuture(count(found.get()))
                : current.thenCompose(
                        now -> tasks.submit(() -> count(newRun(query).run())));
    }

    /** A search that a reload has cut short is run again on the new index. Any other failure stands. */
    private Search successor(ReadshapeException failure) {
        Search current = served.get();
        if (current.equals(this)) {
            throw failure;
        }
        return current;
    }

    private SearchRun newRun(SearchQuery query) {
        return new SearchRun(index, documents, mirroring.fetcher(), columns(), query);
    }

    private Columns columns() {
        Shape shape = documents.shape();
        Columns columns = lastColumns;
        if (columns == null || !columns.isOf(shape)) {
            columns = new Columns(shape);
            lastColumns = columns;
        }
        return columns;
    }

    private SearchHits count(SearchHits hits) {
        (hits.fromMemory() ? fromMemory : fromSource).increment();
        return hits;
    }
}
