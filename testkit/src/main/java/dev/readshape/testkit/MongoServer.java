package dev.readshape.testkit;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;

/** One MongoDB server, started by the program that {@code $MONGOD} names, or else by {@code mongod}. */
public final class MongoServer implements AutoCloseable {
    private final TempFolder folder = new TempFolder("mongodb");
    private final int port = Loopback.freePort();
    private final List<String> command = new ArrayList<>();
    private Child process;

    private MongoServer(List<String> options) {
        command.addAll(List.of(requireNonNullElse(System.getenv("MONGOD"), "mongod"), "--nounixsocket"));
        command.addAll(List.of("--bind_ip", Loopback.HOST, "--port", Integer.toString(port)));
        command.addAll(List.of("--dbpath", folder.path().toString(), "--wiredTigerCacheSizeGB", "1"));
        command.addAll(options);
        process = spawn(command);
    }

    /** Starts a server with further options, such as {@code "--auth"}. */
    public static MongoServer launch(String... options) {
        return new MongoServer(List.of(options));
    }

    public String address() {
        return Loopback.HOST + ":" + port;
    }

    public void kill() {
        process.kill();
    }

    /** Starts a killed server on the port it had, and returns once it takes connections. */
    public void start() {
        process.close();
        process = spawn(command);
    }

    @Override
    public void close() {
        process.close();
        folder.close();
    }

    private static Child spawn(List<String> command) {
        Child child = Child.start(new ProcessBuilder(command));
        child.await("MongoDB is ready", () -> child.stdout().contains("Waiting for connections"));
        return child;
    }
}
