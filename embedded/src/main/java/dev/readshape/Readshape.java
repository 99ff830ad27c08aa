package dev.readshape;

import dev.readshape.engine.Engine;
import dev.readshape.engine.ModelChanges;
import dev.readshape.engine.Status;
import dev.readshape.plan.work.Waits;
import dev.readshape.writes.append.Appends;
import dev.readshape.writes.counter.Counters;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A model's shapes, kept current in this process. Open one for the life of the application, and share it and all that
 * it hands out among threads.
 *
 * <pre>{@code
 * record Tracking(String trackingNo, String state) {}
 *
 * try (Readshape readshape = Readshape.model(Path.of("readshape.yaml")).setup().open()) {
 *     Documents<Tracking> tracking = readshape.documents("tracking", Tracking.class);
 *     tracking.get("TR-1").ifPresent(parcel -> System.out.println(parcel.state()));
 * }
 * }</pre>
 *
 * <p>A call that memory can answer returns at once; any other blocks while the source is asked. Failures are {@link
 * ReadshapeException}s, with a stable code and a hint.
 */
public final class Readshape implements AutoCloseable {
    private static final Duration READY_POLL_PERIOD = Duration.ofMillis(10);

    private final Engine engine;
    private final Json json;
    private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();

    Readshape(Engine engine, Json json) {
        this.engine = engine;
        this.json = json;
    }

    /** Starts from a model file. Nothing is read until {@link Builder#setup} or {@link Builder#open}. */
    public static Builder model(Path file) {
        return new Builder(file);
    }

    /**
     * The documents of a shape, as records or other classes that Jackson can bind. With {@code byte[].class} or {@code
     * String.class} they come as their JSON.
     */
    public <T> Documents<T> documents(String name, Class<T> type) {
        return new Documents<>(this, engine().documents(name), json, type);
    }

    /** The rows of a list, bound as for {@link #documents}. */
    public <T> Rows<T> list(String name, Class<T> type) {
        return new Rows<>(this, engine().list(name), json, json.reader(type), List.of());
    }

    /** A query in SQL, whose rows are bound as for {@link #documents}. */
    public <T> SqlQuery<T> query(String name, Class<T> type) {
        return new SqlQuery<>(this, engine().query(name), json, json.reader(type), Map.of());
    }

    public Counter counter(String name) {
        Counters counters = engine().feature(Counters.class);
        return new Counter(this, counters, counters.get(name).name());
    }

    /**
     * Inserts into the source, all or none, and returns once the rows are committed and being served.
     *
     * @param rows a record or a map, a collection of them, or their JSON as a {@code String} or {@code byte[]}
     * @return how many rows were new; an identical repeat of a row is not, and is no failure
     */
    public int append(String name, Object rows) {
        return Waits.result(engine().feature(Appends.class).get(name).insert(json.write(rows)))
                .inserted();
    }

    /**
     * Reads the model's file again, and returns once that is being served. What this has handed out follows the new model, and
     * fails with {@code NOT_FOUND} while that lacks its shape. After a failure the old model carries on.
     */
    public ModelChanges reload() {
        return Waits.result(engine().reload((model, problems) -> {}));
    }

    /** Returns once every commit that finished before this call shows in every read. */
    public void sync() {
        Waits.result(engine().sync());
    }

    /** The same for one transaction, by the id that {@code pg_current_xact_id()} gave it. Once that has been seen, it costs nothing. */
    public void sync(long transactionId) {
        Waits.result(engine().sync(transactionId));
    }

    /** What {@code /ready} says of a server. Reads are right before the first load is done, but slower. */
    public boolean isReady() {
        return engine().isReady();
    }

    /** False once one of its threads has died. It must then be closed, and opened again. */
    public boolean isLive() {
        return engine().death().isEmpty();
    }

    /** Waits until {@link #isReady}, and returns false if that takes too long. */
    public boolean awaitReady(Duration timeout) {
        long deadline = Waits.deadline(timeout);
        while (!isReady()) {
            if (Waits.hasPassed(deadline)) {
                return false;
            }
            Waits.sleep(READY_POLL_PERIOD);
        }
        return true;
    }

    /** How old answers from memory may be while the source is out of reach; empty while it is being followed. */
    public Optional<Duration> age() {
        OptionalLong millis = engine().ageMillis();
        return millis.isPresent() ? Optional.of(Duration.ofMillis(millis.getAsLong())) : Optional.empty();
    }

    /** Its problems, and lag, memory and counts for each shape, as {@code readshape status} shows them. */
    public Status status() {
        return engine().status();
    }

    /** Ends the subscriptions, flushes the counters and saves the shapes. Any later call is an error. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            subscriptions.forEach(Subscription::close);
            try {
                engine.close();
            } finally {
                engine.source().close();
            }
        }
    }

    /** A closed engine would go on answering from memory, ever more stale. */
    void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException("this Readshape has been closed");
        }
    }

    Engine engine() {
        requireOpen();
        return engine;
    }

    /** Has a subscription end with this Readshape, if not before. */
    Subscription own(Runnable end) {
        Subscription subscription = new Subscription(ended -> {
            if (subscriptions.remove(ended)) {
                end.run();
            }
        });
        subscriptions.add(subscription);
        if (closed.get()) {
            subscription.close();
        }
        return subscription;
    }
}
