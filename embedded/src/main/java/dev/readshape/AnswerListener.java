package dev.readshape;

import dev.readshape.engine.feed.ChangeSubscription;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a query's answer whenever it may have changed, and passes on those that have. */
final class AnswerListener implements ChangeSubscription.Listener {
    /** The least time between two reads of the source, however often the tables change. */
    private static final Duration FETCH_PERIOD = Duration.ofMillis(500);

    private final String query;
    private final Function<Runnable, byte[]> reader;
    private final Consumer<byte[]> listener;
    private byte @Nullable [] told;
    private long nextFetchNanos = System.nanoTime();

    /** The reader runs its argument before it turns to the source. */
    AnswerListener(String query, Function<Runnable, byte[]> reader, Consumer<byte[]> listener) {
        this.query = query;
        this.reader = reader;
        this.listener = listener;
    }

    /** Passes on the first answer. Until then, changes are ignored, since that answer has them. */
    synchronized void start() {
        tell(reader.apply(this::awaitTurn));
    }

    @Override
    public void changed(Set<Key> keys) {
        changedAll();
    }

    @Override
    public synchronized void changedAll() {
        if (told != null) {
            byte[] answer = readAgain();
            Subscription.shield(() -> tell(answer));
        }
    }

    private byte[] readAgain() {
        try {
            return reader.apply(this::awaitTurn);
        } catch (ReadshapeException e) {
            // This is logged, and the source's own message may quote a parameter.
            throw new ReadshapeException(
                    e.code(),
                    "a subscription cannot read %s: %s"
                            .formatted(query, e.code().id()),
                    "call the query to see why");
        }
    }

    private void tell(byte[] answer) {
        if (!Arrays.equals(answer, told)) {
            listener.accept(answer);
            told = answer;
        }
    }

    private void awaitTurn() {
        Waits.sleep(Duration.ofNanos(Math.max(0, nextFetchNanos - System.nanoTime())));
        nextFetchNanos = Waits.deadline(FETCH_PERIOD);
    }
}
