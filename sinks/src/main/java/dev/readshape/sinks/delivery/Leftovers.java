package dev.readshape.sinks.delivery;

import dev.readshape.plan.value.Digest;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Sorts what a store holds and its shape lacks into old documents, which are deleted, and other people's data, which
 * stays. An old document has the fields of some version of the shape, and the data folder has an empty file for each.
 */
final class Leftovers<I> {
    static final String HINT = "move that data to another place, or delete it; then run readshape verify --repair";

    private static final System.Logger LOG = System.getLogger(Leftovers.class.getName());

    private final Target<I> target;
    private final Path folder;
    private final AtomicLong foreign = new AtomicLong();
    private volatile @Nullable FieldNames latest;
    private volatile @Nullable String problem;

    Leftovers(Target<I> target, Path folder) {
        this.target = target;
        this.folder = folder;
    }

    /** Call it before documents with these fields are written. */
    void remember(FieldNames fields) {
        if (!fields.equals(latest)) {
            try {
                Path marker = marker(fields);
                Files.createDirectories(marker.getParent());
                Files.createFile(marker);
            } catch (FileAlreadyExistsException e) {
                // An earlier run wrote such documents too.
            } catch (IOException e) {
                LOG.log(Level.WARNING, "cannot write to the data folder: " + e);
            }
            latest = fields;
        }
    }

    /** The deletions of those of the entries that Readshape wrote. */
    List<Sink.Entry<I>> deletions(Sink.Reader<I> reader, List<I> ids) {
        List<Sink.Entry<I>> deletions = new ArrayList<>();
        if (ids.isEmpty()) {
            return deletions;
        }
        reader.ownership(ids, fields -> fields.equals(latest) || Files.exists(marker(fields)))
                .forEach((id, own) -> {
                    if (own) {
                        deletions.add(new Sink.Entry<>(id, Optional.empty()));
                    } else if (foreign.getAndIncrement() == 0) {
                        problem = "it holds data that Readshape did not write and will not delete, such as " + id;
                        LOG.log(Level.WARNING, "sink %s: %s".formatted(target.name(), problem));
                    }
                });
        return deletions;
    }

    /** Empty unless other people's data has been met since the last {@link #clear}. */
    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    long foreign() {
        return foreign.get();
    }

    void clear() {
        foreign.set(0);
        problem = null;
    }

    private Path marker(FieldNames fields) {
        return folder.resolve("fields-"
                + Digest.of(List.of(target.shape(), target.sink().description(), fields.sorted())
                        .toString()));
    }
}
