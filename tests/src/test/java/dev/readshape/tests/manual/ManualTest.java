package dev.readshape.tests.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.readshape.cli.Main;
import dev.readshape.engine.CheckedModel;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.YamlFile;
import dev.readshape.plan.source.Source;
import dev.readshape.planner.workload.Workload;
import dev.readshape.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class ManualTest {
    /** Their examples need a build of their own, so they have tests of their own. */
    private static final Set<String> BUILT_APART =
            Set.of("docs/performance.md", "examples/embedded/README.md", "examples/tenants/README.md");

    private static final Pattern COMMAND = Pattern.compile("(?:^|[\\s(])(?:\\./)?readshape ([^\\n#&>)]+)");
    private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|'[^']*'|\\S+");

    static Stream<Page> pages() {
        return Page.all();
    }

    static Stream<Page> pagesWithModels() {
        return Page.all().filter(page -> !page.blocks("yaml").isEmpty());
    }

    /** The manual shows PostgreSQL's answers, and an example with tables of its own promises both databases. */
    static Stream<Arguments> transcripts() {
        return Page.all()
                .filter(page -> !page.blocks("console").isEmpty()
                        || !page.blocks("java").isEmpty())
                .filter(page -> !BUILT_APART.contains(page.toString()))
                .flatMap(page -> Stream.of(Database.Kind.values())
                        .filter(kind -> kind == Database.Kind.POSTGRES
                                || Files.exists(page.file().resolveSibling("schema.sql")))
                        .map(kind -> Arguments.of(page, kind)));
    }

    @ParameterizedTest
    @MethodSource("transcripts")
    void examplesGiveWhatThePageShows(Page page, Database.Kind kind, @TempDir Path folder) throws IOException {
        try (Database database = kind.create()) {
            database.execute(page.sample("schema.sql"));
            new Transcript(page).play(database, folder);
        }
    }

    @ParameterizedTest
    @MethodSource("pagesWithModels")
    void modelsFitTheSampleTables(Page page) {
        try (Database database = Database.Kind.POSTGRES.create();
                Source source = Source.open(database.url(), Page.ROOT)) {
            database.execute(page.sample("schema.sql"));
            assertThat(page.blocks("yaml")).allSatisfy(yaml -> {
                Problems problems = new Problems();
                ModelSpec model = ModelSpec.parse(
                        page.file(), withSampleShapes(page, yaml), Map.of("READS_URL", database.url()), problems);
                Workload.parse(model, problems);
                assertThatCode(() -> CheckedModel.of(model, problems, source, source.catalog()))
                        .as("%s", page)
                        .doesNotThrowAnyException();
            });
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void commandsTakeTheOptionsShown(Page page) {
        Stream<String[]> commands = Stream.concat(page.blocks("sh").stream(), page.findInProse("`([^`]+)`").stream())
                .flatMap(text -> COMMAND.matcher(text).results())
                .map(command -> WORD.matcher(command.group(1))
                        .results()
                        .map(word -> word.group())
                        .toArray(String[]::new));

        assertThat(commands)
                .allSatisfy(words -> assertThat(whatIsWrong(words))
                        .as("%s: %s", page, List.of(words))
                        .isEmpty());
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadSomewhere(Page page) {
        assertThat(page.findInProse("]\\((?!https?:)([^)]+)\\)")).allSatisfy(link -> {
            String[] parts = link.split("#", -1);
            Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
            assertThat(target).as("%s", page).exists();
            if (parts.length > 1) {
                assertThat(Page.read(target).findInProse("(?m)^#+ (.*)"))
                        .map(heading -> heading.toLowerCase(Locale.ROOT)
                                .replaceAll("[^\\w -]", "")
                                .replace(' ', '-'))
                        .as("%s", page)
                        .contains(parts[1]);
            }
        });
    }

    /** Prose may name a command without its arguments. */
    private static Optional<String> whatIsWrong(String[] words) {
        try {
            new CommandLine(Main.class).parseArgs(words);
            return Optional.empty();
        } catch (CommandLine.ParameterException e) {
            return Optional.of(e.getMessage()).filter(message -> !(e instanceof CommandLine.MissingParameterException));
        }
    }

    /** A block with no documents of its own may refer to the sample's. */
    private static Mapping withSampleShapes(Page page, String yaml) {
        Mapping block = YamlFile.parse(page.toString(), yaml.getBytes(UTF_8));
        List<Mapping.Entry> sections = new ArrayList<>(block.entries());
        YamlFile.parse("sample", page.sample("readshape.yaml").getBytes(UTF_8)).entries().stream()
                .filter(section -> section.name().value().equals("documents")
                        && block.find("documents").isEmpty())
                .forEach(sections::add);
        return new Mapping(sections, block.at());
    }
}
