package dev.readshape.writes.counter;

import dev.readshape.prevalence.Codec;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The prevalent state of all counters: what the source does not have, or may not. Only a {@link JournalRecord} changes it. */
final class UnflushedIncrements {
    static final Codec<UnflushedIncrements> CODEC = Codec.of(UnflushedIncrements::write, UnflushedIncrements::read);

    private static final int VERSION = 2;

    private final Map<String, CounterState> byCounter = new TreeMap<>();
    private String folderId = "";

    /** Names this data folder in the source. It is empty until the folder has been given one. */
    String folderId() {
        return folderId;
    }

    void identify(String id) {
        folderId = id;
    }

    /** A counter's state, to look at. */
    CounterState counterState(String counter) {
        CounterState found = byCounter.get(counter);
        return found == null ? new CounterState(new IdempotencyKeys()) : found;
    }

    /** A counter's state, to change. */
    CounterState open(String counter) {
        return byCounter.computeIfAbsent(counter, this::counterState);
    }

    List<String> unflushedCounters() {
        return byCounter.keySet().stream()
                .filter(name -> !counterState(name).isFlushed())
                .toList();
    }

    private static UnflushedIncrements read(Input in) throws IOException {
        int version = in.readInt();
        if (version < 1 || version > VERSION) {
            throw new IOException("the counters were written in format " + version + ", by another release");
        }
        UnflushedIncrements journal = new UnflushedIncrements();
        journal.folderId = in.readString();
        for (int left = in.readInt(); left > 0; left--) {
            journal.byCounter.put(in.readString(), CounterState.read(in, version));
        }
        return journal;
    }

    private void write(Output out) throws IOException {
        out.writeInt(VERSION);
        out.writeString(folderId);
        out.writeInt(byCounter.size());
        for (Map.Entry<String, CounterState> counterState : byCounter.entrySet()) {
            out.writeString(counterState.getKey());
            counterState.getValue().write(out);
        }
    }
}
