package dev.readshape.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;

/** Walks a query's matches, best first. Lucene skips most of them when few are wanted, so its passes start small. */
final class Ranking {
    private static final int GROWTH = 8;
    private static final int LARGEST_PASS = 1 << 17;

    private Ranking() {}

    /** Hands over the matches in batches, for as long as the visitor returns true. */
    static void visit(Searcher searcher, Query query, int firstPass, Predicate<List<Candidate>> visitor)
            throws IOException {
        ScoreDoc last = null;
        for (int wanted = firstPass; ; wanted = Math.min(LARGEST_PASS, GROWTH * wanted)) {
            ScoreDoc[] matches = searcher.best(query, wanted, last);
            for (int from = 0; from < matches.length; from += SearchLimits.BATCH_KEYS) {
                List<Candidate> batch = new ArrayList<>();
                for (int i = from; i < Math.min(matches.length, from + SearchLimits.BATCH_KEYS); i++) {
                    batch.add(candidate(searcher.getLeafContexts(), matches[i]));
                }
                if (!visitor.test(batch)) {
                    return;
                }
            }
            if (matches.length < wanted) {
                return;
            }
            last = matches[wanted - 1];
        }
    }

    private static Candidate candidate(List<LeafReaderContext> segments, ScoreDoc match) throws IOException {
        LeafReaderContext segment = segments.get(ReaderUtil.subIndex(match.doc, segments));
        int entry = match.doc - segment.docBase;
        return new Candidate(
                Entries.key(Entries.keys(segment.reader()), entry),
                match.score,
                Entries.fingerprint(segment.reader(), entry));
    }
}
