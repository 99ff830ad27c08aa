package dev.readshape.model.error;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A failure to be shown to the user as it is. Neither message nor hint may hold a secret. */
public class ReadshapeException extends RuntimeException {
    private final ErrorCode code;
    private final String hint;

    public ReadshapeException(ErrorCode code, String message, String hint) {
        this(code, message, hint, null);
    }

    public ReadshapeException(ErrorCode code, String message, String hint, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.hint = hint;
    }

    /** The failure behind a future's wrappers. Anything unforeseen becomes {@link ErrorCode#INTERNAL}. */
    public static ReadshapeException of(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ReadshapeException known) {
                return known;
            }
        }
        return new ReadshapeException(
                ErrorCode.INTERNAL, "unexpected failure: " + failure, "report this as a bug in Readshape", failure);
    }

    /** For work that a shutdown turns away. */
    public static ReadshapeException stopping() {
        return new ReadshapeException(ErrorCode.SOURCE_UNAVAILABLE, "the server is stopping", "try again");
    }

    public static ReadshapeException ofDataFolder(IOException cause) {
        return new ReadshapeException(
                ErrorCode.STORAGE_FAILED,
                "cannot use the data folder: " + cause,
                "check its disk and its permissions, or name a writable folder with --data",
                cause);
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** What to do next. */
    public String hint() {
        return hint;
    }
}
