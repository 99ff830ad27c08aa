package dev.readshape.prevalence;

import java.util.function.BooleanSupplier;

/** Waits for another thread's work. The test's own timeout is the limit. */
final class Eventually {
    private Eventually() {}

    static void holds(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(1);
        }
    }
}
