package dev.readshape.server;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;

/** Reads a transaction's id as a client gives it. */
public final class TransactionIds {
    private TransactionIds() {}

    public static long parse(String text) {
        try {
            long id = Long.parseLong(text);
            if (id >= 0) {
                return id;
            }
        } catch (NumberFormatException e) {
            // It is refused below.
        }
        throw new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT,
                "what to wait for must be a transaction's id",
                "give the number that pg_current_xact_id() returned in the write");
    }
}
