package dev.readshape.search;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;
import dev.readshape.engine.Status;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ShapeSpec;
import dev.readshape.plan.value.Digest;
import dev.readshape.plan.work.Tasks;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    private final Map<String, Search> byName = new LinkedHashMap<>();

    /** Adds it to every engine. */
    public static final class Provider implements Feature.Provider {
        public Provider() {}

        @Override
        public String section() {
            return "search";
        }

        @Override
        public Feature open(Engine engine) {
            return Searches.open(engine);
        }
    }

    private Searches() {}

    private static Searches open(Engine engine) {
        Path root = engine.options().dataFolder().resolve("search");
        try {
            IndexFolders.requireOnlyIndexes(root);
        } catch (IOException e) {
            throw new ReadshapeException(
                    ErrorCode.STORAGE_FAILED,
                    "cannot use the data folder: " + e,
                    "name a writable folder with --data",
                    e);
        }
        Searches searches = new Searches();
        Set<Path> used = new HashSet<>();
        try {
            for (ShapeSpec shape : engine.model().shapes()) {
                if (!shape.search().isEmpty()) {
                    // Names can differ in case alone, and hold letters that the file system cannot spell.
                    Path folder = root.resolve(Digest.of(shape.name().value()));
                    used.add(folder);
                    searches.byName.put(shape.name().value(), new Search(engine, shape, folder, searches.tasks));
                }
            }
        } catch (RuntimeException e) {
            searches.close();
            throw e;
        }
        removeOthers(root, used);
        return searches;
    }

    /** The search of the document shape with this name. */
    public Search search(String name) {
        Search found = byName.get(name);
        if (found == null) {
            throw new ReadshapeException(
                    ErrorCode.NOT_FOUND,
                    "there is no search over " + name,
                    byName.isEmpty()
                            ? "add `search: [field, ...]` to a document in the model"
                            : Suggestions.hint(name, byName.keySet()));
        }
        return found;
    }

    @Override
    public CompletableFuture<Boolean> sync() {
        byName.values().forEach(Search::sync);
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public boolean isReady() {
        return byName.values().stream().allMatch(Search::isReady);
    }

    @Override
    public List<Status.ShapeStatus> status() {
        return byName.values().stream().map(Search::status).toList();
    }

    @Override
    public List<Verification> verify(boolean repair) {
        return byName.values().stream().map(search -> search.verify(repair)).toList();
    }

    @Override
    public void close() {
        tasks.close();
        byName.values().forEach(Search::close);
    }

    /** An index that the model has dropped still holds the user's words. */
    private static void removeOthers(Path root, Set<Path> used) {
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
