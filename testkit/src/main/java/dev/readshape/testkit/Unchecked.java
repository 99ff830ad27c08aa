package dev.readshape.testkit;

import java.util.concurrent.Callable;

/** A fixture that fails ends the test, so its callers are spared checked exceptions. */
public final class Unchecked {
    public interface Action {
        void run() throws Exception;
    }

    private Unchecked() {}

    public static <T> T get(Callable<T> work) {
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

    public static void run(Action work) {
        get(() -> {
            work.run();
            return true;
        });
    }
}
