package dev.readshape.postgres;

import dev.readshape.plan.source.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;

/** Stamps the whole catalog, with the rights of every role. Temporary objects are no part of it. */
final class WholeCatalog {
    /** What decides which rights a role has, and which settings a session has that it did not choose. No trigger fires for these. */
    private static final String ROLES = """
            concat_ws('/', extract(epoch FROM pg_conf_load_time()), (SELECT sum(xmin::text::bigint) || '.' || count(*) FROM pg_auth_members),
              (SELECT sum(hashtext(concat(oid, rolname, rolsuper, rolinherit, rolbypassrls))) FROM pg_roles))""";

    /** A row of {@code pg_class} is also written by {@code TRUNCATE}, so its columns count and not its version. */
    private static final String STAMP = """
            WITH lasting AS (SELECT * FROM pg_class WHERE relpersistence <> 't' AND oid >= 16384 AND relkind <> 't')
            SELECT concat_ws('/', %s, %s,
              (SELECT sum(hashtext(concat_ws(' ', oid, relname, relnamespace, relowner, relacl, reloptions, relrowsecurity, relreplident,
                                             relpersistence))) FROM lasting),
              (SELECT sum(hashtext(concat_ws(' ', oid, nspname, nspowner, nspacl))) FROM pg_namespace WHERE nspname !~ '^pg_(toast_)?temp_'),
              (SELECT sum(hashtext(concat(oid, proacl))) FROM pg_proc WHERE proacl IS NOT NULL), %s)""".formatted(
                    Definitions.STAMP,
                    ROLES,
                    String.join(
                            ", ",
                            versions("pg_attribute WHERE attrelid IN (SELECT oid FROM lasting)"),
                            versions("pg_constraint WHERE conrelid = 0 OR conrelid IN (SELECT oid FROM lasting)"),
                            versions("pg_index WHERE indrelid IN (SELECT oid FROM lasting)"),
                            versions("pg_inherits WHERE inhrelid IN (SELECT oid FROM lasting)"),
                            versions("pg_type WHERE oid >= 16384 AND typrelid = 0 AND typelem = 0"),
                            versions("pg_enum"),
                            versions("pg_policy"),
                            versions("pg_publication"),
                            versions("pg_publication_rel")));

    /** {@code REASSIGN OWNED} moves all that a role owns, so one relation and one schema of each owner show it. */
    private static final String SAMPLES = """
            SELECT ARRAY(SELECT min(oid) FROM pg_class WHERE relpersistence <> 't' GROUP BY relowner ORDER BY 1)::text,
                   ARRAY(SELECT min(oid) FROM pg_namespace GROUP BY nspowner ORDER BY 1)::text""";

    private static final String UNANNOUNCED_RIGHTS = """
            %s, ARRAY(SELECT relowner FROM pg_class WHERE oid = ANY ('%s')), ARRAY(SELECT nspowner FROM pg_namespace WHERE oid = ANY ('%s'))""";

    private WholeCatalog() {}

    static String stamp(Connection connection) throws SQLException {
        return Jdbc.strings(connection, STAMP).get(0);
    }

    /** Cheap expressions that change whenever some role's rights do and no event trigger fires, until the {@link #stamp} changes. */
    static String unannouncedRights(Connection connection) throws SQLException {
        return Jdbc.one(
                connection, SAMPLES, row -> UNANNOUNCED_RIGHTS.formatted(ROLES, row.getString(1), row.getString(2)));
    }

    private static String versions(String rows) {
        return "(SELECT count(*) || '.' || sum(xmin::text::bigint) FROM " + rows + ")";
    }
}
