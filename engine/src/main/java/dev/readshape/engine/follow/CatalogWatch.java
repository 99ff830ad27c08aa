package dev.readshape.engine.follow;

import dev.readshape.plan.source.Capture;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Tells when anything in the catalog has changed, once somebody has asked it to. The supervisor's thread, unless a method says otherwise. */
final class CatalogWatch {
    private final Capture capture;
    private final AtomicBoolean migrated = new AtomicBoolean();
    private volatile boolean isOn;
    private @Nullable String unannouncedBefore;
    private @Nullable String stamp;

    CatalogWatch(Capture capture) {
        this.capture = capture;
    }

    /** Any thread. */
    void turnOn() {
        isOn = true;
    }

    /** Any thread. */
    void noteMigration() {
        migrated.set(true);
    }

    /** Whether it knows the catalog's state. */
    boolean isWatching() {
        return stamp != null;
    }

    /** Takes the present {@link Capture#unannouncedStamp}. Where migrations are announced, it reads the catalog only after one. */
    boolean hasChanged(@Nullable String unannounced) {
        if (!isOn || (!migrated.getAndSet(false) && unannounced != null && unannounced.equals(unannouncedBefore))) {
            return false;
        }
        unannouncedBefore = null;
        String before = stamp;
        stamp = capture.catalogStamp().orElse(null);
        unannouncedBefore = unannounced;
        return !Objects.equals(stamp, before);
    }
}
