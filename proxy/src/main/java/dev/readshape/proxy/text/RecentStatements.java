package dev.readshape.proxy.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Spares the scan of a query that differs from a recent one only in its constants, since comparing bytes is far quicker than
 * reading tokens. One thread.
 */
public final class RecentStatements {
    private static final int BUCKETS = 64;
    private static final int WAYS = 4;
    private static final int HASHED_BYTES = 32;
    private static final int MOST_BYTES = 4 << 10;

    /** Any two constants of one of these types start alike, so the token before ends in the same place. */
    private static final Set<Slot.Type> EXCHANGEABLE =
            EnumSet.of(Slot.Type.INTEGER, Slot.Type.BIGINT, Slot.Type.STRING);

    private record Recent(ScannedStatement statement, int from, int to) {}

    private final @Nullable Recent[] recent = new Recent[BUCKETS * WAYS];
    private int turn;

    /** Gives what {@link StatementScanner#scan} does. The bytes must never change. */
    public ScannedStatement scan(byte[] text, int from, int to, boolean isPlain) {
        if (!isPlain || text.length > MOST_BYTES) {
            return StatementScanner.scan(text, from, to, isPlain);
        }
        int bucket = bucketOf(text, from, to) * WAYS;
        for (int way = 0; way < WAYS; way++) {
            Recent earlier = recent[bucket + way];
            ScannedStatement alike = earlier == null ? null : match(earlier, text, from, to);
            if (alike != null) {
                return alike;
            }
        }
        ScannedStatement scanned = StatementScanner.scan(text, from, to, true);
        if (scanned.template() != null && isExchangeable(scanned.slots())) {
            turn = (turn + 1) % WAYS;
            recent[bucket + turn] = new Recent(scanned, from, to);
        }
        return scanned;
    }

    private static boolean isExchangeable(List<Slot> slots) {
        for (Slot slot : slots) {
            if (!slot.type().isBound() && !EXCHANGEABLE.contains(slot.type())) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable ScannedStatement match(Recent earlier, byte[] text, int from, int to) {
        ScannedStatement known = earlier.statement();
        List<Slot> slots = new ArrayList<>(known.slots().size());
        int knownAt = earlier.from();
        int at = from;
        for (Slot slot : known.slots()) {
            if (slot.type().isBound()) {
                slots.add(slot);
                continue;
            }
            int start = at + slot.items()[0] - knownAt;
            if (start >= to || !Arrays.equals(known.text(), knownAt, slot.items()[0], text, at, start)) {
                return null;
            }
            SqlCursor constant = new SqlCursor(text, start, to);
            constant.next();
            if (constant.isApart || TemplateBuilder.typeOf(constant) != slot.type()) {
                return null;
            }
            slots.add(new Slot(slot.type(), new int[] {start, constant.to}));
            knownAt = slot.items()[1];
            at = constant.to;
        }
        return Arrays.equals(known.text(), knownAt, earlier.to(), text, at, to)
                ? new ScannedStatement(known.kind(), known.template(), text, slots, known.parameters(), null)
                : null;
    }

    /** By how it starts, leaving out what could be a constant. */
    private static int bucketOf(byte[] text, int from, int to) {
        int hash = 0;
        for (int at = from, left = HASHED_BYTES; at < to && left > 0 && text[at] != '\''; at++) {
            if (text[at] < '0' || text[at] > '9') {
                hash = 31 * hash + text[at];
                left--;
            }
        }
        return Math.floorMod(hash ^ hash >>> Short.SIZE, BUCKETS);
    }
}
