package dev.readshape.testkit;

/** Pgpool-II before one server, with its query cache on. */
public final class PgpoolServer extends ServerProcess {
    private final int port = Loopback.freePort();

    public PgpoolServer(int serverPort) {
        super("pgpool");
        folder.write("pcp.conf", "");
        folder.write("pgpool.conf", """
                backend_clustering_mode = 'raw'
                backend_hostname0 = '%1$s'
                backend_port0 = %2$s
                listen_addresses = '%1$s'
                port = %3$s
                pcp_listen_addresses = ''
                pcp_port = %4$s
                socket_dir = '%5$s'
                pcp_socket_dir = '%5$s'
                logdir = '%5$s'
                pid_file_name = '%5$s/pgpool.pid'
                pool_passwd = ''
                memory_cache_enabled = on
                memqcache_oiddir = '%5$s/oids'
                memqcache_total_size = 256MB
                """.formatted(Loopback.HOST, serverPort, port, Loopback.freePort(), folder.path()));
        start();
    }

    public int port() {
        return port;
    }

    @Override
    ProcessBuilder command() {
        return new ProcessBuilder(
                        "/usr/sbin/pgpool", "--dont-detach", "--config-file=pgpool.conf", "--pcp-file=pcp.conf")
                .directory(folder.path().toFile());
    }

    @Override
    boolean isReady(Child process) {
        return process.stderr().contains("successfully started");
    }
}
