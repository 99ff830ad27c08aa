package dev.readshape.server.resp;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;

/** A failure that Redis clients know by its first word, such as {@code NOAUTH}. */
final class Refusal extends ReadshapeException {
    private final String word;

    Refusal(String word, String message, String hint) {
        super(ErrorCode.INVALID_ARGUMENT, message, hint);
        this.word = word;
    }

    static Refusal syntax(String usage) {
        return new Refusal("ERR", "syntax error", "write " + usage);
    }

    static long integer(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw notAnInteger();
        }
    }

    static Refusal notAnInteger() {
        return new Refusal("ERR", "value is not an integer or out of range", "write a whole number of up to 64 bits");
    }

    String word() {
        return word;
    }
}
