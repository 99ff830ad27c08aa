package dev.readshape.search;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.index.ConcurrentMergeScheduler;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexWriterConfig.OpenMode;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.SearcherFactory;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * An open Lucene index.
 *
 * @param id new each time that the index starts from nothing, so that what was noted about an earlier one, such as that
 *     it was complete, is never taken to hold for this one
 */
record IndexFiles(String id, Directory directory, IndexWriter writer, SearcherManager searchers)
        implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(IndexFiles.class.getName());
    private static final String ID = "id";
    private static final String RECIPE = "recipe";
    private static final double BUFFER_MEGABYTES = 8;

    /** Every word is looked up in every segment. Lucene's own choice is 10, which merges less. */
    private static final int SEGMENTS_PER_TIER = 4;

    /** Opens the index in the folder if it is sound and was made by this recipe, and an empty one otherwise. */
    static IndexFiles open(Path folder, String recipe) throws IOException {
        try (Directory directory = new PrivateDirectory(folder)) {
            if (DirectoryReader.indexExists(directory)) {
                SegmentInfos commit = SegmentInfos.readLatestCommit(directory);
                if (recipe.equals(commit.getUserData().get(RECIPE))) {
                    verify(directory, commit.files(false));
                    return start(
                            folder, recipe, requireNonNull(commit.getUserData().get(ID)), OpenMode.APPEND);
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.log(
                    Level.WARNING,
                    "the search index in %s cannot be used, and is built again: %s".formatted(folder, e));
        }
        return create(folder, recipe);
    }

    static IndexFiles create(Path folder, String recipe) throws IOException {
        IndexFolders.empty(folder);
        return start(folder, recipe, UUID.randomUUID().toString(), OpenMode.CREATE);
    }

    /** Drops what has not been committed. */
    @Override
    public void close() {
        IOUtils.closeWhileHandlingException(searchers, writer, directory);
    }

    private static void verify(Directory directory, Collection<String> files) throws IOException {
        for (String file : files) {
            try (IndexInput input = directory.openInput(file, IOContext.READONCE)) {
                CodecUtil.checksumEntireFile(input);
            }
        }
    }

    private static IndexFiles start(Path folder, String recipe, String id, OpenMode mode) throws IOException {
        Directory directory = new PrivateDirectory(folder);
        IndexWriter writer = null;
        try {
            writer = new IndexWriter(
                    directory,
                    new IndexWriterConfig()
                            .setOpenMode(mode)
                            .setCommitOnClose(false)
                            .setRAMBufferSizeMB(BUFFER_MEGABYTES)
                            .setMaxFullFlushMergeWaitMillis(0)
                            .setMergePolicy(new TieredMergePolicy()
                                    .setSegmentsPerTier(SEGMENTS_PER_TIER)
                                    .setFloorSegmentMB(BUFFER_MEGABYTES))
                            .setMergeScheduler(new QuietMerges()));
            if (mode == OpenMode.CREATE) {
                writer.setLiveCommitData(Map.of(ID, id, RECIPE, recipe).entrySet());
                writer.commit();
            }
            return new IndexFiles(id, directory, writer, new SearcherManager(writer, new Searchers()));
        } catch (IOException | RuntimeException e) {
            IOUtils.closeWhileHandlingException(writer, directory);
            throw e;
        }
    }

    /** A failed merge closes the writer, which reports it at its next use. */
    private static final class QuietMerges extends ConcurrentMergeScheduler {
        @Override
        protected void handleMergeException(Throwable failure) {}
    }

    private static final class Searchers extends SearcherFactory {
        @Override
        public IndexSearcher newSearcher(IndexReader reader, @Nullable IndexReader previous) {
            return new Searcher(reader);
        }
    }
}
