package dev.readshape.postgres;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.SqlWork;
import dev.readshape.plan.work.ThreadMonitor;
import dev.readshape.plan.work.Waits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The server that has the replication slots, and so sends the change stream: the primary, or the standby that the URL names for it. */
final class SlotHost implements AutoCloseable {
    private static final int FIRST_WITH_FAILOVER_SLOTS = 17;

    private static final int FIRST_TO_DECODE_ON_A_STANDBY = 16;
    private static final Duration POLL_PAUSE = Duration.ofMillis(100);

    private static final String MAY_LOG_TRANSACTIONS =
            "SELECT has_function_privilege('pg_log_standby_snapshot()', 'EXECUTE')";

    private static final String STARTED = "SELECT extract(epoch FROM pg_postmaster_start_time())";

    /** The copy of a slot that the primary had goes a little after the original. */
    private static final String SLOT_COPIES = """
            SELECT slot_name FROM pg_replication_slots s WHERE slot_name = ?::name AND to_jsonb(s) @> '{"synced": true}'""";

    private static final String MAY_RELEASE =
            "SELECT has_function_privilege('pg_terminate_backend(integer, bigint)', 'EXECUTE')";

    private static final String RELEASE = """
            SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE slot_name = ?::name AND active_pid = ?""";

    private final PostgresSource source;
    private final PostgresUrl url;
    private final @Nullable ControlConnection standby;

    SlotHost(PostgresSource source, PostgresUrl primary) {
        this.source = source;
        url = primary.streamStandby().orElse(primary);
        standby = primary.streamStandby().isEmpty()
                ? null
                : new ControlConnection(url, (failure, isLost) -> PostgresSource.unavailable(url, failure));
    }

    PostgresUrl url() {
        return url;
    }

    /** Runs short work there. */
    <T> T ask(Connection primary, SqlWork<T> work) throws SQLException {
        return standby == null ? work.run(primary) : standby.run(work);
    }

    /** The primary's state, with the slot as this server has it. */
    ServerState read(Connection primary, String publication) throws SQLException {
        ServerState state = ServerState.read(primary, publication);
        if (standby == null) {
            return state;
        }
        ServerState there = standby.run(connection -> ServerState.read(connection, publication));
        if (there.standby()) {
            return state.streamingFrom(there, standby.run(this::obstacles));
        }
        if (!Jdbc.strings(primary, STARTED).equals(standby.run(connection -> Jdbc.strings(connection, STARTED)))) {
            // Its log has positions of its own, which would pass for the primary's.
            throw PostgresSource.outage(
                    url + " is no longer a standby of the source", "make it one again, or change stream_host");
        }
        return state.streamingFrom(there, List.of());
    }

    /** The steps that drop a slot which is of no use, or with {@code all} any. */
    List<SetupStep> planDrop(ServerState server, boolean all) {
        String drop = "SELECT pg_drop_replication_slot(%s)".formatted(Names.literal(server.slotName()));
        List<SetupStep> steps = new ArrayList<>();
        if (server.hasUnusedSlot()) {
            steps.add(SetupStep.of(drop));
        }
        if (server.slot() != null && (all || server.slot().lost())) {
            steps.add(standby == null ? SetupStep.of(drop) : onStandby(List.of(drop), this::runOnStandby));
        }
        return steps;
    }

    /** It waits for open transactions to end, though it blocks none. */
    SetupStep planCreate(Connection primary, ServerState server, String publication) throws SQLException {
        boolean failsOver = standby == null && PostgresSource.version(primary) >= FIRST_WITH_FAILOVER_SLOTS;
        List<String> statements = List.of(
                "SET LOCAL lock_timeout = '%ss'".formatted(SetupStep.PATIENCE.toSeconds()),
                "SELECT pg_create_logical_replication_slot(%s, 'pgoutput'%s)"
                        .formatted(Names.literal(server.slotName()), failsOver ? ", failover => true" : ""));
        return standby == null
                ? SetupStep.of(statements)
                : onStandby(statements, (connection, work) -> createOnStandby(connection, publication, work));
    }

    /** After a silent drop, the WAL sender of Readshape's last connection would keep the slot for a minute. */
    void release(Connection primary, String slot, int lastSender) throws SQLException {
        ask(
                primary,
                connection -> Jdbc.one(connection, MAY_RELEASE, row -> row.getBoolean(1))
                        && !Jdbc.strings(connection, RELEASE, slot, lastSender).isEmpty());
    }

    @Override
    public void close() {
        if (standby != null) {
            standby.close();
        }
    }

    private List<Inspection.Fault> obstacles(Connection there) throws SQLException {
        if (PostgresSource.version(there) < FIRST_TO_DECODE_ON_A_STANDBY) {
            return List.of(new Inspection.Fault(
                    "a standby can send the change stream only from PostgreSQL " + FIRST_TO_DECODE_ON_A_STANDBY,
                    "take stream_host out of `source`"));
        }
        return Jdbc.strings(there, "SHOW hot_standby_feedback").contains("on")
                ? List.of()
                : List.of(
                        new Inspection.Fault(
                                "hot_standby_feedback is off on %s, so a vacuum would invalidate the slot"
                                        .formatted(url),
                                "run `ALTER SYSTEM SET hot_standby_feedback = on;` there, and then `SELECT pg_reload_conf();`"));
    }

    private SetupStep onStandby(List<String> statements, SetupStep.Place place) {
        return new SetupStep(statements, "/* on %s */ ".formatted(url), place);
    }

    private boolean runOnStandby(Connection primary, SqlWork<Boolean> work) throws SQLException {
        try (Connection connection = url.connect(url.properties())) {
            SessionSettings.applyToSession(connection, List.of());
            return work.run(connection);
        }
    }

    /** A slot cannot decode log from before its publication, and is ready only once the primary has logged its open transactions. */
    private boolean createOnStandby(Connection primary, String publication, SqlWork<Boolean> create)
            throws SQLException {
        ServerState server = ServerState.read(primary, publication);
        SqlWork<Boolean> hasCaughtUp = there -> Objects.equals(
                        server.publicationStamp(),
                        ServerState.read(there, publication).publicationStamp())
                && Jdbc.strings(there, SLOT_COPIES, server.slotName()).isEmpty();
        for (long deadline = Waits.deadline(SetupStep.PATIENCE.multipliedBy(2)); !ask(primary, hasCaughtUp); ) {
            if (Waits.hasPassed(deadline)) {
                throw new ReadshapeException(
                        ErrorCode.SOURCE_NOT_READY,
                        "%s has not caught up with what setup did on the primary".formatted(url),
                        "check that it is a standby of the source, and is keeping up");
            }
            Waits.sleep(POLL_PAUSE);
        }
        // Without the right to ask for it, any write has the primary log them within 15 seconds.
        String prompt = Jdbc.one(primary, MAY_LOG_TRANSACTIONS, row -> row.getBoolean(1))
                ? "SELECT pg_log_standby_snapshot()"
                : PostgresStream.MARK;
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Boolean> prompting = ThreadMonitor.current().submit("standby-slot", () -> {
            for (; !done.get(); Waits.sleep(POLL_PAUSE)) {
                source.marks.run(connection -> Jdbc.strings(connection, prompt));
            }
            return true;
        });
        try {
            return runOnStandby(primary, create);
        } finally {
            done.set(true);
            prompting.exceptionally(failure -> false).join();
        }
    }
}
