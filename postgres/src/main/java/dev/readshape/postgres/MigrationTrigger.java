package dev.readshape.postgres;

import dev.readshape.plan.source.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * One instance's event trigger. Inside a migration's own transaction, it writes a message to the change stream, publishes new
 * partitions, and sees to it that no published table is left with a replica identity under which PostgreSQL refuses updates.
 *
 * <p>It is two triggers on one function, since only {@code sql_drop} is told what was dropped.
 */
final class MigrationTrigger {
    /** The prefix of its messages. Every instance heeds those of all. */
    static final String MESSAGE_PREFIX = "readshape_migration";

    enum State {
        WORKING,
        /** Some part of it does not exist. */
        MISSING,
        /** It has been disabled or edited, or another release made it. */
        ALTERED
    }

    private static final String INSUFFICIENT_PRIVILEGE = "42501";

    /** Whether a command may matter. A {@code DROP} lists nothing at its end. Nor does a command that was skipped, or one that a concurrent {@code REFRESH} runs on its scratch table. */
    private static final String FILTER = """
            IF tg_event = 'sql_drop' THEN
              PERFORM FROM pg_event_trigger_dropped_objects() WHERE NOT is_temporary AND (original OR schema_name IS NOT NULL);
            ELSE
              PERFORM FROM pg_event_trigger_ddl_commands()
              HAVING coalesce(bool_or(schema_name IS DISTINCT FROM 'pg_temp'), tg_tag !~ '^(CREATE|DROP|ALTER TABLE)' OR tg_tag = 'DROP OWNED');
            END IF;
            IF NOT FOUND THEN RETURN; END IF;""";

    /**
     * The tables to change. A new partition counts only where this transaction has locked it, so that publishing it waits for
     * nobody and misses no open writer, and where the publication's owner could have published it.
     */
    private static final String TABLES =
            """
            WITH RECURSIVE heir(oid, by_key, is_new) AS (
              SELECT m[1]::oid, m[2] = 'KEY', false FROM regexp_matches(noted, '^watched ([0-9]+) (FULL|KEY)$', 'gn') m
              WHERE tg_tag IN ('CREATE TABLE', 'ALTER TABLE', 'CREATE SCHEMA')
              UNION
              SELECT h.inhrelid, by_key, is_new OR age(h.xmin) <= 0 FROM heir JOIN pg_inherits h ON h.inhparent = heir.oid),
            member(oid, published, by_key) AS (
              SELECT prrelid, true, false FROM pg_publication_rel WHERE prpubid = w.oid
              UNION ALL
              SELECT heir.oid, false, bool_and(by_key) FROM heir JOIN pg_class c ON c.oid = heir.oid
              WHERE is_new AND relpersistence = 'p' AND pg_has_role(w.owner, relowner, 'USAGE')
                AND NOT EXISTS (SELECT FROM pg_publication_rel WHERE prrelid = heir.oid AND prpubid = w.oid)
                AND heir.oid IN (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'AccessExclusiveLock')
              GROUP BY heir.oid)
            SELECT * FROM (
              SELECT c.oid, format('%%I.%%I', n.nspname, c.relname) AS name, published, by_key, c.relreplident = 'f' AS is_full,
                %s AS identity, %s AS has_key,
                EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped AND attgenerated = 'v')
                  OR %s IS NOT NULL AS refuses_full
              FROM member JOIN pg_class c ON c.oid = member.oid AND c.relkind = 'r' JOIN pg_namespace n ON n.oid = c.relnamespace) x
            WHERE CASE WHEN NOT published THEN by_key AND has_key OR NOT refuses_full WHEN is_full THEN refuses_full ELSE NOT has_key END""".formatted(CapturedTable.IDENTITY, CapturedTable.HAS_KEY, CapturedTable.CONFLICT);

