package dev.readshape.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder, deleted with all it holds on close. */
public final class TempFolder implements AutoCloseable {
    private final Path path;
    private final Cleanup cleanup;

    public TempFolder(String purpose) {
        Path created = Unchecked.get(() -> Files.createTempDirectory("readshape-" + purpose + "-"));
        path = created;
        cleanup = Cleanup.register(() -> Unchecked.run(() -> {
            try (Stream<Path> tree = Files.walk(created)) {
                for (Path entry : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(entry);
                }
            }
        }));
    }

    public Path path() {
        return path;
    }

    public Path resolve(String name) {
        return path.resolve(name);
    }

    /** Creates or replaces a text file in this folder. */
    public Path write(String name, String text) {
        return Unchecked.get(() -> Files.writeString(resolve(name), text));
    }

    @Override
    public void close() {
        cleanup.close();
    }
}
