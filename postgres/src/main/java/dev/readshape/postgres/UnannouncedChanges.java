package dev.readshape.postgres;

import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Watch;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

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
              ARRAY(SELECT has_table_privilege(oid, 'SELECT') AND NOT row_security_active(oid) FROM (SELECT unnest(?::oid[])) t(oid)),
              ARRAY(SELECT has_schema_privilege(to_regnamespace(unnest(?::text[])), 'USAGE')),
              ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhdetachpending))""";

    private record Stamps(String ofTrigger, String ofRest) {}

    private record Verdict(String triggerStamp, boolean working) {}

    /** The tables' ids as the text of an array, and their schemas' quoted names. */
    private record Covered(String tables, List<String> schemas) {}

    private final MigrationTrigger trigger;
    private final String query;
    private volatile Covered covered = new Covered("{}", List.of());
    private volatile Verdict verdict = new Verdict("", false);

    UnannouncedChanges(MigrationTrigger trigger) {
        this.trigger = trigger;
        query = QUERY.formatted(trigger.stamp(), Definitions.SETTINGS);
    }

    /** From now on it covers the rights on these tables. */
    void cover(List<Watch> watches, List<CapturedTable> members) {
        covered = new Covered(
                members.stream()
                        .filter(CapturedTable::root)
                        .map(member -> Long.toString(member.oid()))
                        .collect(Collectors.joining(",", "{", "}")),
                watches.stream()
                        .map(watch -> Names.quote(watch.table().name().schema()))
                        .distinct()
                        .toList());
    }

    /** Empty unless the trigger works. It is one query, and a second only after the trigger itself has changed. */
    Optional<String> stamp(Connection connection) throws SQLException {
        Covered now = covered;
        Stamps stamps = Jdbc.one(
                connection,
                query,
                row -> new Stamps(row.getString(1), row.getString(2)),
                now.tables(),
                now.schemas().toArray(String[]::new));
        Verdict known = verdict;
        if (!known.triggerStamp().equals(stamps.ofTrigger())) {
            known = new Verdict(stamps.ofTrigger(), trigger.find(connection).state() == MigrationTrigger.State.WORKING);
            verdict = known;
        }
        return known.working() ? Optional.of(stamps.ofTrigger() + stamps.ofRest()) : Optional.empty();
    }
}
