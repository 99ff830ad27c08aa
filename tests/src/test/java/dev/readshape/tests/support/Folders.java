package dev.readshape.tests.support;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import dev.readshape.testkit.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Copies and deletes whole folders. */
public final class Folders {
    private Folders() {}

    /** Copies a folder that may be in use, again and again until no file has changed meanwhile. */
    public static void copy(Path from, Path to) {
        Await.until(from + " holds still", () -> {
            try {
                delete(to);
                Map<Path, String> before = stamps(from);
                for (Path path : before.keySet()) {
                    Files.copy(path, to.resolve(from.relativize(path)), COPY_ATTRIBUTES);
                }
                return before.equals(stamps(from));
            } catch (NoSuchFileException | UncheckedIOException renamedMeanwhile) {
                return false;
            }
        });
    }

    public static void delete(Path folder) {
        try (Stream<Path> tree = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The files below a folder whose names start with the prefix, in order. */
    public static List<Path> files(Path folder, String prefix) {
        try (Stream<Path> tree = Files.walk(folder)) {
            return tree.filter(path -> path.getFileName().toString().startsWith(prefix))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Leaves out lock files, since closing one would release this process's lock on it. */
    private static Map<Path, String> stamps(Path folder) throws IOException {
        Map<Path, String> stamps = new TreeMap<>();
        for (Path path : files(folder, "")) {
            if (!path.endsWith("lock")) {
                stamps.put(path, Files.size(path) + " " + Files.getLastModifiedTime(path));
            }
        }
        return stamps;
    }
}
