package dev.readshape.engine.query;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Tasks;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;

/**
 * Runs one query's calls on shared threads, a few at a time, so that a slow query leaves threads for the others. Readers of
 * one call share a run that has not started, and it waits for any that has: the earlier one may leave an answer to keep.
 */
final class CallQueue<T> {
    private static final int MOST_RUNNING = 4;
    private static final int MOST_WAITING = 10_000;

    private record Run<T>(Key call, CompletableFuture<T> answer) {}

    private final Tasks tasks;
    private final Function<Key, T> work;

    /** By their calls, or where they are not shared, by tokens of their own. */
    private final Map<Object, Run<T>> waiting = new LinkedHashMap<>();

    private final Set<Object> running = new HashSet<>();

    CallQueue(Tasks tasks, Function<Key, T> work) {
        this.tasks = tasks;
        this.work = work;
    }

    CompletableFuture<T> submit(Key call, boolean isShared) {
        Run<T> run;
        synchronized (this) {
            if (waiting.size() >= MOST_WAITING) {
                return CompletableFuture.failedFuture(new ReadshapeException(
                        ErrorCode.OVERLOADED, "too many calls of this query are waiting", "try again shortly"));
            }
            run = waiting.computeIfAbsent(
                    isShared ? call : new Object(), absent -> new Run<>(call, new CompletableFuture<>()));
        }
        startNext();
        return run.answer().copy();
    }

    private void startNext() {
        Object token;
        Run<T> run;
        synchronized (this) {
            token = running.size() == MOST_RUNNING
                    ? null
                    : waiting.keySet().stream()
                            .filter(each -> !running.contains(each))
                            .findFirst()
                            .orElse(null);
            if (token == null) {
                return;
            }
            run = requireNonNull(waiting.remove(token));
            running.add(token);
        }
        var unused = tasks.submit(() -> work.apply(run.call())).whenComplete((answer, failure) -> {
            synchronized (this) {
                running.remove(token);
            }
            if (failure == null) {
                run.answer().complete(answer);
            } else {
                run.answer().completeExceptionally(ReadshapeException.of(failure));
            }
            // After a refusal it is still in this call, and each waiting run would add to the stack.
            if (failure == null) {
                startNext();
            } else {
                ForkJoinPool.commonPool().execute(this::startNext);
            }
        });
    }
}
