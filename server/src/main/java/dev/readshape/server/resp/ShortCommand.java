package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.server.ReadBuffer;

/**
 * A look at the command that starts the input, in place. It sees only one that has arrived whole, as an array of up to
 * three short words. Anything else, errors included, is the {@link CommandReader}'s affair.
 */
final class ShortCommand {
    private static final int MOST_WORDS = 3;
    private static final int MOST_LENGTH_DIGITS = 3;
    private static final int CASE_BIT = 0x20;

    private final ReadBuffer input;
    private final byte[] bytes;
    private final int[] starts = new int[MOST_WORDS];
    private final int[] ends = new int[MOST_WORDS];
    private int words;
    private int at;

    /** Good only until the protocol's step returns. */
    ShortCommand(ReadBuffer input) {
        this.input = input;
        bytes = input.bytes();
    }

    /** Whether there is such a command. The input must be between commands. */
    boolean peek() {
        at = input.start();
        return peekFurther();
    }

    /** The same for the command after the one that was seen last. */
    boolean peekFurther() {
        words = length('*');
        if (words < 1 || words > MOST_WORDS) {
            return false;
        }
        for (int word = 0; word < words; word++) {
            int length = length('$');
            starts[word] = at;
            at += length;
            ends[word] = at;
            if (length < 0 || !skipLineEnd()) {
                return false;
            }
        }
        return true;
    }

    /** Takes the command off the input. */
    void consume() {
        input.consume(at - input.start());
    }

    /** Where the command ends in the input. */
    int end() {
        return at;
    }

    int words() {
        return words;
    }

    /** Whether the command has this name, in either case. The name must be capital letters. */
    boolean isNamed(byte[] name) {
        if (ends[0] - starts[0] != name.length) {
            return false;
        }
        for (int i = 0; i < name.length; i++) {
            if ((bytes[starts[0] + i] & ~CASE_BIT) != name[i]) {
                return false;
            }
        }
        return true;
    }

    byte[] bytes() {
        return bytes;
    }

    int start(int word) {
        return starts[word];
    }

    int end(int word) {
        return ends[word];
    }

    String text(int word) {
        return new String(bytes, starts[word], ends[word] - starts[word], UTF_8);
    }

    /** The number after a marker, or -1. */
    private int length(char marker) {
        int end = input.end();
        if (at >= end || bytes[at] != marker) {
            return -1;
        }
        int first = ++at;
        int length = 0;
        for (; at < end && at - first < MOST_LENGTH_DIGITS && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
            length = length * 10 + (bytes[at] - '0');
        }
        return at > first && skipLineEnd() ? length : -1;
    }

    private boolean skipLineEnd() {
        at += 2;
        return at <= input.end() && bytes[at - 2] == '\r' && bytes[at - 1] == '\n';
    }
}
