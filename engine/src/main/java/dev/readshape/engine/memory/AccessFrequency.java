package dev.readshape.engine.memory;

/**
 * What eviction knows about use. Readers write to it without a lock, since a lost update costs nothing.
 *
 * <p>Each read of an entry buys it one more pass of the sweep, up to a few. Once memory is full, a key must be missed
 * twice to be let in, so a scan displaces nothing.
 */
final class AccessFrequency {
    private static final int MOST_USES = 3;
    private static final int BUDGET_BYTES_PER_SLOT = 256;
    private static final int LEAST_SLOTS = 1 << 14;
    private static final int MOST_SLOTS = 1 << 22;

    private final byte[] uses;
    /** Each holds the last four fingerprints of its hashes, so that keys which take turns do not hide each other. */
    private final long[] missed;

    AccessFrequency(long budgetBytes) {
        int slots = (int)
                Long.highestOneBit(Math.min(MOST_SLOTS, Math.max(LEAST_SLOTS, budgetBytes / BUDGET_BYTES_PER_SLOT)));
        uses = new byte[slots];
        missed = new long[slots / 16];
    }

    void use(int hash) {
        int slot = hash & (uses.length - 1);
        if (uses[slot] < MOST_USES) {
            uses[slot]++;
        }
    }

    /** Whether the entry has a use to spend on staying. */
    boolean spendUse(int hash) {
        int slot = hash & (uses.length - 1);
        boolean used = uses[slot] > 0;
        uses[slot] = (byte) Math.max(0, uses[slot] - 1);
        return used;
    }

    /** Notes a miss, and returns whether the key was missed not long ago. */
    boolean missAgain(int hash) {
        int slot = hash & (missed.length - 1);
        char fingerprint = (char) (hash >>> 14 | 1 << 15);
        long recent = missed[slot];
        for (long rest = recent; rest != 0; rest >>>= Character.SIZE) {
            if ((char) rest == fingerprint) {
                return true;
            }
        }
        missed[slot] = recent << Character.SIZE | fingerprint;
        return false;
    }
}
