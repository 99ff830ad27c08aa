package dev.readshape.postgres;

import dev.readshape.plan.source.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a running server does about the {@link MigrationTrigger} that {@code setup} made: it makes one that has gone again, and
 * raises the identities that the trigger would have. One that has been disabled stays so, since somebody meant that.
 *
 * @param keyless the name of each published table that has lost the primary key which was its identity, by its id
 */
record TriggerRepair(
        String publication,
        MigrationTrigger trigger,
        CaptureRecord record,
        MigrationTrigger.Found found,
        Map<Long, String> keyless) {
    private static final String KEYLESS = """
            SELECT c.oid, format('%%I.%%I', n.nspname, c.relname)
            FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid
            JOIN pg_class c ON c.oid = r.prrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE p.pubname = ?::name AND c.relreplident = 'd' AND NOT %s
              AND pg_has_role(c.relowner, 'USAGE') AND pg_has_role(p.pubowner, 'USAGE')""".formatted(CapturedTable.HAS_KEY);

    /** It takes no lock. */
    static TriggerRepair find(Connection connection, String publication, MigrationTrigger trigger) throws SQLException {
        CaptureRecord record = CaptureRecord.readAll(connection).getOrDefault(publication, CaptureRecord.EMPTY);
        Map<Long, String> keyless = new TreeMap<>();
        Jdbc.list(connection, KEYLESS, row -> Map.entry(row.getLong(1), row.getString(2)), publication)
                .forEach(table -> keyless.put(table.getKey(), table.getValue()));
        return new TriggerRepair(publication, trigger, record, trigger.find(connection), keyless);
    }

    boolean isNeeded() {
        return record.hasTrigger() && (hasGone() || !keyless.isEmpty());
    }

    /** Does what the role may, and returns the statements. */
    List<String> run(Connection connection) throws SQLException {
        List<String> statements = new ArrayList<>();
        Map<Long, String> raised = new TreeMap<>();
        keyless.forEach((table, name) -> {
            statements.add("ALTER TABLE ONLY %s REPLICA IDENTITY FULL".formatted(name));
            raised.put(table, CapturedTable.DEFAULT);
        });
        if (!raised.isEmpty()) {
            statements.add(record.withFormerIdentities(raised).comment(publication));
        }
        if (hasGone() && MigrationTrigger.mayCreate(connection)) {
            statements.addAll(trigger.create(found));
        }
        connection.setAutoCommit(false);
        Jdbc.execute(connection, statements);
        connection.commit();
        return statements;
    }

    private boolean hasGone() {
        return found.state() == MigrationTrigger.State.MISSING && found.owned();
    }
}
