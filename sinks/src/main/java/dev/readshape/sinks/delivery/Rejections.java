package dev.readshape.sinks.delivery;

import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The documents that a store has refused, and has not taken since. Any thread may call it. */
final class Rejections<I> {
    private static final System.Logger LOG = System.getLogger(Rejections.class.getName());
    private static final int MOST_REMEMBERED = 10_000;
    private static final int MOST_LOGGED = 20;

    private final String sink;
    private final Map<I, String> reasons = new LinkedHashMap<>();
    private boolean overflowed;

    Rejections(String sink) {
        this.sink = sink;
    }

    synchronized void add(I id, String reason) {
        if (reasons.size() == MOST_REMEMBERED) {
            overflowed = true;
        } else if (reasons.put(id, reason) == null && reasons.size() <= MOST_LOGGED) {
            LOG.log(Level.WARNING, "sink %s rejected %s: %s".formatted(sink, id, reason));
        }
    }

    synchronized void accepted(List<Sink.Entry<I>> entries) {
        if (!reasons.isEmpty()) {
            entries.forEach(entry -> reasons.remove(entry.id()));
        }
    }

    /** For when every document is about to be offered again. */
    synchronized void clear() {
        reasons.clear();
        overflowed = false;
    }

    synchronized long count() {
        return reasons.size();
    }

    /** Empty where there are none. */
    synchronized Optional<String> summary() {
        return overflowed
                ? Optional.of("more than %d documents were rejected".formatted(MOST_REMEMBERED))
                : reasons.entrySet().stream()
                        .findFirst()
                        .map(first -> "%d document(s) rejected, such as %s: %s"
                                .formatted(reasons.size(), first.getKey(), first.getValue()));
    }
}
