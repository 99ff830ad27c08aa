package dev.readshape.plan.value;

/** Thrown where only the database can give the result. It is control flow, so it has no stack trace. */
public final class Undecided extends RuntimeException {
    public Undecided() {
        super("only the database can decide this", null, false, false);
    }

    public static void unless(boolean decidable) {
        if (!decidable) {
            throw new Undecided();
        }
    }
}
