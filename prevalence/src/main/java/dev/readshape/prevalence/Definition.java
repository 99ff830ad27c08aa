package dev.readshape.prevalence;

import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** What a state starts as, how it is encoded, and which commands may change it. Immutable. */
public final class Definition<S> {
    private final Supplier<S> empty;
    private final Codec<S> stateCodec;
    private final InstantSource clock;
    private final Map<Integer, Kind<S, ?>> byTag;
    private final Map<Class<?>, Kind<S, ?>> byType = new HashMap<>();

    private record Kind<S, C extends Command<S, ?>>(int tag, Class<C> type, Codec<C> codec) {
        void write(Command<S, ?> command, Output out) throws IOException {
            out.writeInt(tag);
            codec.write(type.cast(command), out);
        }
    }

    private Definition(Supplier<S> empty, Codec<S> stateCodec, InstantSource clock, Map<Integer, Kind<S, ?>> byTag) {
        this.empty = empty;
        this.stateCodec = stateCodec;
        this.clock = clock;
        this.byTag = byTag;
        byTag.values().forEach(kind -> byType.put(kind.type, kind));
    }

    /** {@code empty} must make a new state each time, and always the same one. */
    public static <S> Definition<S> of(Supplier<S> empty, Codec<S> stateCodec) {
        return new Definition<>(empty, stateCodec, InstantSource.system(), Map.of());
    }

    /** Adds a command. The tag names it in the journal, so keep its meaning for as long as a journal may hold it. */
    public <C extends Command<S, ?>> Definition<S> withCommand(int tag, Class<C> type, Codec<C> codec) {
        Kind<S, ?> clash = byTag.getOrDefault(tag, byType.get(type));
        if (clash != null) {
            throw new IllegalArgumentException("%s already has tag %d. Give each command one tag of its own."
                    .formatted(clash.type.getName(), clash.tag));
        }
        Map<Integer, Kind<S, ?>> more = new HashMap<>(byTag);
        more.put(tag, new Kind<>(tag, type, codec));
        return new Definition<>(empty, stateCodec, clock, more);
    }

    /** Sets where commands get their time, which is kept to the millisecond. */
    public Definition<S> withClock(InstantSource clock) {
        return new Definition<>(empty, stateCodec, clock, byTag);
    }

    S emptyState() {
        return empty.get();
    }

    long nowMillis() {
        return clock.millis();
    }

    void writeState(S state, Output out) throws IOException {
        stateCodec.write(state, out);
    }

    S readState(Input in) throws IOException {
        return readWhole(stateCodec, in);
    }

    void writeCommand(Command<S, ?> command, Output out) throws IOException {
        Kind<S, ?> kind = byType.get(command.getClass());
        if (kind == null) {
            throw new IllegalArgumentException(
                    command.getClass().getName() + " has no codec. Add it with Definition.withCommand.");
        }
        kind.write(command, out);
    }

    Command<S, ?> readCommand(Input in) throws IOException {
        int tag = in.readInt();
        Kind<S, ?> kind = byTag.get(tag);
        if (kind == null) {
            throw new IOException(
                    "The journal holds a command with tag " + tag + ". Add it with Definition.withCommand.");
        }
        return readWhole(kind.codec, in);
    }

    /** Applies a record that {@link Executor} journalled, from its time on. */
    void replay(S state, long sequence, Input record) throws IOException {
        try {
            Instant now = Instant.ofEpochMilli(record.readLong());
            readCommand(record).apply(state, now);
        } catch (RuntimeException e) {
            throw new IOException(
                    "Command " + sequence + " once succeeded but fails on replay. Run the code that journalled it.", e);
        }
    }

    private static <T> T readWhole(Codec<T> codec, Input in) throws IOException {
        T value = codec.read(in);
        if (!in.atEnd()) {
            throw new IOException("The codec of " + value.getClass().getName() + " reads less than was written");
        }
        return value;
    }
}
