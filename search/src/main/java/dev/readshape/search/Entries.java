package dev.readshape.search;

import dev.readshape.engine.feed.Mirror;
import dev.readshape.model.Shape;
import dev.readshape.plan.value.Digest;
import dev.readshape.plan.value.Key;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;

/** How a document is laid out in the index. The JSON itself is not there: the engine has it. */
final class Entries {
    /** Change it with anything that changes what is indexed, so that older indexes are built again. */
    static final int FORMAT = 1;

    static final String TEXT = "text";
    static final String LABELS = "labels";

    private static final String ID = "id";
    private static final String KEY = "key";
    private static final String FINGERPRINT = "fingerprint";
    private static final FieldType SCORED = new FieldType();
    private static final FieldType UNSCORED = new FieldType();

    static {
        SCORED.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        UNSCORED.setIndexOptions(IndexOptions.DOCS);
        UNSCORED.setOmitNorms(true);
    }

    private final TermStream wordStream = new TermStream();
    private final TermStream labelStream = new TermStream();

    /** Tells whether a document is still the one that was indexed. */
    static long fingerprint(byte[] document) {
        return Key.hash(document, 0, document.length, 0);
    }

    static long fingerprint(LeafReader segment, int entry) throws IOException {
        return fingerprint(fingerprints(segment), entry);
    }

    static long fingerprint(NumericDocValues fingerprints, int entry) throws IOException {
        var unused = fingerprints.advanceExact(entry);
        return fingerprints.longValue();
    }

    static BinaryDocValues keys(LeafReader segment) throws IOException {
        return DocValues.getBinary(segment, KEY);
    }

    static Key key(BinaryDocValues keys, int entry) throws IOException {
        var unused = keys.advanceExact(entry);
        return new Key(BytesRef.deepCopyOf(keys.binaryValue()).bytes);
    }

    static NumericDocValues fingerprints(LeafReader segment) throws IOException {
        return DocValues.getNumeric(segment, FINGERPRINT);
    }

    /** The fingerprint of each of these keys that has an entry. */
    static Map<Key, Long> fingerprints(Searcher searcher, List<Key> keys) throws IOException {
        Map<Key, Long> found = new HashMap<>();
        for (LeafReaderContext segment : searcher.getLeafContexts()) {
            TermsEnum ids = Terms.getTerms(segment.reader(), ID).iterator();
            Bits live = segment.reader().getLiveDocs();
            for (Key key : keys) {
                if (!ids.seekExact(id(key))) {
                    continue;
                }
                PostingsEnum entries = ids.postings(null, PostingsEnum.NONE);
                while (entries.nextDoc() != PostingsEnum.NO_MORE_DOCS) {
                    if (live == null || live.get(entries.docID())) {
                        found.put(key, fingerprint(segment.reader(), entries.docID()));
                    }
                }
            }
        }
        return found;
    }

    void write(IndexWriter writer, List<Mirror.Update> updates, Shape shape) throws IOException {
        SearchedText text = SearchedText.of(shape.search());
        Labels labels = new Labels(shape);
        for (Mirror.Update update : updates) {
            Term id = new Term(ID, id(update.key()));
            if (update.json().isEmpty()) {
                writer.deleteDocuments(id);
                continue;
            }
            byte[] document = update.json().get();
            wordStream.fill(text.terms(document));
            labelStream.fill(labels.of(document));
            writer.updateDocument(
                    id,
                    List.of(
                            new StringField(ID, id.bytes(), Field.Store.NO),
                            new BinaryDocValuesField(
                                    KEY, new BytesRef(update.key().bytes())),
                            new NumericDocValuesField(FINGERPRINT, fingerprint(document)),
                            new Field(TEXT, wordStream, SCORED),
                            new Field(LABELS, labelStream, UNSCORED)));
        }
    }

    private static BytesRef id(Key key) {
        return key.bytes().length <= IndexWriter.MAX_TERM_LENGTH
                ? new BytesRef(key.bytes())
                : new BytesRef(Digest.of(key.toString()));
    }
}
