package dev.readshape.testkit;

import java.util.ArrayList;
import java.util.List;

/** PgBouncer in transaction mode. Each transaction gets the server connection that has been idle for longest. */
public final class PgBouncerServer extends ServerProcess {
    /** How many server connections it keeps for each database. */
    public static final int POOL_SIZE = 3;

    private final int port = Loopback.freePort();
    private final PostgresServer server;

    public PgBouncerServer(PostgresServer server) {
        super("pgbouncer");
        this.server = server;
        folder.write("users", "\"%s\" \"\"\n".formatted(PostgresServer.SUPERUSER));
        folder.write("pgbouncer.ini", """
                [databases]
                * = host=%1$s port=%2$s
                [pgbouncer]
                listen_addr = %1$s
                listen_port = %3$s
                unix_socket_dir =
                auth_type = trust
                auth_file = users
                pool_mode = transaction
                default_pool_size = %4$s
                server_round_robin = 1
                """.formatted(Loopback.HOST, server.port(), port, POOL_SIZE));
        PostgresPrograms.handOver(folder.path());
        start();
    }

    /** The same database by way of the pooler. Closing it does nothing. */
    public Database inFrontOf(Database database) {
        String direct = ":" + server.port() + "/";
        String pooled = ":" + port + "/";
        return new Database(
                database.kind(),
                database.name(),
                database.url().replace(direct, pooled),
                database.jdbcUrl().replace(direct, pooled) + "&prepareThreshold=0&assumeMinServerVersion=14",
                () -> {});
    }

    @Override
    ProcessBuilder command() {
        List<String> command = new ArrayList<>(List.of("/usr/sbin/pgbouncer", "pgbouncer.ini"));
        if ("root".equals(System.getProperty("user.name"))) {
            command.add("--user=postgres");
        }
        return new ProcessBuilder(command).directory(folder.path().toFile());
    }

    @Override
    boolean isReady(Child process) {
        return process.stderr().contains("process up");
    }
}
