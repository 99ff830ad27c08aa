package dev.readshape.engine.fetch;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.GaveWayException;
import dev.readshape.plan.work.Waits;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** How far one run of {@code verify} has come, and the way to stop it. Any thread. */
public final class VerifyProgress {
    private static final int MOST_ATTEMPTS = 5;

    /**
     * Its JSON form is a contract with users.
     *
     * @param shape the shape, index or sink that is being compared
     * @param checked how many of its keys have been looked at
     */
    public record Step(String shape, long checked) {}

    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private Step step = new Step("", 0);

    public synchronized Step step() {
        return step;
    }

    /** The run fails at its next batch of keys. What it has repaired stays so. */
    public void stop() {
        stopped.complete(true);
    }

    /** Throws once stopped. */
    public void check() {
        if (stopped.isDone()) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "the verification was stopped, since its client had gone",
                    "keep the connection open until the answer has come");
        }
    }

    /** Throws once stopped. */
    public synchronized void begin(String shape) {
        check();
        step = new Step(shape, 0);
    }

    public synchronized void add(int keys) {
        step = new Step(step.shape(), step.checked() + keys);
    }

    /** Waits for work on another thread, and throws once stopped. */
    public void await(CompletableFuture<?> work) {
        Waits.result(CompletableFuture.anyOf(work, stopped));
        check();
    }

    /** Reads from the source unless stopped, and again if the read gave way to a migration. */
    public <T> T read(Supplier<T> read) {
        for (int attempt = 1; ; attempt++) {
            check();
            try {
                return read.get();
            } catch (GaveWayException e) {
                if (attempt == MOST_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }
}
