package dev.readshape.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Checks text that the server has passed on unchecked. */
final class Utf8 {
    private static final int MOST_DECODED_CHARS = 1024;

    private Utf8() {}

    static boolean isAscii(byte[] text, int from, int to) {
        int bits = 0;
        for (int at = from; at < to; at++) {
            bits |= text[at];
        }
        return bits >= 0;
    }

    static boolean isValid(byte[] text, int from, int to) {
        if (isAscii(text, from, to)) {
            return true;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer bytes = ByteBuffer.wrap(text, from, to - from);
        CharBuffer chars = CharBuffer.allocate(Math.min(to - from, MOST_DECODED_CHARS));
        CoderResult result = CoderResult.OVERFLOW;
        while (result.isOverflow()) {
            result = decoder.decode(bytes, chars.clear(), true);
        }
        return !result.isError();
    }
}
