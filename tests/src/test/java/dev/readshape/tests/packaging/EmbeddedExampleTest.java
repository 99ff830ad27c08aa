package dev.readshape.tests.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Child;
import dev.readshape.testkit.Outcome;
import dev.readshape.tests.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds {@code examples/embedded} against artifacts installed in a throwaway repository, and runs it. */
class EmbeddedExampleTest {
    private static final Path ROOT = Path.of(System.getProperty("readshape.root"));

    /** The usual local repository is only read, as a remote one that saves downloading everything again. */
    private static final String SETTINGS = """
            <settings><profiles><profile>
              <id>cache</id>
              <activation><activeByDefault>true</activeByDefault></activation>
              <repositories><repository>%1$s</repository></repositories>
              <pluginRepositories><pluginRepository>%1$s</pluginRepository></pluginRepositories>
            </profile></profiles></settings>""".formatted(
            "<id>cache</id><url>%s</url><releases><checksumPolicy>ignore</checksumPolicy></releases>"
                    .formatted(Path.of(System.getProperty("localRepository")).toUri()));

    @TempDir
    Path folder;

    @Test
    void printsWhatItsReadmeShows() throws IOException {
        Path example = folder.resolve("example");
        Folders.copy(ROOT.resolve("examples/embedded"), example);
        Folders.delete(example.resolve("target"));
        Files.writeString(folder.resolve("settings.xml"), SETTINGS);

        // The classes are those under test, so they are not compiled again.
        maven(ROOT, "install -pl embedded -am -Dmaven.main.skip -Dmaven.resources.skip -Dmaven.test.skip");
        maven(example, "compile dependency:copy-dependencies");

        assertThat(Files.readString(example.resolve("README.md")))
                .contains(run(example, "-cp target/classes:target/dependency/*"))
                .contains(run(example, "-cp target/classes -p target/dependency --add-modules dev.readshape.embedded"));
        assertThat(example.resolve("target/dependency").toFile().list())
                .anyMatch(jar -> jar.startsWith("readshape-postgres"))
                .noneMatch(jar -> jar.matches(".*(netty|kafka|mongo|bson).*"));
    }

    /** A first run, as the README would show it. */
    private static String run(Path example, String options) throws IOException {
        for (String leftOver : List.of(".readshape", "library.db", "library.db-wal", "library.db-shm")) {
            Folders.delete(example.resolve(leftOver));
        }
        String[] command = "java %s com.example.library.Main".formatted(options).split(" ", -1);
        return "library.Main\n"
                + Child.run(new ProcessBuilder(command).directory(example.toFile()))
                        .orThrow() + "```";
    }

    private void maven(Path project, String arguments) {
        List<String> command = new ArrayList<>(List.of("mvn", "--batch-mode", "--quiet"));
        command.addAll(
                List.of("--global-settings", folder.resolve("settings.xml").toString()));
        command.add("-Dmaven.repo.local=" + folder.resolve("repository"));
        command.addAll(List.of(arguments.split(" ", -1)));
        ProcessBuilder builder = new ProcessBuilder(command).directory(project.toFile());
        builder.environment().remove("MAVEN_PROJECTBASEDIR");
        Outcome outcome = Child.run(builder);
        assertThat(outcome.status()).as(outcome.stdout()).isZero();
    }
}
