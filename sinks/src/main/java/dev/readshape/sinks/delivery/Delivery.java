package dev.readshape.sinks.delivery;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Status;
import dev.readshape.engine.feed.Mirror;
import dev.readshape.engine.feed.Mirroring;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Waits;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps one {@link Target} equal to its shape. */
final class Delivery<I> implements Mirror, SinkWriter.Feed, AutoCloseable {
    private final Engine engine;
    private final Target<I> target;
    private final SendQueue<I> outgoing = new SendQueue<>();
    private final SinkWriter<I> writer;
    private final Leftovers<I> leftovers;
    private final Mirroring mirroring;
    /** Set while the store's keys are listed, when all that is written is the deletion of leftovers. */
    private Sink.@Nullable Reader<I> listing;

    Delivery(Engine engine, Target<I> target) {
        this.engine = engine;
        this.target = target;
        Path folder = engine.options().dataFolder().resolve("sinks");
        writer = new SinkWriter<>(target, outgoing, new DataLossCheck(folder.resolve(target.storedName())), this);
        leftovers = new Leftovers<>(target, folder);
        try {
            rememberFields();
        } catch (ReadshapeException e) {
            // A shape that does not fit the source has no fields yet.
        }
        mirroring = engine.mirror(target.storedName(), target.shape(), this);
        writer.start();
    }

    @Override
    public void write(List<Update> updates) {
        rememberFields();
        List<Sink.Entry<I>> entries = updates.stream().map(target::entry).toList();
        enqueue(
                listing == null
                        ? entries
                        : leftovers.deletions(
                                listing, entries.stream().map(Sink.Entry::id).toList()));
    }

    @Override
    public void flush() {
        outgoing.drain();
    }

    @Override
    public void listKeys(Consumer<List<Key>> batches) {
        outgoing.drain();
        rememberFields();
        leftovers.clear();
        try (Sink.Reader<I> reader = target.sink().read()) {
            listing = reader;
            target.list(reader, batches, strays -> enqueue(leftovers.deletions(reader, strays)));
        } catch (ReadshapeException e) {
            throw e;
        } catch (RuntimeException e) {
            throw target.hide(e);
        } finally {
            listing = null;
        }
    }

    @Override
    public CompletableFuture<Boolean> awaitSource() {
        return engine.awaitStream();
    }

    @Override
    public void copyEverything() {
        mirroring.resync();
    }

    @Override
    public CompletableFuture<Boolean> caughtUp() {
        return mirroring.caughtUp();
    }

    /** Returns once the store has every change applied before this call. It throws if the store fails meanwhile. */
    void awaitDelivered() {
        outgoing.awaitSent();
        Waits.result(caughtUp());
        outgoing.awaitSent();
    }

    Status.ShapeStatus status() {
        Optional<ReadshapeException> failure = outgoing.failure();
        Optional<String> fault = failure.map(ReadshapeException::getMessage).or(mirroring::problem);
        Optional<String> rejected = writer.rejections().summary();
        boolean inStep = mirroring.isInStep();
        Map<String, Long> figures = new TreeMap<>(writer.figures());
        figures.put("backlog", mirroring.backlog() + outgoing.size());
        return new Status.ShapeStatus(
                target.name(),
                "sink",
                fault.isPresent() ? "broken" : inStep ? "serving" : "loading",
                fault.or(() -> rejected).or(leftovers::problem).orElse(null),
                failure.map(ReadshapeException::hint)
                        .or(() -> rejected.map(
                                any -> "correct the rows, or the store's rules and then run readshape verify --repair"))
                        .or(() -> leftovers.problem().map(any -> Leftovers.HINT))
                        .orElse(null),
                failure.filter(cause -> cause.code() == ErrorCode.SOURCE_NOT_READY)
                        .isPresent(),
                inStep
                        && fault.isEmpty()
                        && rejected.isEmpty()
                        && leftovers.problem().isEmpty(),
                0,
                0,
                0,
                0,
                0,
                figures,
                null,
                null);
    }

    /** A store that cannot be read counts as one difference, so that it neither passes nor hides the other results. */
    synchronized Verification verify(boolean repair, VerifyProgress progress) {
        progress.begin(target.name());
        try {
            Verification found = SinkVerifier.run(engine, target, this::awaitDelivered, progress);
            if (found.different() == 0) {
                leftovers.clear();
            }
            if (!repair || found.different() == 0) {
                return found;
            }
            writer.rejections().clear();
            copyEverything();
            awaitDelivered();
            long repaired = Math.max(0, found.different() - writer.rejections().count() - leftovers.foreign());
            return new Verification(
                    found.shape(),
                    found.compared(),
                    found.skipped(),
                    found.different(),
                    repaired,
                    found.examples(),
                    null);
        } catch (RuntimeException e) {
            String reason = Value.of(target.secrets().describe(e)).json();
            return new Verification(
                    target.name(), 0, 0, 1, 0, List.of(new Verification.Difference("null", reason, "null")), null);
        }
    }

    @Override
    public void close() {
        mirroring.close();
        writer.close();
    }

    private void rememberFields() {
        leftovers.remember(FieldNames.of(engine.documents(target.shape()).shape()));
    }

    private void enqueue(List<Sink.Entry<I>> entries) {
        outgoing.add(entries);
        writer.wake();
    }
}