    /** A comment's text is never run: a former identity is only compared with those that the table could have. */
    private static final String REPAIR = """
            former := (SELECT substring(obj_description(oid, 'pg_publication') FROM '(?n)^' || t.oid || ' (.*)$')
                       FROM pg_publication WHERE starts_with(pubname, '%s') ORDER BY 1 LIMIT 1);
            noted := regexp_replace(noted, chr(10) || t.oid || ' .*', '', 'gn');
            IF t.published AND t.is_full THEN
              IF former IS NOT NULL THEN
                EXECUTE format('ALTER TABLE ONLY %%s REPLICA IDENTITY %%s', t.name, CASE WHEN former = 'NOTHING' OR former IN (
                  SELECT format('USING INDEX %%I', relname) FROM pg_index JOIN pg_class x ON x.oid = indexrelid WHERE indrelid = t.oid)
                  THEN former ELSE 'DEFAULT' END);
              END IF;
              IF NOT (SELECT %s FROM pg_class c WHERE c.oid = t.oid) THEN
                EXECUTE format('ALTER PUBLICATION %%I DROP TABLE ONLY %%s', w.name, t.name);
              END IF;
            ELSIF t.published AND (t.refuses_full OR t.identity = 'NOTHING') THEN
              EXECUTE format('ALTER PUBLICATION %%I DROP TABLE ONLY %%s', w.name, t.name);
            ELSE
              IF t.is_full THEN
                noted := noted || coalesce(chr(10) || t.oid || ' ' || former, '');
              ELSIF NOT (t.by_key AND t.has_key AND t.identity = 'DEFAULT') THEN
                EXECUTE format('ALTER TABLE ONLY %%s REPLICA IDENTITY FULL', t.name);
                noted := noted || chr(10) || t.oid || ' ' || t.identity;
              END IF;
              IF NOT t.published THEN
                EXECUTE format('ALTER PUBLICATION %%I ADD TABLE ONLY %%s', w.name, t.name);
              END IF;
            END IF;""".formatted(PostgresCapture.PUBLICATION_PREFIX, CapturedTable.HAS_KEY);

    /**
     * Each part catches its own errors, so the user's statement cannot fail, and a failed repair leaves the message. Its own DDL
     * fires it again, which {@code readshape.repairing} cuts short. It waits for a table in short attempts, as {@code setup} does,
     * and not at all for the comment, whose lock would make unrelated migrations wait for each other.
     */
    private static final String BODY = """

            DECLARE w record; t record; noted text; former text;
            BEGIN
              IF tg_tag IN ('REFRESH MATERIALIZED VIEW', 'COMMENT') THEN RETURN; END IF;
              BEGIN
            %s  EXCEPTION WHEN OTHERS THEN NULL;
              END;
              BEGIN
                PERFORM pg_logical_emit_message(true, '%s', '');
              EXCEPTION WHEN OTHERS THEN RAISE WARNING 'Readshape could not announce this migration: %%', SQLERRM;
              END;
              IF current_setting('readshape.repairing', true) = 'on' THEN RETURN; END IF;
              FOR attempt IN 1..10 LOOP
                BEGIN
                  SELECT oid, pubname AS name, pubowner AS owner, coalesce(obj_description(oid, 'pg_publication'), '') AS noted
                  INTO w FROM pg_publication WHERE pubname = '%s';
                  EXIT WHEN NOT FOUND;
                  noted := w.noted;
                  FOR t IN
            %s      LOOP
                    PERFORM set_config('readshape.repairing', 'on', true);
            %s        PERFORM set_config('readshape.repairing', 'off', true);
                  END LOOP;
                  IF noted <> w.noted THEN
                    BEGIN
                      PERFORM set_config('lock_timeout', '1ms', true);
                      EXECUTE format('COMMENT ON PUBLICATION %%I IS %%L', w.name, noted);
                    EXCEPTION WHEN OTHERS THEN NULL;
                    END;
                  END IF;
                  EXIT;
                EXCEPTION WHEN OTHERS THEN
                  CONTINUE WHEN SQLSTATE = '55P03' AND attempt < 10;
                  RAISE WARNING 'Readshape could not fit its capture to this migration: %%', SQLERRM USING HINT = 'Run readshape setup.';
                  EXIT;
                END;
              END LOOP;
            END
            """;

    private static final String CREATE_FUNCTION = """
            CREATE FUNCTION %s RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER
            SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' SET quote_all_identifiers = off SET jit = off
            SET client_min_messages = warning AS $readshape$%s$readshape$""";

