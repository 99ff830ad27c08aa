package dev.readshape.postgres;

import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Watch;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A watched table, or one of its partitions or heirs. Those that hold rows are published one by one: a new partition
 * would inherit a parent's publication but not its replica identity, which makes the application's updates fail.
 *
 * @param watch the index of the watch that it belongs to
 * @param sql its name, quoted for SQL
 * @param identity {@code REPLICA IDENTITY}, as it would be set again
 * @param stamp changes whenever its rows may have changed unseen
 * @param schemaStamp changes with all that binding reads of it: columns, types, keys, row security and the search path
 * @param columns each column's name, number, type id and modifier, and a digest of the names inside a user's type
 * @param virtualColumn a virtual generated column, quoted for SQL; null where it has none
 * @param conflict why {@code REPLICA IDENTITY FULL} would break its updates; null where it would not
 * @param primaryKey its columns' names; empty unless it has one that can be its replica identity
 */
record CapturedTable(
        int watch,
        boolean root,
        long oid,
        String sql,
        String kind,
        boolean logged,
        String identity,
        boolean published,
        boolean owned,
        boolean readable,
        boolean rowSecurity,
        String stamp,
        String schemaStamp,
        List<List<String>> columns,
        @Nullable String virtualColumn,
        @Nullable String conflict,
        List<String> primaryKey) {

    static final String FULL = "FULL";
    static final String DEFAULT = "DEFAULT";

    /** The identity of the table {@code c}, as it would be set again. */
    static final String IDENTITY = """
            CASE c.relreplident WHEN 'f' THEN 'FULL' WHEN 'n' THEN 'NOTHING' ELSE coalesce(
                (SELECT format('USING INDEX %I', x.relname) FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                 WHERE i.indrelid = c.oid AND i.indisreplident), 'DEFAULT') END""";

    /** Whether the identity of the table {@code c} is an index that PostgreSQL will use. */
    static final String HAS_KEY = """
            EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
                    AND CASE c.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END)""";

    /** Why a publication other than {@code w.name} would refuse updates to {@code c}, in the schema {@code n}, under FULL. */
    static final String CONFLICT = """
            coalesce(
                (SELECT format('the publication %I lists only some of its columns', o.pubname)
                 FROM pg_publication_rel x JOIN pg_publication o ON o.oid = x.prpubid
                 WHERE x.prrelid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid) WHERE c.relispartition))
                   AND o.pubname <> w.name AND (o.pubupdate OR o.pubdelete) AND to_jsonb(x) ->> 'prattrs' IS NOT NULL LIMIT 1),
                CASE WHEN current_setting('server_version_num')::int >= 180000
                  AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 's') THEN
                (SELECT format('the publication %I leaves out its generated column %I', pubname, attname)
                 FROM pg_attribute, pg_publication_tables listed JOIN pg_publication o USING (pubname)
                 WHERE attrelid = c.oid AND NOT attisdropped AND attgenerated = 's' AND pubname <> w.name AND (o.pubupdate OR o.pubdelete)
                   AND listed.schemaname = n.nspname AND listed.tablename = c.relname AND to_jsonb(o) ->> 'pubgencols' = 'n' LIMIT 1) END)""";

    /** It reads only catalogs, so no lock on a table can hold it up. Columns of later versions go by way of JSON. */
    private static final String QUERY = """
            WITH RECURSIVE tree(watch, root, oid, attached) AS (
              SELECT w.i - 1, true, c.oid, '' FROM unnest(?::text[], ?::text[]) WITH ORDINALITY w(schema, name, i)
              JOIN pg_namespace n ON n.nspname = w.schema::name JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = w.name::name
              UNION ALL
              SELECT watch, false, inhrelid, h.xmin::text FROM tree JOIN pg_inherits h ON h.inhparent = tree.oid)
            SELECT watch, root, c.oid, format('%%I.%%I', n.nspname, c.relname), c.relkind, c.relpersistence = 'p',
              %s,
              r.oid IS NOT NULL AND to_jsonb(r) ->> 'prqual' IS NULL AND to_jsonb(r) ->> 'prattrs' IS NULL,
              pg_has_role(c.relowner, 'USAGE'),
              has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
              row_security_active(c.oid),
              concat_ws('.', c.oid, c.relfilenode, attached, r.oid),
              CASE WHEN root THEN concat_ws('/', c.oid, c.relpersistence, pg_table_is_visible(c.oid),
                (SELECT bool_or(relrowsecurity) FROM pg_class WHERE oid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid) WHERE c.relispartition))),
                (SELECT string_agg(concat_ws(' ', a.xmin, atttypid::regtype, attcollation::regcollation), ',' ORDER BY attnum)
                 FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0),
                (SELECT string_agg(k.oid::text, ',' ORDER BY k.oid) FROM pg_constraint k WHERE conrelid = c.oid),
                (SELECT string_agg(indexrelid || '.' || indisvalid, ',' ORDER BY indexrelid) FROM pg_index WHERE indrelid = c.oid),
                (SELECT sum(e.xmin::text::bigint) FROM pg_enum e)) ELSE c.oid::text END,
              CASE WHEN root THEN ARRAY(SELECT ARRAY[attname::text, attnum::text, atttypid::text, atttypmod::text,
                CASE WHEN atttypid < 16384 THEN '' ELSE (
                  WITH RECURSIVE part(type) AS (
                    SELECT own.atttypid
                    UNION
                    SELECT unnest(ARRAY[t.typbasetype, t.typelem] || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid))
                    FROM part JOIN pg_type t ON t.oid = part.type)
                  SELECT md5(string_agg(concat(
                    ARRAY(SELECT (attname, attnum, atttypid) FROM pg_attribute WHERE attrelid = t.typrelid ORDER BY attnum),
                    ARRAY(SELECT (oid, enumlabel) FROM pg_enum WHERE enumtypid = t.oid ORDER BY oid)), '' ORDER BY t.oid))
                  FROM part JOIN pg_type t ON t.oid = part.type) END]
                FROM pg_attribute own WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) END,
              (SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped AND attgenerated = 'v' LIMIT 1),
              CASE WHEN ? THEN %s END,
              ARRAY(SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])
                    WHERE indrelid = c.oid AND indisprimary AND indisvalid AND indimmediate AND NOT EXISTS (
                      SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (indkey) AND attgenerated <> ''))
            FROM tree JOIN pg_class c ON c.oid = tree.oid JOIN pg_namespace n ON n.oid = c.relnamespace
            CROSS JOIN (SELECT ?::name AS name) w
            LEFT JOIN pg_publication_rel r ON r.prrelid = c.oid AND r.prpubid = (SELECT oid FROM pg_publication WHERE pubname = w.name)
            ORDER BY watch, c.oid""".formatted(IDENTITY, CONFLICT);

    /** Conflicts are looked for only where asked, since that can wait for a lock. */
    static List<CapturedTable> read(
            Connection connection, String publication, List<Watch> watches, boolean findConflicts) throws SQLException {
        List<TableName> names =
                watches.stream().map(watch -> watch.table().name()).toList();
        return Jdbc.list(
                connection,
                QUERY,
                CapturedTable::of,
                names.stream().map(TableName::schema).toArray(String[]::new),
                names.stream().map(TableName::name).toArray(String[]::new),
                findConflicts,
                publication);
    }

    private static CapturedTable of(ResultSet row) throws SQLException {
        var columns = row.getArray(14);
        return new CapturedTable(
                row.getInt(1),
                row.getBoolean(2),
                row.getLong(3),
                row.getString(4),
                row.getString(5),
                row.getBoolean(6),
                row.getString(7),
                row.getBoolean(8),
                row.getBoolean(9),
                row.getBoolean(10),
                row.getBoolean(11),
                row.getString(12),
                row.getString(13),
                columns != null && columns.getArray() instanceof String[][] each
                        ? Arrays.stream(each).map(List::of).toList()
                        : List.of(),
                row.getString(15),
                row.getString(16),
                List.of((String[]) row.getArray(17).getArray()));
    }

    boolean holdsRows() {
        return !kind.equals("p");
    }

    boolean refusesFull() {
        return virtualColumn != null || conflict != null;
    }

    /** Why changes that name a row only by its primary key would not serve a watch. */
    Optional<String> whyKeyIsNotEnough(Watch of) {
        if (primaryKey.isEmpty()) {
            return Optional.of("it has no primary key, or one that is deferrable or generated");
        }
        if (of.feedsKeyless()) {
            return Optional.of("the model reads it as a whole, and not by a key");
        }
        return of.keys().stream()
                .filter(column -> !primaryKey.contains(column.name()))
                .findFirst()
                .map(column ->
                        "the model finds its rows by %s, which is no part of its primary key".formatted(column.name()));
    }

    /** Why the stream does not carry what a watch needs of it. */
    Optional<String> whyNotCaptured(Watch of) {
        String uncaptured = "changes to " + sql + " are not being captured";
        if (!published || !(identity.equals(FULL) || identity.equals(DEFAULT))) {
            return Optional.of(uncaptured);
        }
        return whyKeyIsNotEnough(of)
                .filter(why -> !identity.equals(FULL))
                .map(why -> uncaptured + " with their old rows (REPLICA IDENTITY FULL), and " + why);
    }

    /** Each column's type id, by name. */
    Map<String, Integer> typeIds() {
        return columns.stream()
                .collect(Collectors.toMap(column -> column.get(0), column -> Integer.parseUnsignedInt(column.get(2))));
    }

    /** What {@code setup} cannot put right. */
    Optional<Inspection.Fault> obstacle(String role, boolean needsFull) {
        if (holdsRows() && (!kind.equals("r") || !logged)) {
            return fault(sql + " is not an ordinary, logged table", "detach it, or make it one");
        }
        if (root && !readable) {
            return fault(
                    "the role %s may not read %s".formatted(role, sql),
                    "run `GRANT SELECT ON %s TO %s;`, and grant USAGE on its schema".formatted(sql, role));
        }
        if (root && rowSecurity) {
            return fault(
                    "row security hides rows of %s from %s, though the change stream would show them"
                            .formatted(sql, role),
                    "as a superuser, run `ALTER ROLE %s BYPASSRLS;`".formatted(role));
        }
        if (!needsFull || !holdsRows()) {
            return Optional.empty();
        }
        if (virtualColumn != null) {
            return fault(
                    "PostgreSQL refuses updates and deletes to a captured table with a virtual generated column, and %s has %s"
                            .formatted(sql, virtualColumn),
                    "drop the column and add it again as STORED, or leave the table out of the model and run setup");
        }
        return conflict == null
                ? Optional.empty()
                : fault(
                        "capturing %s would make its updates fail: %s".formatted(sql, conflict),
                        "change that, or leave the table out of the model");
    }

    private static Optional<Inspection.Fault> fault(String reason, String hint) {
        return Optional.of(new Inspection.Fault(reason, hint));
    }
}
