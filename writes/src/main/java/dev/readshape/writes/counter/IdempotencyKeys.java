package dev.readshape.writes.counter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The idempotency keys of one counter's batches. Each is kept for a day, or for ten minutes where room is short. */
final class IdempotencyKeys {
    static final int MOST = 500_000;
    static final Duration USUAL_LIFE = Duration.ofHours(24);
    static final Duration SHORTEST_LIFE = Duration.ofMinutes(10);

    /**
     * One batch that has been applied.
     *
     * @param id a hash of its idempotency key
     * @param content a hash of its keys and amounts
     */
    record Receipt(UUID id, long content) {
        static Receipt of(String idempotencyKey, NavigableMap<Key, Long> amounts) {
            MessageDigest digest = sha256();
            ByteBuffer id = ByteBuffer.wrap(digest.digest(idempotencyKey.getBytes(UTF_8)));
            amounts.forEach((key, amount) -> {
                digest.update(key.bytes());
                digest.update(ByteBuffer.allocate(Long.BYTES).putLong(amount).array());
            });
            return new Receipt(
                    new UUID(id.getLong(), id.getLong()),
                    ByteBuffer.wrap(digest.digest()).getLong());
        }

        static Receipt read(Input in) throws IOException {
            return new Receipt(new UUID(in.readLong(), in.readLong()), in.readLong());
        }

        void write(Output out) throws IOException {
            out.writeLong(id.getMostSignificantBits());
            out.writeLong(id.getLeastSignificantBits());
            out.writeLong(content);
        }
    }

    private record Kept(long content, long atMillis) {
        boolean isOlderThan(Duration age, long nowMillis) {
            return nowMillis - atMillis > age.toMillis();
        }
    }

    /** Oldest first. */
    private final Map<UUID, Kept> kept = new LinkedHashMap<>();

    @Nullable
    Receipt find(UUID id, long nowMillis) {
        Kept found = kept.get(id);
        return found == null || found.isOlderThan(USUAL_LIFE, nowMillis) ? null : new Receipt(id, found.content());
    }

    boolean hasRoom(long nowMillis) {
        return kept.size() < MOST || kept.values().iterator().next().isOlderThan(SHORTEST_LIFE, nowMillis);
    }

    void add(Receipt receipt, long nowMillis) {
        kept.remove(receipt.id());
        Iterator<Kept> oldest = kept.values().iterator();
        while (oldest.hasNext()
                && oldest.next().isOlderThan(kept.size() < MOST ? USUAL_LIFE : SHORTEST_LIFE, nowMillis)) {
            oldest.remove();
        }
        kept.put(receipt.id(), new Kept(receipt.content(), nowMillis));
    }

    static IdempotencyKeys read(Input in) throws IOException {
        IdempotencyKeys receipts = new IdempotencyKeys();
        for (int left = in.readInt(); left > 0; left--) {
            Receipt receipt = Receipt.read(in);
            receipts.kept.put(receipt.id(), new Kept(receipt.content(), in.readLong()));
        }
        return receipts;
    }

    void write(Output out) throws IOException {
        out.writeInt(kept.size());
        for (Map.Entry<UUID, Kept> one : kept.entrySet()) {
            new Receipt(one.getKey(), one.getValue().content()).write(out);
            out.writeLong(one.getValue().atMillis());
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
