package dev.readshape.bench.prevalence;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The state on both sides: 480-byte documents by key. */
final class Documents implements Serializable {
    private static final int KEYS = 10_000;
    private static final int DOCUMENT_BYTES = 480;

    private final Map<String, byte[]> byKey = new HashMap<>();
    private long puts;
    private long checksum;

    static String key(int command) {
        return "TR-" + command % KEYS;
    }

    static byte[] document(int command) {
        byte[] document = new byte[DOCUMENT_BYTES];
        ByteBuffer.wrap(document).putInt(DOCUMENT_BYTES - Integer.BYTES, command);
        return document;
    }

    long put(String key, byte[] document) {
        byKey.put(key, document);
        checksum += ByteBuffer.wrap(document).getInt(DOCUMENT_BYTES - Integer.BYTES);
        return ++puts;
    }

    /** Whether the commands numbered below {@code commands} have been applied, and no others. */
    boolean reflects(int commands) {
        return puts == commands
                && checksum == commands * (commands - 1L) / 2
                && byKey.size() == Math.min(KEYS, commands);
    }
}
