package dev.readshape.engine.archive;

import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.Outboxes;
import dev.readshape.engine.memory.Residency;
import dev.readshape.engine.memory.SignedLayout;
import dev.readshape.engine.memory.ViewChanges;
import dev.readshape.plan.source.Position;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Ledger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the views and the shapes into memory from a checkpoint and the journal, which are in the {@link ArchiveFormat}. */
final class ArchiveReader implements Ledger.Recovery {

    /** The files are intact, but are no basis to resume from. */
    static final class UnusableException extends IOException {
        UnusableException(String reason) {
            super(reason);
        }
    }

    private record Heading(List<Long> views, List<Long> shapes) {}

    private final Memory memory;
    private final List<SignedLayout> wanted;
    private final Map<Long, HeldView> views = new LinkedHashMap<>();
    private final Map<Long, HeldShape> shapes = new LinkedHashMap<>();
    private long serial;
    private @Nullable Position position;

    ArchiveReader(Memory memory, List<SignedLayout> wanted) {
        this.memory = memory;
        this.wanted = wanted;
    }

    long serial() {
        return serial;
    }

    @Nullable
    Position position() {
        return position;
    }

    void discard() {
        memory.hold(List.of(), List.copyOf(views.values()));
        memory.hold(List.of());
    }

    @Override
    public void restore(Input in) throws UnusableException {
        try {
            readCheckpoint(in);
        } catch (IOException | RuntimeException e) {
            throw unusable(e);
        }
    }

    @Override
    public void replay(long sequence, Input record) throws UnusableException {
        try {
            readRecord(record);
        } catch (IOException | RuntimeException e) {
            throw unusable(e);
        }
    }

    /** All of it can be loaded again, so nothing in the files may keep the server from starting. */
    private static UnusableException unusable(Exception cause) {
        return cause instanceof UnusableException known
                ? known
                : new UnusableException("the data folder holds something that cannot be read (" + cause + ")");
    }

    private void readCheckpoint(Input in) throws IOException {
        Heading heading = readHeading(in);
        boolean budgetGrew = in.readLong() < memory.budgetBytes();
        Map<String, HeldView> restored = new HashMap<>();
        for (long id : heading.views()) {
            readView(id, in, restored);
        }
        for (long id : heading.shapes()) {
            String signature = in.readString();
            boolean warm = in.readBoolean();
            Outboxes outboxes = new Outboxes();
            outboxes.restore(in.readBytes());
            for (SignedLayout layout : wanted) {
                if (ArchiveFormat.signature(layout.signature(), layout.viewSignatures())
                                .equals(signature)
                        && restored.keySet().containsAll(layout.viewSignatures())) {
                    HeldShape shape = new HeldShape(id, layout, restored, outboxes, memory);
                    shapes.put(id, shape);
                    if (warm) {
                        shape.residency().ifPresent(Residency::stopWarming);
                    }
                }
            }
        }
        // What was evicted may fit whole now.
        keepOnly(view -> !(budgetGrew && view.wasEvicted() && view.view().isLoadedWhole()), shape -> true);
    }

    private void readView(long id, Input in, Map<String, HeldView> restored) throws IOException {
        String signature = in.readString();
        SignedLayout user = wanted.stream()
                .filter(layout -> layout.viewSignatures().contains(signature))
                .findFirst()
                .orElse(null);
        if (user == null) {
            HeldView.skip(in);
            return;
        }
        // A view of links is added with its owner, which comes just before it.
        HeldView view =
                user.find(user.layout().views().get(user.viewSignatures().indexOf(signature)), restored, id, memory);
        if (view.id() != id || views.putIfAbsent(id, view) != null) {
            throw new UnusableException("the checkpoint holds a view twice");
        }
        view.readFrom(in);
    }

    private void readRecord(Input record) throws IOException {
        long expected = serial + 1;
        Heading live = readHeading(record);
        if (serial != expected) {
            throw new UnusableException("the journal lacks changes from a time when the disk was failing");
        }
        if (!live.views().containsAll(views.keySet()) || !live.shapes().containsAll(shapes.keySet())) {
            keepOnly(
                    view -> live.views().contains(view.id()),
                    shape -> live.shapes().contains(shape.id()));
        }
        for (int count = record.readInt(); count > 0; count--) {
            HeldView view = views.get(record.readLong());
            Input content = new Input(record.readBytes());
            if (view != null) {
                ViewChanges changes = new ViewChanges(view);
                changes.readFrom(content);
                memory.write(() -> view.apply(changes));
            }
        }
    }

    /** A view and its links go together, and take their users with them. */
    private void keepOnly(Predicate<HeldView> keptView, Predicate<HeldShape> keptShape) {
        memory.hold(List.copyOf(shapes.values()), List.copyOf(views.values()));
        views.values().stream()
                .filter(keptView.negate())
                .toList()
                .forEach(view -> views.values().removeIf(other -> other.goesWith(view)));
        shapes.values()
                .removeIf(shape -> !keptShape.test(shape) || !views.values().containsAll(shape.views()));
        memory.hold(List.copyOf(shapes.values()), List.copyOf(views.values()));
    }

    private Heading readHeading(Input in) throws IOException {
        if (in.readUnsignedByte() != ArchiveFormat.VERSION) {
            throw new UnusableException("another release wrote the data folder");
        }
        serial = in.readLong();
        position = in.readBoolean() ? new Position(in.readLong(), in.readLong()) : null;
        return new Heading(readIds(in), in.readBoolean() ? readIds(in) : List.copyOf(shapes.keySet()));
    }

    private static List<Long> readIds(Input in) throws IOException {
        List<Long> ids = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            ids.add(in.readLong());
        }
        return ids;
    }
}
