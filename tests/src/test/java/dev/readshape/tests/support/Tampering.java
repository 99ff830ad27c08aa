package dev.readshape.tests.support;

import dev.readshape.testkit.Database;

/** A change to {@link Parcels} that capture cannot see, so that there is something for {@code verify} to find. */
public final class Tampering {
    private static final String FUNCTION =
            "CREATE OR REPLACE FUNCTION shown(integer) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT $1 <> %d'";

    private Tampering() {}

    /** Prepares the database, and returns a model whose shape {@code notes} has the parcels 1 and 3. */
    public static String model(Database database) {
        boolean postgres = database.kind() == Database.Kind.POSTGRES;
        if (postgres) {
            database.execute(FUNCTION.formatted(2));
        }
        return "source: ${DATABASE_URL}\ndocuments: {notes: {from: parcel, where: \"%s\", fields: [note]}}"
                .formatted(postgres ? "shown(id)" : "secret <> 'y'");
    }

    /** Makes them the parcels 2 and 3. */
    public static void changeUnseen(Database database) {
        database.execute(database.kind() == Database.Kind.POSTGRES ? FUNCTION.formatted(1) : """
                BEGIN;
                UPDATE parcel SET secret = CASE id WHEN 1 THEN 'y' ELSE 'x' END;
                DELETE FROM readshape_default_changes WHERE source IS NOT NULL;
                COMMIT""");
    }
}
