package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.readshape.engine.KeyNames;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.server.ReadBuffer;
import dev.readshape.writes.counter.Counters;
import dev.readshape.writes.counter.DurableCounter;
import dev.readshape.writes.counter.Increments;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's increments of one counter, read straight from the input and handed over together. A command that would
 * be refused for its form ends the run, and takes the usual way.
 */
final class IncrementRun {
    /** The commands that it takes. */
    enum Verb {
        INCR(2, false),
        INCRBY(3, false),
        DECR(2, true),
        DECRBY(3, true);

        private static final Verb[] ALL = values();

        final int arity;

        private final boolean down;

        @SuppressWarnings("ImmutableEnumChecker") // Never changed.
        private final byte[] spelling = name().getBytes(US_ASCII);

        Verb(int arity, boolean down) {
            this.arity = arity;
            this.down = down;
        }

        /** What it adds, given its last word. Throws a {@link Refusal} where that is no amount. */
        long amount(String lastWord) {
            long amount = arity == 2 ? 1 : Refusal.integer(lastWord);
            if (down && amount == Long.MIN_VALUE) {
                throw Refusal.notAnInteger();
            }
            return down ? -amount : amount;
        }

        private static @Nullable Verb of(ShortCommand command) {
            for (Verb verb : ALL) {
                if (command.words() == verb.arity && command.isNamed(verb.spelling)) {
                    return verb;
                }
            }
            return null;
        }
    }

    private static final int MOST_INCREMENTS = 128;
    private static final int SHORTEST_COMMAND_BYTES = "*2\r\n$4\r\nINCR\r\n$2\r\na:\r\n".length();

    /** What the heap takes for an increment, beside its key's text. */
    private static final int INCREMENT_BYTES = 64;

    private final DurableCounter counter;
    private final Increments increments;
    private final long bytes;

    private IncrementRun(CounterKeys keys, ShortCommand command, ReadBuffer input) {
        counter = keys.counter;
        int inputBytes = input.length();
        int capacity = Math.min(MOST_INCREMENTS, inputBytes / SHORTEST_COMMAND_BYTES);

        increments = new Increments(capacity);
        while (increments.size() < capacity && command.peek() && take(command, keys)) {
            command.consume();
        }
        bytes = inputBytes - input.length() + (long) INCREMENT_BYTES * capacity;
    }

    /** Reads the runs of an engine's counters. Any thread. */
    static final class Reader {
        private final Counters counters;
        private final Map<String, CounterKeys> keys = new ConcurrentHashMap<>();

        Reader(Counters counters) {
            this.counters = counters;
        }

        /** Consumes the run that starts the input, if there is one. The input must be between commands. */
        @Nullable
        IncrementRun read(ReadBuffer input) {
            ShortCommand command = new ShortCommand(input);
            if (!command.peek() || Verb.of(command) == null) {
                return null;
            }
            return counters.find(KeyNames.shape(command.text(1)))
                    .flatMap(this::keysOf)
                    .map(known -> new IncrementRun(known, command, input))
                    .filter(run -> run.size() > 0)
                    .orElse(null);
        }

        private Optional<CounterKeys> keysOf(DurableCounter counter) {
            try {
                CounterKeys known = keys.get(counter.name());
                if (known == null || !known.counter.equals(counter) || !known.isCurrent()) {
                    known = new CounterKeys(counter);
                    keys.put(counter.name(), known);
                }
                return Optional.of(known);
            } catch (ReadshapeException broken) {
                return Optional.empty();
            }
        }
    }

    int size() {
        return increments.size();
    }

    /** About how much memory it takes until it is answered. */
    long bytes() {
        return bytes;
    }

    /** Once the future is done, the replies can be written. The runs of all clients that are ready share a sync. */
    CompletableFuture<?> start(Executor eventLoop) {
        return counter.incrementEach(increments, eventLoop);
    }

    /** Writes one reply for each command. */
    void reply(Reply reply) {
        for (int i = 0; i < increments.size(); i++) {
            try {
                reply.integer(increments.value(i));
            } catch (ReadshapeException refusal) {
                reply.failure(refusal);
            }
        }
    }

    private boolean take(ShortCommand command, CounterKeys keys) {
        Verb verb = Verb.of(command);
        if (verb == null) {
            return false;
        }
        try {
            Key key = keys.find(command.bytes(), command.start(1), command.end(1));
            if (key != null) {
                increments.add(key, verb.amount(verb.arity == 2 ? "" : command.text(2)));
            }
            return key != null;
        } catch (ReadshapeException e) {
            return false;
        }
    }
}
