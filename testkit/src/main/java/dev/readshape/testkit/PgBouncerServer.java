package dev.readshape.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** PgBouncer in transaction mode. Each transaction gets the server connection that has been idle for longest. */
public final class PgBouncerServer extends ServerProcess {
    /** How many server connections it keeps for each database. */
    public static final int POOL_SIZE = 3;

    private final int port = Loopback.freePort();
    private final int serverPort;

    public PgBouncerServer(int serverPort) {
        this(serverPort, "transaction", POOL_SIZE);
    }

    /** In another mode, or with another pool. */
    public PgBouncerServer(int serverPort, String mode, int poolSize) {
        super("pgbouncer");
        this.serverPort = serverPort;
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
                pool_mode = %5$s
                default_pool_size = %4$s
                server_round_robin = 1
                max_client_conn = 2000
                """.formatted(Loopback.HOST, serverPort, port, poolSize, mode));
        PostgresPrograms.handOver(folder.path());
        start();
    }

    public int port() {
        return port;
    }

    /** It does from version 1.23. */
    public static boolean carriesReplication() {
        return Unchecked.get(() -> {
            String version = new String(
                    new ProcessBuilder("/usr/sbin/pgbouncer", "--version")
                            .start()
                            .getInputStream()
                            .readAllBytes(),
                    UTF_8);
            return Integer.parseInt(version.split("\\D+", -1)[2]) >= 23;
        });
    }

    /** The same database by way of the pooler. Closing it does nothing. */
    public Database inFrontOf(Database database) {
        String direct = ":" + serverPort + "/";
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
