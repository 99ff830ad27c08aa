package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.engine.feed.ChangeSubscription;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The source hangs or fails while the supervisor is halfway through a check. */
class InterruptedInspectionTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Database database = Parcels.fill(Database.Kind.POSTGRES.create());
    private final EngineFixture fixture = new EngineFixture(database, Parcels.MODEL);
    private final FaultySource faults = new FaultySource(fixture.source());

    @BeforeEach
    void setUp() {
        fixture.setup();
    }

    @AfterEach
    void close() {
        fixture.close();
        database.close();
    }

    @Test
    void aCheckThatOutlastsCloseOpensNoStream() {
        CompletableFuture<Thread> stuck = new CompletableFuture<>();
        CompletableFuture<Boolean> answered = new CompletableFuture<>();
        ThreadGroup threads;
        try (Engine engine = start()) {
            faults.after("inspect", () -> {
                stuck.complete(Thread.currentThread());
                answered.join();
            });
            threads = stuck.join().getThreadGroup();
            assertThat(engine.isReady()).isTrue();
        } finally {
            answered.complete(true);
        }
        Waits.join(stuck.join(), PATIENCE);

        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> threads.equals(thread.getThreadGroup()))
                .extracting(Thread::getName)
                .doesNotContain("readshape-stream", "readshape-apply");
        fixture.start().awaitReady().assertEqualsSql();
    }

    @Test
    void aViewThatOutlastsAnUnplacedBindingStillTellsItsListeners() {
        try (Engine engine = start()) {
            CompletableFuture<Boolean> undone = new CompletableFuture<>();
            faults.after(
                    "catalog",
                    () -> faults.after("inspect", () -> {
                        faults.mend();
                        // The shape comes back with another view of sellers, and with the same one of parcels.
                        database.execute(
                                "ALTER TABLE parcel RENAME remark TO note; ALTER TABLE seller ALTER name TYPE varchar(99)");
                        undone.complete(true);
                        throw new ReadshapeException(ErrorCode.SOURCE_UNAVAILABLE, "cut off", "try again");
                    }));
            database.execute("ALTER TABLE parcel RENAME note TO remark");
            undone.join();
            Await.until(
                    "the migrations are served",
                    PATIENCE,
                    () -> !engine.sync()
                            .handle((synced, failure) -> failure != null)
                            .join());

            AtomicBoolean heard = new AtomicBoolean();
            ChangeSubscription subscription = engine.documents("tracking").subscribe(new ChangeSubscription.Listener() {
                @Override
                public void changed(Set<Key> keys) {
                    heard.set(true);
                }

                @Override
                public void changedAll() {}
            });
            try (subscription) {
                database.execute("UPDATE parcel SET note = 'changed'");
                Await.until("the listener hears of the change", PATIENCE, heard::get);
            }
        }
    }

    @Test
    void answersCarryTheirAgeWhileChecksRunOutOfHeap() {
        try (Engine engine = start()) {
            faults.after("inspect", () -> {
                throw new OutOfMemoryError("Java heap space");
            });
            Await.until(
                    "answers carry an age", PATIENCE, () -> engine.ageMillis().isPresent());
            assertThat(engine.status().problems())
                    .anyMatch(problem -> problem.message().contains("Java heap space"));

            faults.mend();
            Await.until("the engine is ready again", PATIENCE, engine::isReady);
        }
    }

    private Engine start() {
        Engine engine = Engine.start(
                fixture.model(),
                faults.source,
                new EngineOptions(Capture.DEFAULT_INSTANCE, fixture.dataFolder(), 64 << 20, Clock.systemUTC()));
        Await.until("the engine is ready", PATIENCE, engine::isReady);
        Waits.result(engine.sync());
        return engine;
    }
}
