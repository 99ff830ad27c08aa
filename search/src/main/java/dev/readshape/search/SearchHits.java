package dev.readshape.search;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Value;
import java.util.List;

/**
 * The answer to a search, best first.
 *
 * @param fromMemory whether no document had to be read from the source
 */
public record SearchHits(List<SearchHit> hits, boolean fromMemory) {
    public long documentBytes() {
        return hits.stream().mapToLong(hit -> hit.document().length).sum();
    }

    public byte[] toJson() {
        Buffer out = new Buffer().put('[');
        for (SearchHit hit : hits) {
            out.put(out.length() == 1 ? "{\"key\":" : ",{\"key\":");
            char before = '[';
            for (Value part : hit.key().values()) {
                part.writeJson(out.put(before));
                before = ',';
            }
            out.put("],\"score\":").put(Float.toString(hit.score()));
            out.put(",\"document\":").put(hit.document()).put('}');
        }
        return out.put(']').toArray();
    }
}