    private static final String STATE = """
            SELECT count(*), count(*) FILTER (WHERE evtenabled = 'A' AND evttags IS NULL AND prosecdef AND prosrc = ?),
                   count(*) > 0 OR EXISTS (SELECT FROM pg_namespace WHERE nspname = ?::name),
                   NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = ?::name AND NOT pg_has_role(nspowner, 'USAGE'))
            FROM pg_event_trigger JOIN pg_proc f ON f.oid = evtfoid WHERE evtname IN (?::name, ?::name)""";

    /**
     * What there is of it.
     *
     * @param exists whether any part does
     * @param owned whether the role may drop those parts
     */
    record Found(State state, boolean exists, boolean owned) {}

    private final String schema;
    private final String function;
    private final String body;

    MigrationTrigger(String publication) {
        schema = publication + "_ddl";
        function = schema + ".announce()";
        body = BODY.formatted(FILTER.indent(4), MESSAGE_PREFIX, publication, TABLES.indent(8), REPAIR.indent(8));
    }

    /** A hosted service gives the right to roles of its own, so PostgreSQL is asked. It checks the right before the event's name. */
    static boolean mayCreate(Connection connection) throws SQLException {
        if (Jdbc.one(connection, "SELECT current_setting('is_superuser')::boolean", row -> row.getBoolean(1))) {
            return true;
        }
        try {
            Jdbc.execute(
                    connection, "CREATE EVENT TRIGGER readshape ON readshape_asks_if_it_may EXECUTE FUNCTION now()");
            return true;
        } catch (SQLException e) {
            if (!PostgresSource.isMistake(e)) {
                throw e;
            }
            return !INSUFFICIENT_PRIVILEGE.equals(e.getSQLState())
                    && PostgresSource.message(e).contains("readshape_asks_if_it_may");
        }
    }

    /** An expression that changes whenever what {@link #find} gives may. */
    String stamp() {
        return """
                ARRAY(SELECT concat(e.oid, '.', e.xmin, '.', (SELECT xmin FROM pg_proc WHERE oid = evtfoid))
                      FROM pg_event_trigger e WHERE evtname IN ('%s', '%s'))::text""".formatted(atEnd(), atDrop());
    }

    Found find(Connection connection) throws SQLException {
        return Jdbc.one(
                connection,
                STATE,
                row -> new Found(
                        row.getInt(1) < 2 ? State.MISSING : row.getInt(2) < 2 ? State.ALTERED : State.WORKING,
                        row.getBoolean(3),
                        row.getBoolean(4)),
                body,
                schema,
                schema,
                atEnd(),
                atDrop());
    }

    /** One transaction. Nothing that was there is kept, since whoever owned it could have the trigger run their code. */
    List<String> create(Found found) {
        List<String> statements = new ArrayList<>(found.exists() ? drop() : List.of());
        statements.addAll(List.of(
                "CREATE SCHEMA " + schema,
                CREATE_FUNCTION.formatted(function, body),
                "REVOKE ALL ON FUNCTION %s FROM PUBLIC".formatted(function),
                "CREATE EVENT TRIGGER %s ON sql_drop EXECUTE FUNCTION %s".formatted(atDrop(), function),
                "CREATE EVENT TRIGGER %s ON ddl_command_end EXECUTE FUNCTION %s".formatted(atEnd(), function),
                "ALTER EVENT TRIGGER %s ENABLE ALWAYS".formatted(atDrop()),
                "ALTER EVENT TRIGGER %s ENABLE ALWAYS".formatted(atEnd())));
        return statements;
    }

    List<String> drop() {
        return List.of(
                "DROP EVENT TRIGGER IF EXISTS " + atEnd(),
                "DROP EVENT TRIGGER IF EXISTS " + atDrop(),
                "DROP FUNCTION IF EXISTS " + function,
                "DROP SCHEMA IF EXISTS " + schema);
    }

    private String atEnd() {
        return schema + "_end";
    }

    private String atDrop() {
        return schema + "_drop";
    }
}
