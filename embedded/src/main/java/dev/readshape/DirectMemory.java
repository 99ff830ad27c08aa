package dev.readshape;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.readshape.engine.EngineOptions;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;

/** Fits the memory budget to the host JVM, whose limit on direct memory the application's own buffers share. */
final class DirectMemory {
    private DirectMemory() {}

    static long usualBudget() {
        long used = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getTotalCapacity)
                .sum();
        return Math.min(EngineOptions.defaultMemoryBytes(), Math.max(1, (limit() - used) / 2));
    }

    /** Memory is taken in slabs, and a rearranged one briefly exists twice, so a budget must leave some room. */
    static long check(long budget) {
        long most = limit() / 4 * 3;
        if (budget <= 0 || budget > most) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the memory budget cannot be %d bytes in this JVM".formatted(budget),
                    "give from 1 to %d, or raise -XX:MaxDirectMemorySize".formatted(most));
        }
        return budget;
    }

    /** Where none is set, the JVM takes the heap's. */
    private static long limit() {
        long set = Long.parseLong(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxDirectMemorySize")
                .getValue());
        return set > 0 ? set : Runtime.getRuntime().maxMemory();
    }
}
