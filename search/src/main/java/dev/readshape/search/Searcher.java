package dev.readshape.search;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermStates;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.TopScoreDocCollector;
import org.apache.lucene.search.TopScoreDocCollectorManager;
import org.jspecify.annotations.Nullable;

/**
 * Searches one state of an index, for any thread. Where a word is rare, most of a search's work is to find it in each
 * segment's dictionary, and most of that is to set up a cursor there. So the cursors are kept.
 */
final class Searcher extends IndexSearcher {
    /** Stands in for the index's own: every word is equally rare, and a usual text has this many. */
    private static final int USUAL_WORDS = 32;

    /** A word, looked up, and how many entries hold it. */
    record Word(Query query, int entries) {}

    /** Each has a cursor for every segment. */
    private final Queue<TermsEnum[]> idleCursors;

    /** Null in that one itself. */
    private final @Nullable Searcher withoutStatistics;

    Searcher(IndexReader reader) {
        this(reader, new ConcurrentLinkedQueue<>(), true);
    }

    private Searcher(IndexReader reader, Queue<TermsEnum[]> idleCursors, boolean usesStatistics) {
        super(reader);
        this.idleCursors = idleCursors;
        withoutStatistics = usesStatistics ? new Searcher(reader, idleCursors, false) : null;
        // Lucene's shared query cache would take heap that no budget counts.
        setQueryCache(null);
    }

    /** One whose scores depend on a hit's own text alone, and so tell a tenant nothing of other tenants' words. */
    Searcher withoutStatistics() {
        return requireNonNullElse(withoutStatistics, this);
    }

    @Override
    public TermStatistics termStatistics(Term term, int entries, long occurrences) throws IOException {
        return withoutStatistics == null
                ? new TermStatistics(term.bytes(), 1, 1)
                : super.termStatistics(term, entries, occurrences);
    }

    @Override
    public @Nullable CollectionStatistics collectionStatistics(String field) throws IOException {
        return withoutStatistics == null
                ? new CollectionStatistics(field, 1, 1, USUAL_WORDS, 1)
                : super.collectionStatistics(field);
    }

    Word lookUp(String word) throws IOException {
        TermsEnum[] idle = idleCursors.poll();
        TermsEnum[] cursors = idle == null ? newCursors() : idle;
        Term term = new Term(Entries.TEXT, word);
        TermStates states = new TermStates(getTopReaderContext());
        for (int segment = 0; segment < cursors.length; segment++) {
            TermsEnum cursor = cursors[segment];
            if (cursor.seekExact(term.bytes())) {
                states.register(cursor.termState(), segment, cursor.docFreq(), cursor.totalTermFreq());
            }
        }
        idleCursors.add(cursors);
        return new Word(new TermQuery(term, states), states.docFreq());
    }

    /** The best matches that come after the given one, if any. It stays on the caller's thread. */
    ScoreDoc[] best(Query query, int wanted, @Nullable ScoreDoc after) throws IOException {
        TopScoreDocCollector collector = new TopScoreDocCollectorManager(wanted, after, wanted, false).newCollector();
        search(getLeafContexts(), createWeight(rewrite(query), collector.scoreMode(), 1), collector);
        return collector.topDocs().scoreDocs;
    }

    private TermsEnum[] newCursors() throws IOException {
        TermsEnum[] cursors = new TermsEnum[getLeafContexts().size()];
        for (LeafReaderContext segment : getLeafContexts()) {
            cursors[segment.ord] =
                    Terms.getTerms(segment.reader(), Entries.TEXT).iterator();
        }
        return cursors;
    }
}
