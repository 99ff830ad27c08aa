package dev.readshape.postgres;

import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stamps what could change an answer without firing the {@link MigrationTrigger}. Any thread. */
final class UnannouncedChanges {
    /**
     * Roles, memberships and {@code REASSIGN OWNED} matter only through the rights on the watched tables and through the search
     * path, which cost less to ask for than a scan of the roles. {@code DETACH CONCURRENTLY} hides a partition in one transaction,
     * and fires the trigger in a later one.
     */
    private static final String QUERY = """
            SELECT %s, concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), current_user, current_schemas(false), %s,
              ARRAY(SELECT xmin FROM pg_db_role_setting),
              ARRAY[%s]::boolean[], %s,
              ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhdetachpending))""";

    private record Stamps(String ofTrigger, String ofRest) {
        Optional<String> under(Verdict verdict) {
            return verdict.working() && verdict.triggerStamp().equals(ofTrigger)
                    ? Optional.of(ofTrigger + ofRest)
                    : Optional.empty();
        }
    }

    private record Verdict(String triggerStamp, boolean working) {}

    private final MigrationTrigger trigger;
    private String ownRights = "";
    private String othersRights = "NULL";
    private volatile Sql query;
    private volatile Verdict verdict = new Verdict("", false);

    UnannouncedChanges(MigrationTrigger trigger) {
        this.trigger = trigger;
        query = compose();
    }

    /** From now on it covers the rights on these tables. */
    synchronized void cover(List<Watch> watches, List<CapturedTable> members) {
        Stream<String> tables = members.stream()
                .filter(CapturedTable::root)
                .map(member -> "has_table_privilege(%1$s::oid, 'SELECT') AND NOT row_security_active(%1$s::oid)"
                        .formatted(member.oid()));
        Stream<String> schemas = watches.stream()
                .map(watch -> Names.literal(Names.quote(watch.table().name().schema())))
                .distinct()
                .map("has_schema_privilege(to_regnamespace(%s), 'USAGE')"::formatted);
        ownRights = Stream.concat(tables, schemas).collect(Collectors.joining(", "));
        query = compose();
    }

    /** From now on it also covers the rights of every other role, as these expressions tell them. */
    synchronized void coverOtherRoles(String expressions) {
        othersRights = expressions;
        query = compose();
    }

    private Sql compose() {
        return Sql.of(QUERY.formatted(trigger.stamp(), Definitions.SETTINGS, ownRights, othersRights));
    }

    /** Empty unless the trigger works. It is one query, and a second only after the trigger itself has changed. */
    Optional<String> stamp(Connection connection) throws SQLException {
        Stamps stamps = Jdbc.one(connection, query.text(), row -> new Stamps(row.getString(1), row.getString(2)));
        Verdict known = verdict;
        if (!known.triggerStamp().equals(stamps.ofTrigger())) {
            known = new Verdict(stamps.ofTrigger(), trigger.find(connection).state() == MigrationTrigger.State.WORKING);
            verdict = known;
        }
        return stamps.under(known);
    }

    /** The same within a {@link Patience#BRIEF brief} wait, or else empty. */
    Optional<String> stampBriefly(SingleReads reads) {
        return reads.rowBriefly(query, List.of(ColumnType.TEXT, ColumnType.TEXT))
                .flatMap(row -> new Stamps(row.get(0).asText(), row.get(1).asText()).under(verdict));
    }
}
