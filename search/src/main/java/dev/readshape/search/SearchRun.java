package dev.readshape.search;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.query.Columns;
import dev.readshape.plan.Expr;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;

/** Runs one search. The index proposes, and the documents as they are now decide. It runs once. */
final class SearchRun {
    /** How many matches one search may ask the source to filter. */
    private static final int MOST_UNDECIDED = 100_000;

    /** A search within all of these limits takes less time than handing it to another thread is worth. */
    private static final int MOST_QUICK_HITS = 50;

    private static final int MOST_QUICK_STEPS = 10_000;

    /** A larger index may well be out of the operating system's cache. */
    private static final int MOST_QUICK_ENTRIES = 2_000_000;

    private final Index index;
    private final DocumentShape documents;
    private final SearchQuery request;
    private final Phrase phrase;
    private final Columns columns;
    private final Expr filter;
    private final List<SearchHit> hits = new ArrayList<>();
    private int skipped;
    private int undecidedCount;
    private long answerBytes;
    private boolean fromMemory = true;
    private boolean mayBlock;
    private boolean gaveUp;

    /** Throws if the request is wrong. */
    SearchRun(Index index, DocumentShape documents, Columns columns, SearchQuery request) {
        this.index = index;
        this.documents = documents;
        this.columns = columns;
        this.request = request;
        phrase = Phrase.parse(request.text());
        filter = columns.filter(request.filters());
    }

    /** It blocks. */
    SearchHits run() {
        mayBlock = true;
        return search().orElseThrow();
    }

    /** Empty unless the search is small, and all that it needs is in memory. It never blocks. */
    Optional<SearchHits> runAtOnce() {
        boolean small = request.filters().isEmpty()
                && phrase.prefix() == null
                && request.offset() + request.limit() <= MOST_QUICK_HITS;
        return small && index.isShown() ? search() : Optional.empty();
    }

    private Optional<SearchHits> search() {
        boolean done = request.limit() == 0 || !phrase.hasWords() || index.search(mayBlock, this::searchIn);
        return done ? Optional.of(new SearchHits(hits, fromMemory)) : Optional.empty();
    }

    /** Returns false if it gave up. */
    private boolean searchIn(Searcher searcher) throws IOException {
        if (!mayBlock && searcher.getIndexReader().maxDoc() > MOST_QUICK_ENTRIES) {
            return false;
        }
        List<Searcher.Word> words = new ArrayList<>();
        long fewestEntries = Integer.MAX_VALUE;
        for (String term : phrase.terms()) {
            Searcher.Word word = searcher.lookUp(term);
            words.add(word);
            fewestEntries = Math.min(fewestEntries, word.entries());
        }
        if (!mayBlock && fewestEntries * words.size() > MOST_QUICK_STEPS) {
            return false;
        }
        BooleanQuery.Builder query = phrase.query(words);
        if (!request.filters().isEmpty()) {
            Labels.implied(filter, columns).forEach(labelled -> query.add(labelled, Occur.FILTER));
        }
        Ranking.visit(searcher, query.build(), request.offset() + request.limit(), this::take);
        return !gaveUp;
    }

    /** Returns whether more are needed. */
    private boolean take(List<Candidate> candidates) {
        List<Candidate> passing = request.filters().isEmpty() ? candidates : passing(candidates);
        int from = Math.min(passing.size(), request.offset() - skipped);
        skipped += from;
        while (!gaveUp && from < passing.size() && hits.size() < request.limit()) {
            int to = Math.min(passing.size(), from + request.limit() - hits.size());
            addHits(passing.subList(from, to));
            from = to;
        }
        return !gaveUp && hits.size() < request.limit();
    }

    private List<Candidate> passing(List<Candidate> candidates) {
        Set<Key> passed = new HashSet<>();
        List<Key> undecided = new ArrayList<>();
        for (Candidate candidate : candidates) {
            Optional<Boolean> passes = documents.matches(candidate.key(), filter);
            if (passes.isEmpty()) {
                undecided.add(candidate.key());
            } else if (passes.get()) {
                passed.add(candidate.key());
            }
        }
        if (!undecided.isEmpty()) {
            passed.addAll(askSource(undecided));
        }
        return candidates.stream()
                .filter(candidate -> passed.contains(candidate.key()))
                .toList();
    }

    private Collection<Key> askSource(List<Key> keys) {
        undecidedCount += keys.size();
        if (undecidedCount > MOST_UNDECIDED) {
            throw new ReadshapeException(
                    ErrorCode.TOO_LARGE,
                    "the source would have to filter more than %d matches".formatted(MOST_UNDECIDED),
                    "narrow the search with more words or an eq filter");
        }
        fromMemory = false;
        return documents.matchingInSource(keys, columns, filter);
    }

    private void addHits(List<Candidate> candidates) {
        Map<Key, byte[]> current = read(candidates);
        for (Candidate candidate : candidates) {
            byte[] document = current.get(candidate.key());
            if (document != null && stillMatches(candidate, document)) {
                hits.add(new SearchHit(candidate.key(), candidate.score(), document));
            }
        }
    }

    private Map<Key, byte[]> read(List<Candidate> candidates) {
        Map<Key, byte[]> found = new HashMap<>();
        List<Key> notHeld = new ArrayList<>();
        Buffer json = new Buffer();
        for (Candidate candidate : candidates) {
            Outcome outcome = documents.read(candidate.key(), null, json.clear());
            if (outcome == Outcome.FOUND) {
                found.put(candidate.key(), counted(json.toArray()));
            } else if (outcome == Outcome.NOT_HELD) {
                notHeld.add(candidate.key());
            }
        }
        if (notHeld.isEmpty() || !mayBlock) {
            gaveUp = !notHeld.isEmpty();
            return found;
        }
        fromMemory = false;
        Map<Key, byte[]> fetched = Waits.result(documents.fetchExisting(notHeld));
        notHeld.forEach(
                key -> Optional.ofNullable(fetched.get(key)).ifPresent(document -> found.put(key, counted(document))));
        return found;
    }

    private byte[] counted(byte[] document) {
        answerBytes += document.length;
        TooLargeException.check(answerBytes);
        return document;
    }

    private boolean stillMatches(Candidate candidate, byte[] document) {
        return (request.filters().isEmpty()
                        || documents.matches(candidate.key(), filter).orElse(true))
                && (Entries.fingerprint(document) == candidate.fingerprint()
                        || phrase.matches(
                                SearchedText.of(columns.shape().search()).terms(document)));
    }
}
