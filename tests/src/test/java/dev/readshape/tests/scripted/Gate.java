package dev.readshape.tests.scripted;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Waits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Holds the engine's threads at one kind of call to the source, until the script lets each go on. */
final class Gate {
    /** The caller is a thread's job, such as {@code miss} or {@code rebuild}. */
    record Call(Thread thread, String caller, CompletableFuture<Boolean> released) {}

    private final List<Call> waiting = new ArrayList<>();
    private boolean ended;
    private boolean failing;

    static ReadshapeException disconnected() {
        return new ReadshapeException(ErrorCode.SOURCE_UNAVAILABLE, "the script has cut the connection", "try again");
    }

    /** Blocks until the call is released. */
    void pass() {
        Thread thread = Thread.currentThread();
        Call call = new Call(thread, thread.getName().replaceAll("^readshape-|-\\d+$", ""), new CompletableFuture<>());
        synchronized (this) {
            waiting.add(call);
            if (ended) {
                release(call);
            }
        }
        if (!Waits.result(call.released())) {
            throw disconnected();
        }
    }

    /** By caller first, since the order in which different callers arrive is a race. */
    synchronized List<Call> waiting() {
        return waiting.stream().sorted(Comparator.comparing(Call::caller)).toList();
    }

    synchronized void release(Call call) {
        waiting.remove(call);
        call.released().complete(!failing);
    }

    /** Holds no call from now on: each goes on, or each fails. */
    synchronized void end(boolean fail) {
        ended = true;
        failing = fail;
        waiting().forEach(this::release);
    }
}
