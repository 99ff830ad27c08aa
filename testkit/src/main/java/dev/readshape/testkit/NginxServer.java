package dev.readshape.testkit;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** nginx in one process, with a given {@code http} block. */
public final class NginxServer implements AutoCloseable {
    private final TempFolder folder = new TempFolder("nginx");
    private final Child process;

    /** Returns once its ports are open. */
    public NginxServer(String httpBlock) {
        String temporaryPaths = Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
                .map(kind -> kind + "_temp_path " + kind + ";\n")
                .collect(joining());
        Path settings = folder.write("nginx.conf", """
                daemon off;
                master_process off;
                pid nginx.pid;
                events {}
                http {
                access_log off;
                %s%s
                }
                """.formatted(temporaryPaths, httpBlock));
        process = Child.start(new ProcessBuilder(
                "/usr/sbin/nginx", "-e", "stderr", "-p", folder.path().toString(), "-c", settings.toString()));
        process.await("nginx is ready", () -> Files.exists(folder.resolve("nginx.pid")));
    }

    @Override
    public void close() {
        process.close();
        folder.close();
    }
}
