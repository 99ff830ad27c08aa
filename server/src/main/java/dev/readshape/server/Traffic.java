package dev.readshape.server;

import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** What clients have taken of the {@link Limits}, and how much they have asked. */
public final class Traffic {
    private static final int STATUS_CLASSES = 6;

    private final Limits limits;
    private final Budget connections;
    private final Budget eventReaders;
    private final Budget input;
    private final Budget output;
    private final LongAdder[] httpResponses =
            Stream.generate(LongAdder::new).limit(STATUS_CLASSES).toArray(LongAdder[]::new);
    private final LongAdder redisCommands = new LongAdder();
    final Backpressure backpressure = new Backpressure();

    Traffic(Limits limits) {
        this.limits = limits;
        connections = new Budget(limits.connections());
        eventReaders = new Budget(limits.eventReaders());
        input = new Budget(limits.inputBytes());
        output = new Budget(limits.outputBytes());
    }

    public Limits limits() {
        return limits;
    }

    public Budget connections() {
        return connections;
    }

    public Budget eventReaders() {
        return eventReaders;
    }

    public Budget input() {
        return input;
    }

    public Budget output() {
        return output;
    }

    /** Counts the responses whose status starts with this digit. */
    public LongAdder httpResponses(int statusClass) {
        return httpResponses[statusClass];
    }

    public LongAdder redisCommands() {
        return redisCommands;
    }
}
