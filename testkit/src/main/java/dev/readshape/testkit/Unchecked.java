package dev.readshape.testkit;

import java.util.concurrent.Callable;

/** A fixture that fails ends the test, so its callers are spared checked exceptions. */
final class Unchecked {
    interface Action {
        void run() throws Exception;
    }

    private Unchecked() {}

    static <T> T get(Callable<T> work) {
        try {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted", e);
        } catch (Exception e) {
            throw new IllegalStateException(e.toString(), e);
        }
    }

    static void run(Action work) {
        get(() -> {
            work.run();
            return true;
        });
    }
}
