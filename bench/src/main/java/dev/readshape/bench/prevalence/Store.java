package dev.readshape.bench.prevalence;

import java.io.Closeable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** One side's journalled {@link Documents}. */
interface Store extends Closeable {
    interface Opener {
        Store open(Path folder) throws Exception;
    }

    /** Returns once the command is synced. */
    void put(int command);

    boolean reflects(int commands);

    /** Runs the commands from as many threads as are to be in flight. */
    default void putAll(int commands, int inFlight) throws Exception {
        AtomicInteger next = new AtomicInteger();
        ExecutorService threads = Executors.newFixedThreadPool(inFlight);
        try {
            Runnable client = () -> {
                for (int command = next.getAndIncrement(); command < commands; command = next.getAndIncrement()) {
                    put(command);
                }
            };
            for (Future<?> done : threads.invokeAll(Collections.nCopies(inFlight, Executors.callable(client)))) {
                done.get();
            }
        } finally {
            threads.shutdown();
        }
    }
}
