package dev.readshape.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Finds PostgreSQL's programs and runs them as a user they accept, which root is not. */
final class PostgresPrograms {
    private static final String SYSTEM_USER = "postgres";
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private PostgresPrograms() {}

    static Path find(String program) {
        String chosen = System.getenv("PG_BIN");
        if (chosen != null && !chosen.isEmpty()) {
            return Path.of(chosen, program);
        }
        File[] versions = new File("/usr/lib/postgresql").listFiles();
        return Arrays.stream(Objects.requireNonNullElse(versions, new File[0]))
                .filter(version -> new File(version, "bin/initdb").exists())
                .max(Comparator.comparingDouble(version -> Double.parseDouble(version.getName())))
                .map(version -> version.toPath().resolve("bin").resolve(program))
                .orElseThrow(() -> new IllegalStateException(
                        "PostgreSQL is missing: install the postgresql package, or set PG_BIN to its bin folder"));
    }

    /** Lets the programs write to a folder. */
    static void handOver(Path folder) {
        if (ROOT) {
            Unchecked.run(() -> Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(SYSTEM_USER)));
        }
    }

    static Outcome run(Path folder, String program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of("setpriv", "--reuid", SYSTEM_USER, "--regid", SYSTEM_USER, "--init-groups"));
        }
        command.add(find(program).toString());
        command.addAll(List.of(arguments));
        return Child.run(new ProcessBuilder(command).directory(folder.toFile()));
    }
}
