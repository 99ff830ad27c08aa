package dev.readshape.testkit;

/** How a program ended, and what it printed. */
public record Outcome(int status, String stdout, String stderr) {
    /** Returns standard output, or throws with all that was printed unless the status is 0. */
    public String orThrow() {
        if (status != 0) {
            throw new IllegalStateException("exit status " + status + "\n" + stdout + stderr);
        }
        return stdout;
    }
}
