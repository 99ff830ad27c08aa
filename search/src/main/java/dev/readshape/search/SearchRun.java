package dev.readshape.search;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.model.ReadAccess;
import dev.readshape.model.query.Columns;
import dev.readshape.model.query.HitQuery;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Query;

/** Runs one search. The index proposes, and the documents as they are now decide. It runs once. */
final class SearchRun {
    /** Sorted past the page's end, to take the place of hits that turn out to have lost the words. */
    private static final int SPARE_MATCHES = 100;

    /** A search within all of these limits takes less time than handing it to another thread is worth. */
    private static final int MOST_QUICK_HITS = 50;

    private static final int MOST_QUICK_STEPS = 10_000;

    /** A larger index may well be out of the operating system's cache. */
    private static final int MOST_QUICK_ENTRIES = 2_000_000;

    private final Index index;
    private final DocumentShape documents;
    private final Fetcher fetcher;
    private final SearchQuery request;
    private final Phrase phrase;
    private final Columns columns;
    private final HitQuery asked;
    private final MatchReader filter;
    private final UnaryOperator<byte[]> selection;
    private final List<SearchHit> hits = new ArrayList<>();
    private int skipped;
    private long total;
    private long answerBytes;
    private boolean fromMemory = true;
    private boolean mayBlock;
    private boolean gaveUp;

    /** Throws if the request is wrong. */
    SearchRun(Index index, DocumentShape documents, Fetcher fetcher, Columns columns, SearchQuery request) {
        this.index = index;
        this.documents = documents;
        this.fetcher = fetcher;
        this.columns = columns;
        this.request = request;
        phrase = Phrase.parse(request.text());
        asked = columns.hitQuery(request.parameters());
        filter = new MatchReader(documents, columns, asked.filter(), List.of());
        selection = asked.outputs().isEmpty()
                ? UnaryOperator.identity()
                : new SelectedFields(asked.outputs(), columns::nameOf)::of;
    }

    /** It blocks. */
    SearchHits run() {
        mayBlock = true;
        return search().orElseThrow();
    }

    /** Empty unless the search is small, and all that it needs is in memory. It never blocks. */
    Optional<SearchHits> runAtOnce() {
        boolean small = !asked.isFiltered()
                && asked.order().isEmpty()
                && phrase.prefix() == null
                && request.offset() + request.limit() <= MOST_QUICK_HITS;
        return small && index.isShown() ? search() : Optional.empty();
    }

    private Optional<SearchHits> search() {
        boolean needsIndex = phrase.hasWords() && (request.limit() > 0 || request.counted());
        if (needsIndex && !index.search(mayBlock, this::searchIn)) {
            return Optional.empty();
        }
        // A document may have come to pass the filter between the counting and the paging.
        long seen = hits.isEmpty() ? 0 : request.offset() + hits.size();
        return Optional.of(new SearchHits(
                hits,
                fromMemory && !filter.askedSource(),
                request.counted() ? OptionalLong.of(Math.max(total, seen)) : OptionalLong.empty()));
    }

    /** Returns false if it gave up. */
    private boolean searchIn(Searcher whole) throws IOException {
        ReadAccess access = columns.shape().access();
        Searcher searcher = access == null || access.matches().isEmpty() ? whole : whole.withoutStatistics();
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
        BooleanQuery.Builder builder = phrase.query(words);
        if (asked.isFiltered()) {
            Labels.implied(asked.filter(), columns).forEach(labelled -> builder.add(labelled, Occur.FILTER));
        }
        Query query = builder.build();
        if (request.limit() > 0 && !asked.order().isEmpty()) {
            take(sorted(searcher, query));
            return true;
        }
        if (request.counted() && asked.isFiltered()) {
            scan(searcher, query, List.of(), match -> {});
        } else if (request.counted()) {
            total = searcher.count(query);
        }
        if (request.limit() > 0) {
            Ranking.visit(searcher, query, request.offset() + request.limit(), best -> take(passing(best)));
        }
        return !gaveUp;
    }

