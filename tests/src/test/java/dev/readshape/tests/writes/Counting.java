package dev.readshape.tests.writes;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.readshape.engine.Installation;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.writes.counter.Counters;
import dev.readshape.writes.counter.DurableCounter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** An engine with the counter {@code views} over the table {@code page}, whose rows 1 to 3 start at 0. */
final class Counting implements AutoCloseable {
    static final String TABLE = """
            CREATE TABLE page(id int PRIMARY KEY, views int);
            INSERT INTO page VALUES (1, 0), (2, 0), (3, 0)""";

    final EngineFixture fixture;
    private final Database database;
    private final String instance;

    /** Unless the options say otherwise, only the test flushes. */
    Counting(Database database, String instance, String options) {
        this.database = database;
        this.instance = instance;
        fixture = new EngineFixture(database, "counters: {views: {table: page, column: views, %s}}".formatted(options))
                .instance(instance);
    }

    static Counting serve(Database database) {
        return serve(database, "flush: 1d");
    }

    static Counting serve(Database database, String options) {
        database.execute(TABLE);
        return new Counting(database, Capture.DEFAULT_INSTANCE, options).serve();
    }

    static ReadshapeException failureOf(CompletableFuture<?> future) {
        return failureOf(() -> Waits.result(future));
    }

    static ReadshapeException failureOf(Runnable action) {
        ReadshapeException failure = catchThrowableOfType(ReadshapeException.class, action::run);
        assertThat(failure).as("a failure").isNotNull();
        return failure;
    }

    Counting serve() {
        setup(false);
        fixture.start().awaitReady();
        return this;
    }

    Capture.Report setup(boolean dryRun) {
        return Installation.setup(fixture.model(), fixture.source(), instance, new Capture.SetupOptions(dryRun, false));
    }

    Capture.Report teardown(Path dataFolder, boolean discard) {
        return Installation.teardown(
                fixture.model(),
                fixture.source(),
                instance,
                dataFolder,
                new Installation.TeardownOptions(false, discard));
    }

    DurableCounter counter() {
        return fixture.engine().feature(Counters.class).get("views");
    }

    Key key(int id) {
        return counter().requireKey(List.of(Integer.toString(id)));
    }

    long add(int id, long by) {
        return Waits.result(counter().increment(key(id), by));
    }

    long read(int id) {
        return Waits.result(counter().read(key(id))).orElseThrow().value();
    }

    long stored(int id) {
        return database.number("SELECT views FROM page WHERE id = " + id);
    }

    long figure(String name) {
        return requireNonNull(fixture.status("views").figures().get(name));
    }

    /** Has the database refuse every change to a row, until {@link #allow}. */
    void forbid(int id) {
        database.execute(
                database.kind() == Database.Kind.SQLITE
                        ? "CREATE TRIGGER frozen BEFORE UPDATE ON page WHEN NEW.id = %d BEGIN SELECT RAISE(ABORT, 'frozen'); END"
                                .formatted(id)
                        : "ALTER TABLE page ADD CONSTRAINT frozen CHECK (id <> %d) NOT VALID".formatted(id));
    }

    void allow() {
        database.execute(
                database.kind() == Database.Kind.SQLITE
                        ? "DROP TRIGGER frozen"
                        : "ALTER TABLE page DROP CONSTRAINT frozen");
    }

    @Override
    public void close() {
        fixture.close();
    }
}
