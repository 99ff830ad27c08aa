package dev.readshape.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A child process whose output is kept in files. Closing it kills it. */
public final class Child implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    private final TempFolder output = new TempFolder("output");
    private final List<String> command;
    private final Process process;
    private final Cleanup cleanup;

    private Child(ProcessBuilder builder) {
        command = List.copyOf(builder.command());
        builder.redirectOutput(output.resolve("stdout").toFile());
        builder.redirectError(output.resolve("stderr").toFile());
        Process started = Unchecked.get(builder::start);
        process = started;
        cleanup = Cleanup.register(() -> kill(started));
    }

    public static Child start(ProcessBuilder builder) {
        return new Child(builder);
    }

    /** Runs a program to its end. */
    public static Outcome run(ProcessBuilder builder) {
        try (Child child = start(builder)) {
            return child.awaitExit();
        }
    }

    /** Runs a program to its end. */
    public static Outcome run(List<String> command) {
        return run(new ProcessBuilder(command));
    }

    /** Another JVM like this one, with the same class path from any working folder. */
    public static ProcessBuilder java(List<String> arguments) {
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString());
        java.environment()
                .put(
                        "CLASSPATH",
                        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                                .collect(joining(File.pathSeparator)));
        java.command().addAll(arguments);
        return java;
    }

    /** The command confined to cores, given as {@code taskset} takes them: {@code 0} or {@code 0-3}. */
    public static List<String> onCores(String cores, List<String> command) {
        List<String> pinned = new ArrayList<>(List.of("taskset", "--cpu-list", cores));
        pinned.addAll(command);
        return pinned;
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** What it has printed so far. */
    public String stdout() {
        return read("stdout");
    }

    /** What it has printed so far. */
    public String stderr() {
        return read("stderr");
    }

    /** Waits for a condition, and fails at once, with the output, if the process ends first. */
    public void await(String description, Callable<Boolean> condition) {
        Await.until(description, PATIENCE, () -> {
            if (!isAlive()) {
                throw new IllegalStateException(command + " ended before " + description + ": " + awaitExit());
            }
            return condition.call();
        });
    }

    public Outcome awaitExit() {
        if (!Unchecked.get(() -> process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))) {
            throw new IllegalStateException(command + " does not end: " + stderr());
        }
        return new Outcome(process.exitValue(), stdout(), stderr());
    }

    /** Sends a signal by its name, such as {@code STOP} or {@code CONT}. */
    public void signal(String name) {
        signal(name, List.of(pid()));
    }

    /** Sends a signal to processes that the caller started, in their order. */
    public static void signal(String name, List<Long> pids) {
        List<String> kill = new ArrayList<>(List.of("sh", "-c", "kill -s \"$0\" \"$@\"", name));
        pids.forEach(pid -> kill.add(pid.toString()));
        run(kill).orThrow();
    }

    /** Sends SIGTERM and waits for the end. */
    public Outcome stop() {
        process.destroy();
        return awaitExit();
    }

    /** Sends SIGKILL and waits for the end. */
    public void kill() {
        kill(process);
    }

    @Override
    public void close() {
        cleanup.close();
        output.close();
    }

    private static void kill(Process process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private String read(String stream) {
        return Unchecked.get(() -> new String(Files.readAllBytes(output.resolve(stream)), UTF_8));
    }
}
