package dev.readshape.sinks.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.source.Jdbc;
import java.util.ArrayList;
import java.util.List;

/** The sinks' own schema: a table for each shape, and one that says who writes to them. */
record SinkTables(SinkConnection session) {
    static final String SCHEMA = "readshape_sink";
    /** No shape's name holds a dot. */
    static final String WRITERS = name("readshape.writers");

    private static final int LONGEST_NAME_BYTES = 63;

    private static final String HAS_OWN_COLUMNS = """
            SELECT 1 FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
            WHERE c.oid = to_regclass(?) AND c.relkind IN ('r', 'p')
              AND (a.attname::text, a.atttypid::regtype) IN (('key', 'text'::regtype), ('document', 'jsonb'::regtype))
            HAVING count(*) = 2""";

    private static final String COUNT_OBJECTS = """
            SELECT count(*) FROM pg_depend
            WHERE refclassid = 'pg_namespace'::regclass AND refobjid = ?::regnamespace AND deptype = 'n'""";

    /** PostgreSQL cuts a longer name short, which could give two shapes one table. */
    static String name(String shape) {
        if (shape.getBytes(UTF_8).length > LONGEST_NAME_BYTES) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_MODEL,
                    "%s is too long for the name of a PostgreSQL table".formatted(shape),
                    "rename it, with at most %d bytes".formatted(LONGEST_NAME_BYTES));
        }
        return SCHEMA + "." + Names.quote(shape);
    }

    /** The statements that add what is missing. It throws if somebody else's table is in the way. */
    List<String> toCreate(List<String> shapes, String instance) {
        List<String> statements = new ArrayList<>();
        if (session.strings("SELECT nspname FROM pg_namespace WHERE nspname = ?", SCHEMA)
                .isEmpty()) {
            statements.add("CREATE SCHEMA " + SCHEMA);
        }
        if (!exists(WRITERS)) {
            statements.add("CREATE TABLE " + WRITERS + " (shape text PRIMARY KEY, set_up_by text, claim text)");
        }
        for (String shape : shapes) {
            if (!exists(name(shape))) {
                statements.add("CREATE TABLE %s (key text COLLATE \"C\" PRIMARY KEY, document jsonb NOT NULL)"
                        .formatted(name(shape)));
                statements.add("INSERT INTO %s VALUES (%s, %s) ON CONFLICT DO NOTHING"
                        .formatted(WRITERS, Names.literal(shape), Names.literal(instance)));
            } else if (!hasOwnColumns(shape) || (!isRegistered(shape) && hasRows(shape))) {
                throw new ReadshapeException(
                        ErrorCode.CONFLICT,
                        "%s is already there, and Readshape did not write it".formatted(name(shape)),
                        "rename or drop it, rename the shape, or name another database");
            }
        }
        return statements;
    }

    /** The statements that remove the tables which this instance set up, and the schema if that empties it. */
    List<String> toDrop(String instance) {
        if (!exists(WRITERS)) {
            return List.of();
        }
        List<String> statements = new ArrayList<>();
        long objects = Long.parseLong(session.strings(COUNT_OBJECTS, SCHEMA).get(0));
        for (String shape : session.strings("SELECT shape FROM " + WRITERS + " WHERE set_up_by = ?", instance)) {
            if (hasOwnColumns(shape)) {
                statements.add("DROP TABLE " + name(shape));
                objects--;
            }
            statements.add("DELETE FROM %s WHERE shape = %s".formatted(WRITERS, Names.literal(shape)));
        }
        if (session.strings("SELECT shape FROM " + WRITERS + " WHERE set_up_by <> ?", instance)
                .isEmpty()) {
            statements.add("DROP TABLE " + WRITERS);
            if (objects == 1) {
                statements.add("DROP SCHEMA " + SCHEMA);
            }
        }
        return statements;
    }

    /** Runs statements in one transaction. */
    void run(List<String> statements) {
        session.run(connection -> {
            connection.setAutoCommit(false);
            Jdbc.execute(connection, statements);
            connection.setAutoCommit(true);
            return true;
        });
    }

    private boolean hasOwnColumns(String shape) {
        return !session.strings(HAS_OWN_COLUMNS, name(shape)).isEmpty();
    }

    private boolean isRegistered(String shape) {
        return exists(WRITERS)
                && !session.strings("SELECT 1 FROM " + WRITERS + " WHERE shape = ?", shape)
                        .isEmpty();
    }

    private boolean hasRows(String shape) {
        return !session.strings("SELECT 1 FROM " + name(shape) + " LIMIT 1").isEmpty();
    }

    private boolean exists(String table) {
        return !session.strings("SELECT 1 WHERE to_regclass(?) IS NOT NULL", table)
                .isEmpty();
    }
}
