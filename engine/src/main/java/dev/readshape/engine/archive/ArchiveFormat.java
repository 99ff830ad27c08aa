package dev.readshape.engine.archive;

import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.ViewChanges;
import dev.readshape.plan.source.Position;
import dev.readshape.prevalence.Checkpoint;
import dev.readshape.prevalence.Output;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes the journal's records and the checkpoints, which an {@link ArchiveReader} reads back.
 *
 * <pre>
 * heading     | version: byte | serial: long | has position: bool, offset: long, check: long | count, view ids | has shapes: bool, count, shape ids |
 * record      | heading | count | view id: long, {@link ViewChanges} as bytes | ...
 * checkpoint  | heading | budget: long | for each view id: signature, {@link HeldView} | for each shape id: signature, warm: bool, outboxes |
 * </pre>
 *
 * A view or a shape that a heading leaves out has missed changes, and is dropped.
 */
final class ArchiveFormat {
    /** Covers these formats, the cells, and the way in which a layout arranges them. */
    static final int VERSION = 3;

    private ArchiveFormat() {}

    static byte[] record(long serial, @Nullable Position position, Memory memory, List<ViewChanges> batch) {
        // Shapes come and go only in a record of their own, or with their views.
        Output out = heading(serial, position, memory, batch.isEmpty());
        out.writeInt(batch.size());
        for (ViewChanges changes : batch) {
            Output content = new Output();
            changes.writeTo(content);
            out.writeLong(changes.held().id());
            out.writeBytes(content.toByteArray());
        }
        return out.toByteArray();
    }

    /** A checkpoint's content, in parts. It needs the writers' lock, and the caller releases the images it adds. */
    static List<Checkpoint.Content> checkpoint(
            long serial, @Nullable Position position, Memory memory, List<HeldView.Image> images) {
        Output start = heading(serial, position, memory, true);
        start.writeLong(memory.budgetBytes());
        List<Checkpoint.Content> parts = new ArrayList<>(List.of(out -> out.write(start.toByteArray())));
        for (HeldView view : liveViews(memory)) {
            HeldView.Image image = view.image();
            images.add(image);
            parts.add(out -> {
                out.writeString(view.signature());
                image.writeTo(out);
            });
        }
        for (HeldShape shape : liveShapes(memory)) {
            boolean warm = !shape.isLoading();
            byte[] outboxes = shape.outboxes().toBytes();
            parts.add(out -> {
                out.writeString(signature(
                        shape.signature(),
                        shape.views().stream().map(HeldView::signature).toList()));
                out.writeBoolean(warm);
                out.writeBytes(outboxes);
            });
        }
        return parts;
    }

    /** Over other views, a shape would not hear of the changes that the journal has for these. */
    static String signature(String shape, List<String> views) {
        return shape + views;
    }

    private static Output heading(long serial, @Nullable Position position, Memory memory, boolean withShapes) {
        Output out = new Output();
        out.write(VERSION);
        out.writeLong(serial);
        out.writeBoolean(position != null);
        if (position != null) {
            out.writeLong(position.offset());
            out.writeLong(position.check());
        }
        List<HeldView> views = liveViews(memory);
        out.writeInt(views.size());
        views.forEach(view -> out.writeLong(view.id()));
        out.writeBoolean(withShapes);
        if (withShapes) {
            List<HeldShape> shapes = liveShapes(memory);
            out.writeInt(shapes.size());
            shapes.forEach(shape -> out.writeLong(shape.id()));
        }
        return out;
    }

    private static List<HeldView> liveViews(Memory memory) {
        return memory.views().stream()
                .filter(view -> !view.isFreed() && !view.isAdopted())
                .toList();
    }

    private static List<HeldShape> liveShapes(Memory memory) {
        return memory.shapes().stream()
                .filter(shape -> !shape.isRetired() && !shape.isAdopted())
                .toList();
    }
}
