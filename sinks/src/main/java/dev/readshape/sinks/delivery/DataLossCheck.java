package dev.readshape.sinks.delivery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Remembers a store's {@link Sink.State}, across restarts too, to notice when it has gone back. */
final class DataLossCheck {
    /** Differs from every real state, and is what a torn file reads as. */
    private static final Sink.State UNKNOWN = new Sink.State("", 0);

    private static final Pattern LINE = Pattern.compile("(\\p{XDigit}+) (\\d{1,18})\n");

    private final Path file;
    private Sink.@Nullable State saved;
    private Sink.@Nullable State latest;

    /** The file is read on first use, so that a failing disk fails this sink alone. */
    DataLossCheck(Path file) {
        this.file = file;
    }

    /** Notes the present state, and returns whether the store may lack something that it took earlier. */
    synchronized boolean hasGoneBack(Sink.State state) {
        Sink.State before = latest == null ? read() : latest;
        Sink.State now = new Sink.State(Digest.of(state.identity()), state.extent());
        boolean goneBack =
                before != null && (!before.identity().equals(now.identity()) || now.extent() < before.extent());
        if (before == null || goneBack) {
            save(goneBack ? UNKNOWN : now);
        }
        latest = now;
        return goneBack;
    }

    synchronized void reached(long extent) {
        if (latest != null && extent > latest.extent()) {
            latest = new Sink.State(latest.identity(), extent);
        }
    }

    /** Unless the store is whole, the next start finds that it has gone back. */
    synchronized void save(boolean whole) {
        if (latest != null) {
            save(whole ? latest : UNKNOWN);
        }
    }

    private Sink.@Nullable State read() {
        try {
            Files.createDirectories(file.getParent());
            if (Files.exists(file)) {
                Matcher line = LINE.matcher(Files.readString(file, ISO_8859_1));
                saved = line.matches() ? new Sink.State(line.group(1), Long.parseLong(line.group(2))) : UNKNOWN;
            }
            return saved;
        } catch (IOException e) {
            throw ReadshapeException.ofDataFolder(e);
        }
    }

    private void save(Sink.State state) {
        if (!state.equals(saved)) {
            try {
                Files.writeString(
                        file,
                        state.identity() + " " + state.extent() + "\n",
                        CREATE,
                        TRUNCATE_EXISTING,
                        SYNC,
                        NOFOLLOW_LINKS);
            } catch (IOException e) {
                throw ReadshapeException.ofDataFolder(e);
            }
            saved = state;
        }
    }
}
