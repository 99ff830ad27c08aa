package dev.readshape.tests.support;

import dev.readshape.testkit.Database;

/** A small database that reads alike on PostgreSQL and SQLite, with a model of two shapes. */
public final class Parcels {
    public static final String MODEL = """
            source: ${DATABASE_URL}
            documents:
              tracking:
                from: parcel
                fields:
                  - note
                  - seller: {one: seller, value: name}
                  - steps: {many: event, order: seq desc, limit: 2, fields: [seq, state]}
                  - events: {count: event}
              sellers:
                from: seller
                fields: [name]
            """;

    private Parcels() {}

    /** Two sellers, and three parcels of which the first has three events. */
    public static Database fill(Database database) {
        database.execute("""
                CREATE TABLE seller(id integer PRIMARY KEY, name text);
                CREATE TABLE parcel(id integer PRIMARY KEY, seller_id integer REFERENCES seller, note text, secret text);
                CREATE TABLE event(
                  parcel_id integer NOT NULL REFERENCES parcel, seq integer NOT NULL, state text,
                  PRIMARY KEY (parcel_id, seq));
                INSERT INTO seller VALUES (1, 'Acme'), (2, 'Bolt');
                INSERT INTO parcel VALUES (1, 1, 'fragile', 'x'), (2, 1, NULL, 'y'), (3, 2, 'heavy', 'z');
                INSERT INTO event VALUES (1, 1, 'created'), (1, 2, 'collected'), (1, 3, 'sorted'), (2, 1, 'created')""");
        return database;
    }

    /** Commits a change to every table, which is another each time and needs no rebuild on PostgreSQL. */
    public static void change(Database database) {
        database.execute("""
                BEGIN;
                INSERT INTO event SELECT 1, max(seq) + 1, 'moved' FROM event WHERE parcel_id = 1;
                UPDATE parcel SET note = note || '!' WHERE id = 3;
                UPDATE seller SET name = name || '+' WHERE id = 1;
                COMMIT""");
    }
}
