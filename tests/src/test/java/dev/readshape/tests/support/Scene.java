package dev.readshape.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;

/** A database with {@link Parcels}, and an engine that holds all of their documents. It closes both. */
public record Scene(Database database, EngineFixture fixture) implements AutoCloseable {
    public static Scene serving(Database.Kind kind) {
        return serving(kind.create());
    }

    /** The database must be empty. */
    public static Scene serving(Database database) {
        EngineFixture fixture = new EngineFixture(Parcels.fill(database), Parcels.MODEL).serve();
        assertThat(fixture.assertEqualsSql()).isZero();
        return new Scene(database, fixture);
    }

    /** Commits a change, and requires that memory follows it. */
    public void assertFollows() {
        Parcels.change(database);
        fixture.assertHeldEqualsSql();
    }

    @Override
    public void close() {
        fixture.close();
        database.close();
    }
}
