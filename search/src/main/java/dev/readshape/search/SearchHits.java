package dev.readshape.search;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.OptionalLong;

/**
 * The answer to a search, in its order.
 *
 * @param fromMemory whether the source did not have to be asked
 * @param total how many there would be with no offset and no limit; empty unless that was asked for
 */
public record SearchHits(List<SearchHit> hits, boolean fromMemory, OptionalLong total) {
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