    private List<Candidate> sorted(Searcher searcher, Query query) throws IOException {
        MatchSorter sorter = new MatchSorter(
                asked.order(),
                columns.shape().key().size(),
                request.offset() + request.limit() + SPARE_MATCHES,
                fetcher::ranks);
        scan(searcher, query, asked.order().stream().map(Plan.Order::value).toList(), sorter::add);
        List<Candidate> first = sorter.first();
        fromMemory &= !sorter.askedSource();
        return first;
    }

    /** Counts every match that passes the filter, and hands it over with these values. */
    private void scan(Searcher searcher, Query query, List<Expr> values, Consumer<Match> matches) throws IOException {
        MatchReader reader = new MatchReader(documents, columns, asked.filter(), values);
        MatchScan.visit(searcher, query, batch -> reader.read(batch, matches.andThen(match -> total++)));
        fromMemory &= !reader.askedSource();
    }

    private List<Candidate> passing(List<Candidate> candidates) {
        if (!asked.isFiltered()) {
            return candidates;
        }
        Set<Key> passed = new HashSet<>();
        filter.read(candidates, match -> passed.add(match.candidate().key()));
        return candidates.stream()
                .filter(candidate -> passed.contains(candidate.key()))
                .toList();
    }

    /** Takes the next candidates in the answer's order, and returns whether more are needed. */
    private boolean take(List<Candidate> passing) {
        int from = Math.min(passing.size(), request.offset() - skipped);
        skipped += from;
        while (!gaveUp && from < passing.size() && hits.size() < request.limit()) {
            int to = Math.min(passing.size(), from + Math.min(SearchLimits.BATCH_KEYS, request.limit() - hits.size()));
            addHits(passing.subList(from, to));
            from = to;
        }
        return !gaveUp && hits.size() < request.limit();
    }

    private void addHits(List<Candidate> candidates) {
        Map<Key, byte[]> shown = read(candidates);
        for (Candidate candidate : candidates) {
            byte[] document = shown.get(candidate.key());
            if (document != null) {
                hits.add(new SearchHit(candidate.key(), candidate.score(), document));
            }
        }
    }

    /** What the answer shows of each candidate that is still a hit. */
    private Map<Key, byte[]> read(List<Candidate> candidates) {
        Map<Key, byte[]> shown = new HashMap<>();
        List<Candidate> notHeld = new ArrayList<>();
        Buffer json = new Buffer();
        for (Candidate candidate : candidates) {
            Outcome outcome = documents.read(candidate.key(), null, json.clear());
            if (outcome == Outcome.FOUND) {
                show(candidate, json.toArray(), shown);
            } else if (outcome == Outcome.NOT_HELD) {
                notHeld.add(candidate);
            }
        }
        if (notHeld.isEmpty() || !mayBlock) {
            gaveUp = !notHeld.isEmpty();
            return shown;
        }
        fromMemory = false;
        Map<Key, byte[]> fetched = Waits.result(
                documents.fetchExisting(notHeld.stream().map(Candidate::key).toList()));
        for (Candidate candidate : notHeld) {
            Optional.ofNullable(fetched.get(candidate.key())).ifPresent(document -> show(candidate, document, shown));
        }
        return shown;
    }

    private void show(Candidate candidate, byte[] document, Map<Key, byte[]> shown) {
        if (stillMatches(candidate, document) && request.isVisible().test(document)) {
            byte[] selected = selection.apply(document);
            answerBytes += selected.length;
            TooLargeException.check(answerBytes);
            shown.put(candidate.key(), selected);
        }
    }

    private boolean stillMatches(Candidate candidate, byte[] document) {
        return (!asked.isFiltered() || filter.mayPass(candidate.key()))
                && (Entries.fingerprint(document) == candidate.fingerprint()
                        || phrase.matches(
                                SearchedText.of(columns.shape().search()).terms(document)));
    }
}
