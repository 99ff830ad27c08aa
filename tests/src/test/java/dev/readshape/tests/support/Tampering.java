package dev.readshape.tests.support;

import dev.readshape.testkit.Database;

/** A change to {@link Parcels} that capture cannot see, so that there is something for {@code verify} to find. */
public final class Tampering {
    /** They claim to be immutable, but read a sequence. */
    private static final String FUNCTION = """
            CREATE SEQUENCE hidden; SELECT setval('hidden', 2);
            CREATE FUNCTION shown(integer) RETURNS boolean IMMUTABLE LANGUAGE sql AS $$SELECT $1 <> pg_sequence_last_value('hidden')$$;
            CREATE FUNCTION mark(text) RETURNS text IMMUTABLE LANGUAGE sql
              AS $$SELECT CASE pg_sequence_last_value('hidden') WHEN 2 THEN $1 ELSE 'x' END$$""";

    private Tampering() {}

    /** Prepares the database, and returns a model whose shape {@code notes} has the parcels 1 and 3. */
    public static String model(Database database) {
        return "source: ${DATABASE_URL}\ndocuments: {notes: {from: parcel, where: \"%s\", fields: [note]}}"
                .formatted(condition(database));
    }

    /** Prepares the database, and returns a condition that the parcels 1 and 3 meet. */
    public static String condition(Database database) {
        if (database.kind() != Database.Kind.POSTGRES) {
            return "secret <> 'y'";
        }
        database.execute(FUNCTION);
        return "shown(id)";
    }

    /** A text that is {@code z} for the parcel 3. */
    public static String value(Database database) {
        return database.kind() == Database.Kind.POSTGRES ? "mark(secret)" : "lower(secret)";
    }

    /** Makes them the parcels 2 and 3, whose text is then {@code x}. */
    public static void changeUnseen(Database database) {
        database.execute(database.kind() == Database.Kind.POSTGRES ? "SELECT setval('hidden', 1)" : """
                BEGIN;
                UPDATE parcel SET secret = CASE id WHEN 1 THEN 'y' ELSE 'x' END;
                DELETE FROM readshape_default_changes WHERE source IS NOT NULL;
                COMMIT""");
    }
}
