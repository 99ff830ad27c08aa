package dev.readshape.search;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;
import dev.readshape.engine.NamedParts;
import dev.readshape.engine.NextModel;
import dev.readshape.engine.Status;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.plan.value.Digest;
import dev.readshape.plan.work.Tasks;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.lucene.util.IOUtils;

/** The search indexes of a model's documents, each in a folder under {@code search} in the data folder. */
public final class Searches implements Feature {
    private static final System.Logger LOG = System.getLogger(Searches.class.getName());

    /** A search may wait for the source, so there are more of these than a small machine has cores. */
    private static final int FEWEST_THREADS = 4;

    private final Tasks tasks =
            new Tasks("search", Math.max(FEWEST_THREADS, Runtime.getRuntime().availableProcessors()));
    private final NamedParts<Search> searches = new NamedParts<>("search over");
    private final Engine engine;
    private final Path root;

    /** Adds it to every engine. */
    public static final class Provider implements Feature.Provider {
        public Provider() {}

        @Override
        public String section() {
            return "search";
        }

        @Override
        public Feature open(Engine engine) {
            return new Searches(engine);
        }
    }

    private Searches(Engine engine) {
        this.engine = engine;
        root = engine.options().dataFolder().resolve("search");
        try {
            IndexFolders.requireOnlyIndexes(root);
        } catch (IOException e) {
            throw ReadshapeException.ofDataFolder(e);
        }
    }

    /** The search of the document shape with this name. */
    public Search search(String name) {
        if (searches.all().isEmpty()) {
            throw new ReadshapeException(
                    ErrorCode.NOT_FOUND,
                    "there is no search over " + name,
                    "add `search: [field, ...]` to a document in the model");
        }
        return searches.get(name);
    }

    /** Each form of a shape has a folder of its own, so that a changed one is indexed beside the one being served. */
    @Override
    public void prepare(NextModel next) {
        for (ShapeSpec shape : next.spec().shapes()) {
            if (!shape.search().isEmpty()) {
                String name = shape.name().value();
                Path folder = root.resolve(Digest.of(shape.toString()));
                searches.stage(
                        name,
                        served -> served.folder.equals(folder),
                        () -> new Search(engine, next.documents(name), shape, folder, tasks, () -> search(name)));
            }
        }
    }

    @Override
    public boolean isPrepared() {
        return searches.open().stream().allMatch(search -> searches.all().contains(search) || search.canTakeOver());
    }

    @Override
    public void commit(Runnable swap) {
        swap.run();
        searches.commit();
    }

    @Override
    public void release() {
        searches.release().forEach(Search::discard);
        removeOthers(root, searches.all().stream().map(search -> search.folder).toList());
    }

    @Override
    public CompletableFuture<Boolean> sync() {
        searches.all().forEach(Search::sync);
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public boolean isReady() {
        return searches.all().stream().allMatch(Search::isReady);
    }

    @Override
    public List<Status.ShapeStatus> status() {
        return searches.all().stream().map(Search::status).toList();
    }

    @Override
    public List<Verification> verify(boolean repair, VerifyProgress progress) {
        return searches.all().stream()
                .map(search -> search.verify(repair, progress))
                .toList();
    }

    @Override
    public void close() {
        tasks.close();
        searches.open().forEach(Search::close);
    }

    /** An index that the model has dropped still holds the user's words. */
    private static void removeOthers(Path root, List<Path> used) {
        if (!Files.isDirectory(root)) {
            return;
        }
        try (Stream<Path> folders = Files.list(root)) {
            for (Path unused : folders.filter(folder -> !used.contains(folder)).toList()) {
                IOUtils.rm(unused);
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot remove an unused search index: " + e);
        }
    }
}
