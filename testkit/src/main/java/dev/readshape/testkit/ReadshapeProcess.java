package dev.readshape.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Drives {@code ./readshape} as a user would, from a temporary working folder that holds {@code readshape.yaml} and the
 * server's data. The system property {@code readshape.root} names the project's root.
 *
 * <pre>{@code
 * try (Database database = kind.create();
 *         ReadshapeProcess readshape = new ReadshapeProcess().model(yaml).source(database)) {
 *     readshape.run("setup").orThrow();
 *     readshape.serve();
 *     readshape.http().get("/v1/documents/tracking/TR-1").body();
 * }
 * }</pre>
 */
public final class ReadshapeProcess implements AutoCloseable {
    private final TempFolder folder = new TempFolder("home");
    private final int port = Loopback.freePort();
    private final Map<String, String> environment = new HashMap<>();
    private @Nullable String cores;
    private @Nullable Child server;

    /** Writes, or replaces, {@code readshape.yaml}. */
    public ReadshapeProcess model(String yaml) {
        folder.write("readshape.yaml", yaml);
        return this;
    }

    /** Sets {@code DATABASE_URL}, for a model that says {@code source: ${DATABASE_URL}}. */
    public ReadshapeProcess source(Database database) {
        return env("DATABASE_URL", database.url());
    }

    /** Sets a variable for every later command. No {@code READSHAPE_*} variable is inherited. */
    public ReadshapeProcess env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Confines every later command to cores; see {@link Child#onCores}. */
    public ReadshapeProcess onCores(String cores) {
        this.cores = cores;
        return this;
    }

    public Path folder() {
        return folder.path();
    }

    /** The server's HTTP port, the same across restarts. */
    public int port() {
        return port;
    }

    /** The server's address as {@code --http} takes it. */
    public String address() {
        return Loopback.HOST + ":" + port;
    }

    public Http http() {
        return new Http(port);
    }

    /** Runs a command to its end. */
    public Outcome run(String... arguments) {
        return Child.run(command(List.of(arguments)));
    }

    /** Starts {@code serve} and returns once it is ready. */
    public void serve(String... flags) {
        start("serve", flags);
        awaitReady();
    }

    /** Starts {@code serve} or {@code demo} on {@link #address()} and returns at once. */
    public void start(String command, String... flags) {
        if (server != null) {
            if (server.isAlive()) {
                throw new IllegalStateException("the server is already running");
            }
            server.close();
        }
        List<String> arguments = new ArrayList<>(List.of(command, "--http", address()));
        arguments.addAll(List.of(flags));
        server = Child.start(command(arguments));
    }

    public void awaitReady() {
        server().await("/ready gives 200", () -> http().isOk("/ready"));
    }

    /** Returns once every commit so far is being served. */
    public void sync() {
        http().post("/v1/sync", "").orThrow();
    }

    /** The server last started, for its output and for signals. */
    public Child server() {
        return Objects.requireNonNull(server, "no server was started");
    }

    public long pid() {
        return server().pid();
    }

    /** Stops the server cleanly, with SIGTERM. */
    public Outcome stop() {
        return server().stop();
    }

    /** {@code kill -9}. */
    public void kill() {
        server().kill();
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
        folder.close();
    }

    private ProcessBuilder command(List<String> arguments) {
        String root = Objects.requireNonNull(
                System.getProperty("readshape.root"), "set the system property readshape.root to the project's root");
        // If the tests run under nohup, the server would otherwise ignore SIGHUP too.
        List<String> command = new ArrayList<>(List.of("env", "--default-signal=HUP"));
        command.add(Path.of(root, "readshape").toAbsolutePath().toString());
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(cores == null ? command : Child.onCores(cores, command));
        builder.environment().keySet().removeIf(name -> name.startsWith("READSHAPE_"));
        builder.environment().putAll(environment);
        return builder.directory(folder.path().toFile());
    }
}
