package dev.readshape.search;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.model.query.Columns;
import dev.readshape.plan.Expr;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Tests candidates against a filter and reads some of their values, from memory or else from the source. One thread. */
final class MatchReader {
    private final DocumentShape documents;
    private final Columns columns;
    private final Expr filter;
    private final List<Expr> values;
    private final Buffer cells = new Buffer();
    private int undecidedCount;
    private long fetchedBytes;

    MatchReader(DocumentShape documents, Columns columns, Expr filter, List<Expr> values) {
        this.documents = documents;
        this.columns = columns;
        this.filter = filter;
        this.values = values;
    }

    boolean askedSource() {
        return undecidedCount > 0;
    }

    /** Hands over those that pass, in no particular order. It blocks. */
    void read(List<Candidate> candidates, Consumer<Match> matches) {
        Map<Key, Candidate> undecided = new HashMap<>();
        for (Candidate candidate : candidates) {
            Outcome outcome = documents.match(candidate.key(), filter, values, cells.clear());
            if (outcome == Outcome.FOUND) {
                matches.accept(new Match(candidate, cells.toArray()));
            } else if (outcome == Outcome.NOT_HELD) {
                undecided.put(candidate.key(), candidate);
            }
        }
        if (!undecided.isEmpty()) {
            // Only once its snapshot is closed, since the consumer may need a connection too.
            askSource(undecided).forEach(matches);
        }
    }

    /** False only where memory knows that the document has gone or does not pass. */
    boolean mayPass(Key key) {
        return documents.match(key, filter, values, cells.clear()) != Outcome.ABSENT;
    }

    private List<Match> askSource(Map<Key, Candidate> candidates) {
        undecidedCount += candidates.size();
        SearchLimits.checkAskedOfSource(undecidedCount, values.isEmpty() ? "filter" : "read");
        List<Match> matches = new ArrayList<>();
        fetchedBytes = 0;
        documents.matchInSource(List.copyOf(candidates.keySet()), columns.keysPassing(filter, values), (key, row) -> {
            row.copy(row.width() - values.size(), row.width(), cells.clear());
            fetchedBytes += cells.length();
            SearchLimits.checkValueBytes(fetchedBytes);
            matches.add(new Match(requireNonNull(candidates.get(key)), cells.toArray()));
        });
        return matches;
    }
}
