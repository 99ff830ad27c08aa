package dev.readshape.engine.memory;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One shape's outboxes. It needs the writers' lock. */
public final class Outboxes {

    private final Map<String, Outbox> named = new TreeMap<>();
    private final List<Outbox> passing = new ArrayList<>();

    /** The outbox that survives restarts under this name. A new one starts with everything in it. */
    public Outbox named(String name) {
        return named.computeIfAbsent(name, absent -> {
            Outbox outbox = new Outbox();
            outbox.addEverything();
            return outbox;
        });
    }

    /** An empty outbox that ends with the process. */
    public Outbox open() {
        Outbox outbox = new Outbox();
        passing.add(outbox);
        return outbox;
    }

    public void close(Outbox outbox) {
        passing.remove(outbox);
        named.values().remove(outbox);
    }

    public void wakeListeners() {
        named.values().forEach(Outbox::wakeListener);
        passing.forEach(Outbox::wakeListener);
    }

    /** Drops those of listeners that the model no longer has. */
    public void dropUnclaimed() {
        named.values().removeIf(outbox -> !outbox.isListenedTo());
    }

    void record(ViewSet layout, ViewChanges changes) {
        if (named.isEmpty() && passing.isEmpty()) {
            return;
        }
        named.values().forEach(outbox -> outbox.record(layout, changes));
        passing.forEach(outbox -> outbox.record(layout, changes));
    }

    public byte[] toBytes() {
        Output out = new Output();
        named.forEach((name, outbox) -> {
            out.writeString(name);
            outbox.writeTo(out);
        });
        return out.toByteArray();
    }

    public void restore(byte[] bytes) throws IOException {
        for (Input in = new Input(bytes); !in.atEnd(); ) {
            Outbox outbox = new Outbox();
            named.put(in.readString(), outbox);
            outbox.readFrom(in);
        }
    }
}
