package dev.readshape.postgres;

import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds what would let {@code setup} begin, and then fail it or the server. */
final class Prerequisites {
    private static final String QUERY = """
            SELECT (SELECT count(*) FROM pg_replication_slots) < current_setting('max_replication_slots')::int,
                   (SELECT count(*) FROM pg_stat_replication) < current_setting('max_wal_senders')::int
                     OR EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ?::name AND active),
                   (SELECT bool_and(has_function_privilege(oid, 'EXECUTE')) FROM pg_proc WHERE proname = 'pg_logical_emit_message'),
                   (SELECT string_agg(oid::regprocedure::text, ', ' ORDER BY oid) FROM pg_proc WHERE proname = 'pg_logical_emit_message'),
                   to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL""";

    private static final String DISTRIBUTED = "SELECT logicalrelid::oid FROM pg_catalog.pg_dist_partition";

    private record Found(
            boolean hasFreeSlot, boolean hasFreeSender, boolean mayEmit, String emitters, boolean hasCitus) {}

    private Prerequisites() {}

    static List<Inspection.Fault> missing(Connection connection, ServerState server, List<CapturedTable> members)
            throws SQLException {
        Found found = Jdbc.one(
                connection,
                QUERY,
                row -> new Found(
                        row.getBoolean(1), row.getBoolean(2), row.getBoolean(3), row.getString(4), row.getBoolean(5)),
                server.slotName());
        List<Inspection.Fault> faults = new ArrayList<>();
        if (server.slot() == null && !found.hasFreeSlot()) {
            faults.add(new Inspection.Fault(
                    "every replication slot is taken",
                    "drop one that pg_replication_slots shows to be unused, or "
                            + server.hosting().howToRaise("max_replication_slots")));
        }
        if (!found.hasFreeSender()) {
            faults.add(new Inspection.Fault(
                    "no WAL sender is free", server.hosting().howToRaise("max_wal_senders")));
        }
        if (!found.mayEmit()) {
            faults.add(new Inspection.Fault(
                    "the role %s may not emit a message into the change stream".formatted(server.role()),
                    "as a superuser, run `GRANT EXECUTE ON FUNCTION %s TO %s;`"
                            .formatted(found.emitters(), server.role())));
        }
        List<Long> distributed =
                found.hasCitus() ? Jdbc.list(connection, DISTRIBUTED, row -> row.getLong(1)) : List.of();
        members.stream()
                .filter(member -> member.root() && distributed.contains(member.oid()))
                .forEach(member -> faults.add(new Inspection.Fault(
                        "Citus keeps the rows of %s in shards, whose changes are not in this stream"
                                .formatted(member.sql()),
                        "leave the table out of the model")));
        return faults;
    }
}
