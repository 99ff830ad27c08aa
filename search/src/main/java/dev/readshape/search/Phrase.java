package dev.readshape.search;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.TermQuery;
import org.jspecify.annotations.Nullable;

/**
 * What the user typed. Nothing in it is syntax, except a star at its very end.
 *
 * @param terms those that a document must hold
 * @param prefix the start of one more that it must hold
 */
record Phrase(Set<String> terms, @Nullable String prefix) {
    private static final int LONGEST_CHARS = 1000;
    private static final int MOST_TERMS = 100;

    static Phrase parse(String text) {
        List<String> terms = new ArrayList<>();
        if (text.length() <= LONGEST_CHARS) {
            Words.addTo(terms, text);
        }
        if (text.length() > LONGEST_CHARS || terms.size() > MOST_TERMS) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the text to search for is too long",
                    "use up to %d words and %d characters".formatted(MOST_TERMS, LONGEST_CHARS));
        }
        String prefix = !terms.isEmpty() && text.stripTrailing().endsWith("*") ? terms.remove(terms.size() - 1) : null;
        return new Phrase(new LinkedHashSet<>(terms), prefix);
    }

    boolean hasWords() {
        return prefix != null || !terms.isEmpty();
    }

    /** Takes the {@link #terms} as they were looked up. */
    BooleanQuery.Builder query(List<Searcher.Word> words) {
        BooleanQuery.Builder query = new BooleanQuery.Builder();
        words.forEach(word -> query.add(word.query(), Occur.MUST));
        if (prefix != null) {
            query.add(new PrefixQuery(new Term(Entries.TEXT, prefix)), Occur.MUST);
            // Every completion scores alike, so this puts the word itself first.
            query.add(new TermQuery(new Term(Entries.TEXT, prefix)), Occur.SHOULD);
        }
        return query;
    }

    boolean matches(List<String> documentTerms) {
        return documentTerms.containsAll(terms)
                && (prefix == null || documentTerms.stream().anyMatch(term -> term.startsWith(prefix)));
    }
}
