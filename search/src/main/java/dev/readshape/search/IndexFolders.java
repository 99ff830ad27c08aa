package dev.readshape.search;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells the folders and files of search indexes from anybody else's. */
final class IndexFolders {
    private static final Pattern FOLDER = Pattern.compile("[0-9a-f]{32}");
    /** The names that Lucene writes, and deletes when it has no use for them. */
    private static final Pattern FILE = Pattern.compile("(pending_)?segments_[a-z0-9]+|_[a-z0-9]+(_.*)?\\.\\w+");

    private IndexFolders() {}

    /** Throws unless all that is under the root belongs to an index, since whatever no index uses gets deleted. */
    static void requireOnlyIndexes(Path root) throws IOException {
        for (Path folder : list(root)) {
            require(isNamed(folder, FOLDER) && Files.isDirectory(folder, NOFOLLOW_LINKS), folder, root);
            for (Path file : list(folder)) {
                require(isNamed(file, FILE), file, root);
            }
        }
    }

    /** Deletes an index's files, and no others. */
    static void empty(Path folder) throws IOException {
        for (Path file : list(folder)) {
            if (isNamed(file, FILE)) {
                Files.deleteIfExists(file);
            }
        }
    }

    private static void require(boolean own, Path path, Path root) {
        if (!own) {
            throw new ReadshapeException(
                    ErrorCode.STORAGE_FAILED,
                    "Readshape did not write %s, and needs %s for its search indexes".formatted(path, root),
                    "name another folder with --data, or move that away");
        }
    }

    private static boolean isNamed(Path path, Pattern pattern) {
        return pattern.matcher(path.getFileName().toString()).matches();
    }

    private static List<Path> list(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        }
    }
}
