package dev.readshape.examples.shipments;

import java.util.List;
import java.util.SplittableRandom;

/** Randomness that depends on the row and not on the rows before it, so nothing has to be remembered. */
final class Draws {
    private Draws() {}

    static SplittableRandom forRow(long seed, Table table, long number) {
        long tableSeed = new SplittableRandom(seed ^ table.name().hashCode()).nextLong();
        return new SplittableRandom(tableSeed + number);
    }

    static <T> T pick(SplittableRandom random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
