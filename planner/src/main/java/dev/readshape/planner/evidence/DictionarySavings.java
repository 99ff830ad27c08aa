package dev.readshape.planner.evidence;

import dev.readshape.engine.memory.DictionaryGroupStore;
import dev.readshape.engine.store.TextDictionary;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a view's {@link TextDictionary} will save, judged by the texts that some of its groups repeat. */
final class DictionarySavings {
    /** A text seen less often than this in a sample is too rare to get a code. */
    private static final int LEAST_SIGHTINGS = 4;

    private final Map<Key, List<Double>> weightsByText = new HashMap<>();

    /** The group stands for this many of the view's. */
    void add(byte[] group, double weight) {
        for (int at = Group.FIRST_ROW; at < group.length; at = Cells.end(group, at)) {
            if (TextDictionary.suits(group, at)) {
                weightsByText
                        .computeIfAbsent(
                                new Key(Arrays.copyOfRange(group, at, Cells.end(group, at))), text -> new ArrayList<>())
                        .add(weight);
            }
        }
    }

    /** Less what the dictionary takes. The view's first groups are held in full, and so is each text until it has been learnt. */
    double bytes(View view, double groups) {
        double share = DictionaryGroupStore.holds(view) && groups > 0
                ? Math.max(0, 1 - DictionaryGroupStore.LEAST_GROUPS / groups)
                : 0;
        double saved = share > 0 && !weightsByText.isEmpty() ? -TextDictionary.CANDIDATE_BYTES : 0;
        for (Map.Entry<Key, List<Double>> text : weightsByText.entrySet()) {
            double coded = share
                            * text.getValue().stream()
                                    .mapToDouble(weight -> weight)
                                    .sum()
                    - TextDictionary.LEAST_LEAD;
            if (text.getValue().size() >= LEAST_SIGHTINGS && coded > 0) {
                int length = text.getKey().bytes().length;
                saved += coded * (length - TextDictionary.CODE_BYTES) - length - TextDictionary.WORD_OVERHEAD_BYTES;
            }
        }
        return saved;
    }
}
