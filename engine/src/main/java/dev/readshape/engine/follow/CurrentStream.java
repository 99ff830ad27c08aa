package dev.readshape.engine.follow;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.memory.ChangeRouter;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Watch;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The stream that the held views follow, while there is one, and the position that the next would continue from. The
 * supervisor's thread, unless a method says otherwise.
 */
final class CurrentStream {
    private final Supervisor.Parts parts;
    private final Memory memory;
    private final Archive archive;
    private final LongFunction<CompletableFuture<Boolean>> inspection;
    private final Runnable onFailure;
    private volatile @Nullable StreamFollower follower;
    private volatile boolean closed;

    /** Null where the next starts at the present. While one is open, the archive has it. */
    private @Nullable Position position;

    /** The last two are for each {@link StreamFollower}. */
    CurrentStream(Supervisor.Parts parts, LongFunction<CompletableFuture<Boolean>> inspection, Runnable onFailure) {
        this.parts = parts;
        this.inspection = inspection;
        this.onFailure = onFailure;
        memory = parts.memory();
        archive = parts.archive();
        position = archive.position();
    }

    boolean isOpen() {
        return follower != null;
    }

    /** What has ended the open stream, if anything has. */
    @Nullable
    Throwable failure() {
        StreamFollower current = follower;
        return current == null ? null : current.failure();
    }

    /** What the held views continue from. Needs the writers' lock. */
    @Nullable
    Position position() {
        return isOpen() ? archive.position() : position;
    }

    /** Has the next one start at the present. None may be open. */
    void forgetPosition() {
        position = null;
    }

    /** Opens one for the views that are held. It throws a {@link GapException} where it cannot continue from the position. */
    ChangeStream open() {
        List<HeldView> views = memory.views();
        List<Watch> watches = watchesOf(views);
        ChangeRouter router = new ChangeRouter(views, watches);
        ChangeStream stream = parts.capture().open(watches, position);
        StreamFollower opened = new StreamFollower(stream, router, parts.applier(), inspection, onFailure);
        synchronized (this) {
            if (closed) {
                stream.close();
                throw ReadshapeException.stopping();
            }
            follower = opened;
            opened.start();
        }
        parts.commitFence().follow(opened);
        return stream;
    }

    /** Moves on to the views that are held now. A new stream would have the source decode its log again from an earlier place. */
    void reroute() {
        StreamFollower current = follower;
        List<HeldView> views = memory.views();
        List<Watch> watches = watchesOf(views);
        if (current != null && !current.reroute(new ChangeRouter(views, watches), watches)) {
            stop();
        }
    }

    /** Lets the source discard what is safely on disk here. Any thread. */
    void confirm() {
        StreamFollower current = follower;
        Position synced = current == null ? null : archive.syncPosition();
        // A restart learns which transactions no snapshot sees yet by streaming them again.
        if (current != null
                && synced != null
                && !current.hasEnded()
                && memory.isCaughtUp()
                && parts.snapshotReads().areAllSeen()) {
            current.stream().confirm(synced);
        }
    }

    void stop() {
        StreamFollower current = follower;
        if (current != null) {
            follower = null;
            current.close();
            memory.write(memory::discardHidden);
            memory.runLocked(() -> position = archive.position());
        }
    }

    /** Stops for good, even if the supervisor is still waiting for the source to open one. Any thread. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        stop();
    }

    boolean isClosed() {
        return closed;
    }

    private static List<Watch> watchesOf(List<HeldView> views) {
        return Watch.merge(
                views.stream().flatMap(held -> held.view().watches().stream()).toList());
    }
}
