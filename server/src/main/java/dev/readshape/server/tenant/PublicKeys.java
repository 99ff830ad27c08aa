package dev.readshape.server.tenant;

import com.nimbusds.jose.jwk.JWKSet;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.regex.Pattern;

/** An issuer's key set, from a file or a URL. It is read again in the background, so that no request waits for it. */
final class PublicKeys implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(PublicKeys.class.getName());
    private static final Duration PERIOD = Duration.ofMinutes(5);

    /** Anyone can send a token with a key that is not known. */
    private static final Duration LEAST_PAUSE = Duration.ofSeconds(2);

    private static final int TIMEOUT_MILLIS = 5000;
    private static final int MOST_BYTES = 1 << 20;
    private static final Pattern URL = Pattern.compile("(?i)https?://");
    private static final Pattern SAFE_URL =
            Pattern.compile("(?i)https://|http://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?(/|$)");

    private final String location;
    private final Worker reader = new Worker("jwks", PERIOD, this::readIfDue);
    private volatile JWKSet keys = new JWKSet();
    private volatile long readNanos;

    /** Whether a token has named a key that is not known, or the last read has failed. */
    private volatile boolean wanted;

    /** A file must be good from the start. An issuer that is down is tried again. */
    PublicKeys(String location) {
        this.location = location;
        boolean isUrl = URL.matcher(location).lookingAt();
        if (isUrl && !SAFE_URL.matcher(location).lookingAt()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "keys that come over plain HTTP could be anyone's",
                    "give --jwks an https URL, or a file");
        }
        if (isUrl) {
            readOrWarn();
        } else {
            read();
        }
        reader.start();
    }

    /** The same object for as long as the keys are the same. */
    JWKSet current() {
        return keys;
    }

    /** The issuer may have a new key. */
    void refreshSoon() {
        wanted = true;
        reader.wake();
    }

    @Override
    public void close() {
        reader.stop();
    }

    private boolean readIfDue() {
        if (wanted || Waits.hasPassed(readNanos + PERIOD.toNanos())) {
            Waits.sleep(Duration.ofNanos(Math.max(0, readNanos + LEAST_PAUSE.toNanos() - System.nanoTime())));
            readOrWarn();
        }
        return false;
    }

    private void readOrWarn() {
        wanted = false;
        try {
            read();
        } catch (ReadshapeException e) {
            wanted = true;
            LOG.log(Level.WARNING, e.getMessage() + "; " + e.hint());
        }
    }

    private void read() {
        readNanos = System.nanoTime();
        try {
            JWKSet found = (URL.matcher(location).lookingAt()
                            ? JWKSet.load(URI.create(location).toURL(), TIMEOUT_MILLIS, TIMEOUT_MILLIS, MOST_BYTES)
                            : JWKSet.load(Path.of(location).toFile()))
                    .toPublicJWKSet();
            keys = found.equals(keys) ? keys : found;
        } catch (IOException | ParseException | IllegalArgumentException e) {
            // Its message may quote a URL's secret, or a private key.
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the keys of --jwks cannot be read (%s)"
                            .formatted(e.getClass().getSimpleName()),
                    "check that it names a JSON Web Key Set");
        }
    }
}
