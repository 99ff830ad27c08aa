package dev.readshape.tests.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Child;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The release, unpacked elsewhere and run through a symbolic link. */
class TarballTest {
    private static final String VERSION = "readshape \\d\\S+\n";

    @TempDir
    static Path folder;

    private static String tarball;
    private static Path home;
    private static Path link;
    private static Path archive;

    /** Two first uses race for the class archive. */
    @BeforeAll
    static void unpackAndUse() throws IOException {
        String script = Path.of(System.getProperty("readshape.root"), "packaging/tarball")
                .toString();
        tarball = Child.run(List.of(script, folder.toString())).orThrow().strip();
        home = unpack("programs");
        link = Files.createSymbolicLink(folder.resolve("readshape"), Path.of("programs/bin/readshape"));

        try (Child first = Child.start(readshape(Map.of(), "--version"));
                Child second = Child.start(readshape(Map.of(), "--version"))) {
            assertRunsQuietly(first.awaitExit());
            assertRunsQuietly(second.awaitExit());
        }
        try (Stream<Path> cached = Files.list(folder.resolve("my home/.cache/readshape"))) {
            List<Path> files = cached.toList();
            assertThat(files).hasSize(1);
            archive = files.get(0);
        }
    }

    @Test
    void runsTheDemoInPlaceOfTheLauncher() {
        int port = Loopback.freePort();
        Http http = new Http(port);
        try (Child demo = Child.start(readshape(Map.of(), "demo", "--http", Loopback.HOST + ":" + port))) {
            demo.await(
                    "the demo is ready",
                    () -> http.isOk("/ready") && demo.stdout().contains("Ctrl-C"));

            assertThat(http.get("/v1/documents/tracking/TR-1").orThrow()).contains("\"tracking_no\":\"TR-1\"");
            assertThat(ProcessHandle.of(demo.pid())
                            .flatMap(process -> process.info().command()))
                    .hasValueSatisfying(program -> assertThat(program).endsWith("/java"));
            assertThat(demo.stop().status()).isZero();
        }
    }

    @Test
    void runsFromAFolderWithSpacesInItsName() throws IOException {
        String launcher = unpack("my programs").resolve("bin/readshape").toString();

        assertRunsQuietly(Child.run(readshape(Map.of("READSHAPE_CACHE", "")).command(launcher, "--version")));
    }

    @Test
    void shipsTheManualTheSchemaAndCompletion() {
        assertThat(home.resolve("docs/install.md")).isNotEmptyFile();
        assertThat(home.resolve("share/readshape.schema.json")).isNotEmptyFile();
        String offered = Child.run(List.of(
                        "bash",
                        "-c",
                        "source \"$0\"; COMP_WORDS=(readshape tear); COMP_CWORD=1; _complete_readshape; echo $COMPREPLY",
                        home.resolve("share/completion.bash").toString()))
                .orThrow();
        assertThat(offered.strip()).isEqualTo("teardown");
    }

    @Test
    void loadsItsClassesFromTheArchive() throws IOException {
        String log = Child.run(readshape(Map.of("READSHAPE_JAVA_OPTS", "-Xlog:class+load"), "--version"))
                .orThrow();

        assertThat(log).contains("dev.readshape.cli.Main source: shared objects file");
        assertThat(Files.getPosixFilePermissions(archive.getParent()))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void doesWithoutAnArchiveThatIsCutShort() throws IOException {
        Path cache = Files.createDirectory(folder.resolve("damaged"));
        byte[] whole = Files.readAllBytes(archive);
        Files.write(cache.resolve(archive.getFileName()), Arrays.copyOf(whole, whole.length / 2));

        assertRunsQuietly(Child.run(readshape(Map.of("READSHAPE_CACHE", cache.toString()), "--version")));
    }

    @Test
    void doesWithoutACacheThatCannotBeMade() throws IOException {
        Path file = Files.createFile(folder.resolve("not a folder"));

        assertRunsQuietly(Child.run(readshape(Map.of("HOME", file.toString()), "--version")));
        assertRunsQuietly(Child.run(readshape(Map.of("HOME", ""), "--version")));
    }

    @ParameterizedTest
    @CsvSource({
        "-Xmx40m, -XX:MaxHeapSize=41943040",
        "-XX:+UseG1GC, -XX:+UseG1GC",
        "-XX:MaxDirectMemorySize=1g, -XX:MaxDirectMemorySize=1073741824"
    })
    void leavesTheUsersJvmOptionsInForce(String option, String inForce) {
        Map<String, String> variables = Map.of("JAVA_TOOL_OPTIONS", option + " -XX:+PrintCommandLineFlags");

        assertThat(Child.run(readshape(variables, "--version")).orThrow()).contains(inForce + " ");
    }

    @Test
    void saysWhenJavaIsMissingOrTooOld() throws IOException {
        Path old = folder.resolve("old");
        Map<String, String> variables = Map.of("JAVA_HOME", old.toString());
        assertThat(Child.run(readshape(variables, "--version")).stderr()).contains("there is no java", "17 or later");

        Files.createDirectories(old.resolve("bin"));
        Files.createFile(
                old.resolve("bin/java"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Files.writeString(old.resolve("release"), "JAVA_VERSION=\"11.0.2\"\n");
        assertThat(Child.run(readshape(variables, "--version")).stderr()).contains("older than Java 17");
    }

    private static Path unpack(String name) throws IOException {
        Path into = Files.createDirectory(folder.resolve(name));
        Child.run(List.of("tar", "-xzf", tarball, "--strip-components=1", "-C", into.toString()))
                .orThrow();
        return into;
    }

    private static void assertRunsQuietly(Outcome outcome) {
        assertThat(outcome.orThrow()).matches(VERSION);
        assertThat(outcome.stderr()).isEmpty();
    }

    private static ProcessBuilder readshape(Map<String, String> variables, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(Stream.of(link.toString()), Stream.of(arguments)).toList());
        builder.environment().keySet().retainAll(Set.of("PATH", "JAVA_HOME"));
        builder.environment().put("HOME", folder.resolve("my home").toString());
        builder.environment().putAll(variables);
        return builder.directory(folder.toFile());
    }
}
