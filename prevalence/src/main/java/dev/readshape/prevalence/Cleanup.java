package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;

/** The cases of clearing up that try-with-resources does not cover. */
final class Cleanup {
    private Cleanup() {}

    interface Action<T> {
        T run() throws IOException;
    }

    /** Runs the action, and closes {@code cleanup} only if it throws. */
    static <T> T onFailure(Closeable cleanup, Action<T> action) throws IOException {
        try {
            return action.run();
        } catch (IOException | RuntimeException | Error failure) {
            try {
                cleanup.close();
            } catch (IOException another) {
                failure.addSuppressed(another);
            }
            throw failure;
        }
    }

    /** Closes both in order, even if the first throws. */
    static void closeAll(Closeable first, Closeable second) throws IOException {
        try (second) {
            first.close();
        }
    }
}
