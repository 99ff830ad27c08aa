package dev.readshape.tests.scripted;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.readshape.plan.work.Waits;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Waits until the engine has done all that it can without the source. Only the order of events depends on it, and no
 * check does. It asks Linux, since Java reports a thread that has been woken as waiting until it gets a processor.
 */
final class EngineThreads {
    private static final File TASKS = new File("/proc/self/task");
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final long PAUSE_NANOS = 50_000;

    private final Set<String> others = new HashSet<>();

    /** Call before the engine starts, so that the threads which exist now are left out. */
    EngineThreads() {
        others.addAll(tasks());
    }

    void awaitIdle() {
        if (!TASKS.exists()) {
            Waits.sleep(Duration.ofMillis(1));
            return;
        }
        long deadline = Waits.deadline(PATIENCE);
        // Twice, since a thread may wake one that has been looked at, and then sleep.
        for (int idleLooks = 0; idleLooks < 2 && !Waits.hasPassed(deadline); ) {
            if (tasks().stream().anyMatch(this::isBusy)) {
                idleLooks = 0;
                LockSupport.parkNanos(PAUSE_NANOS);
            } else {
                idleLooks++;
            }
        }
    }

    private static List<String> tasks() {
        String[] tasks = TASKS.list();
        return tasks == null ? List.of() : List.of(tasks);
    }

    private boolean isBusy(String task) {
        if (others.contains(task)) {
            return false;
        }
        try (InputStream in = new FileInputStream(new File(TASKS, task + "/stat"))) {
            String stat = new String(in.readNBytes(40), ISO_8859_1);
            return !stat.contains(") S ") && !stat.contains("Compiler");
        } catch (IOException ended) {
            return false;
        }
    }
}
