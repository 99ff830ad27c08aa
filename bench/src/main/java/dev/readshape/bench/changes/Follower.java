package dev.readshape.bench.changes;

import dev.readshape.bench.harness.Trial;
import dev.readshape.testkit.Child;
import java.io.IOException;
import java.util.List;

/**
 * A process that follows the events written to a database of its own. Times are {@link System#nanoTime()}, which on
 * Linux is one clock for all processes.
 */
interface Follower {
    Events events();

    Child process();

    /** Waits for an event, and returns when it became visible. Events are awaited in their order. */
    long awaitVisible(long number) throws IOException;

    /** Waits for every event written so far, and returns when the last became visible. */
    long catchUp() throws IOException;

    /** Fails unless the follower, having caught up, has it right. */
    void check();

    /** A trial that starts caught up and is checked. The process is then paused, to take no CPU in the other's turn. */
    default Trial turn(Trial measurement) {
        return () -> {
            process().signal("CONT");
            events().writeOne();
            catchUp();
            List<Double> figures = measurement.run();
            check();
            process().signal("STOP");
            return figures;
        };
    }
}
