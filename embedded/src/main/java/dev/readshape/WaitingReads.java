package dev.readshape;

import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** A read that blocks: memory first, and then the source. */
final class WaitingReads {
    private static final ThreadLocal<Buffer> SCRATCH = ThreadLocal.withInitial(Buffer::new);

    private WaitingReads() {}

    /** The JSON, in an array of the caller's own; empty where there is none. */
    static Optional<byte[]> copy(Function<Buffer, Outcome> read, Supplier<CompletableFuture<Optional<byte[]>>> fetch) {
        Buffer out = SCRATCH.get().clear();
        return switch (read.apply(out)) {
            case FOUND -> Optional.of(out.toArray());
            case ABSENT -> Optional.empty();
            case NOT_HELD -> copy(Waits.result(fetch.get()));
        };
    }

    /** Misses that wait together share their answer, and a caller may change the bytes that it gets. */
    static Optional<byte[]> copy(Optional<byte[]> fetched) {
        return fetched.map(byte[]::clone);
    }
}
