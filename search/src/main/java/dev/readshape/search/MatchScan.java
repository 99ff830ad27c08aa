package dev.readshape.search;

import dev.readshape.plan.work.Waits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.Bits;

/** Walks every match of a query once, in the order of the index. */
final class MatchScan {
    private MatchScan() {}

    /** Hands over the matches in batches. If they are too many, it throws before the first. */
    static void visit(Searcher searcher, Query query, Consumer<List<Candidate>> visitor) throws IOException {
        if (searcher.getIndexReader().numDocs() > SearchLimits.MOST_SCANNED) {
            SearchLimits.checkScanned(searcher.count(query));
        }
        long deadline = Waits.deadline(SearchLimits.MOST_SCAN_TIME);
        Weight weight = searcher.createWeight(searcher.rewrite(query), ScoreMode.COMPLETE, 1);
        List<Candidate> batch = new ArrayList<>();
        for (LeafReaderContext segment : searcher.getLeafContexts()) {
            Scorer scorer = weight.scorer(segment);
            if (scorer == null) {
                continue;
            }
            BinaryDocValues keys = Entries.keys(segment.reader());
            NumericDocValues fingerprints = Entries.fingerprints(segment.reader());
            Bits live = segment.reader().getLiveDocs();
            DocIdSetIterator entries = scorer.iterator();
            for (int entry = entries.nextDoc(); entry != DocIdSetIterator.NO_MORE_DOCS; entry = entries.nextDoc()) {
                if (live == null || live.get(entry)) {
                    batch.add(new Candidate(
                            Entries.key(keys, entry), scorer.score(), Entries.fingerprint(fingerprints, entry)));
                }
                if (batch.size() == SearchLimits.BATCH_KEYS) {
                    SearchLimits.checkScanTime(deadline);
                    visitor.accept(batch);
                    batch = new ArrayList<>();
                }
            }
        }
        visitor.accept(batch);
    }
}
